package io.jrxe.tools.explain.analysis;

/**
 * A number of entries that all connections share. A few connections get full detail, and a million still fit in memory.
 */
final class MemoryQuota {
    private final int total;
    private int left;

    MemoryQuota(int total) {
        this.total = total;
        this.left = total;
    }

    boolean tryAcquire(int amount) {
        if (amount > left) {
            return false;
        }
        left -= amount;
        return true;
    }

    /** The second half is reserved for the rows around notable events. */
    boolean isLessThanHalfUsed() {
        return left > total / 2;
    }

    void release(int amount) {
        left += amount;
    }
}

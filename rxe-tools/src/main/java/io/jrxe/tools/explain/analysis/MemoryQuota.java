package io.jrxe.tools.explain.analysis;

/** An allowance that all connections share, so that a few get full detail and a million still fit. */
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

    /** The second half is kept for what matters. */
    boolean isLessThanHalfUsed() {
        return left > total / 2;
    }

    void release(int amount) {
        left += amount;
    }
}

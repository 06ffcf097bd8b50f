package io.jrxe.tools.explain.analysis;

/** An allowance that all connections share, so that a few get full detail and a million still fit. */
final class Budget {
    private final int total;
    private int left;

    Budget(int total) {
        this.total = total;
        this.left = total;
    }

    boolean tryTake(int amount) {
        if (amount > left) {
            return false;
        }
        left -= amount;
        return true;
    }

    /** The second half is kept for what matters. */
    boolean isAmple() {
        return left > total / 2;
    }

    void giveBack(int amount) {
        left += amount;
    }
}

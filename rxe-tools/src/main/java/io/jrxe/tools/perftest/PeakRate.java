package io.jrxe.tools.perftest;

/**
 * Finds the peak rate as perftest defines it: the best of any run of messages, from its first post to its last
 * completion.
 */
final class PeakRate {
    /** Bounds the memory for time stamps. A longer test reports no peak. */
    static final int MAX_MESSAGES = 1 << 21;

    private final long[] postedNanos;
    private final long[] completedNanos;
    private final boolean[] signaled;

    PeakRate(int messages) {
        postedNanos = new long[messages];
        completedNanos = new long[messages];
        signaled = new boolean[messages];
    }

    void posted(long index, long nowNanos) {
        postedNanos[(int) index] = nowNanos;
    }

    void completed(long index, long nowNanos) {
        completedNanos[(int) index] = nowNanos;
        signaled[(int) index] = true;
    }

    /** Improves a rate until no run beats it (Dinkelbach's method): a few passes, rather than every pair. */
    double messagesPerSecond() {
        double perNano = 0;
        for (double better = bestAgainst(0); better > perNano; better = bestAgainst(perNano)) {
            perNano = better;
        }
        return perNano * 1e9;
    }

    /** Returns the rate of the run that is the most messages ahead of a steady rate. */
    private double bestAgainst(double perNano) {
        double bestLead = Double.NEGATIVE_INFINITY;
        double bestRate = 0;
        int first = 0;
        for (int last = 0; last < postedNanos.length; last++) {
            if (last - first < perNano * (double) (postedNanos[last] - postedNanos[first])) {
                first = last;
            }
            if (signaled[last]) {
                double nanos = (double) Math.max(1, completedNanos[last] - postedNanos[first]);
                double lead = last - first + 1 - perNano * nanos;
                if (lead > bestLead) {
                    bestLead = lead;
                    bestRate = (last - first + 1) / nanos;
                }
            }
        }
        return bestRate;
    }
}

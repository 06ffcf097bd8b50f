package io.jrxe.monitor;

/** Admits a burst, and after that a steady rate. Safe for any thread. */
final class RateLimit {
    private final long intervalNanos;
    private final long burstNanos;
    private boolean used;
    /** The time by which the steady rate would have admitted everything so far. */
    private long theoreticalArrival;

    private long suppressed;

    RateLimit(int burst, int perSecond) {
        this.intervalNanos = 1_000_000_000L / perSecond;
        this.burstNanos = (burst - 1) * intervalNanos;
    }

    synchronized boolean admit(long nowNanos) {
        long aheadNanos = used ? Math.max(0, theoreticalArrival - nowNanos) : 0;
        if (aheadNanos > burstNanos) {
            suppressed++;
            return false;
        }
        used = true;
        theoreticalArrival = nowNanos + aheadNanos + intervalNanos;
        return true;
    }

    /** How many events were suppressed since the last call. */
    synchronized long takeSuppressedCount() {
        long count = suppressed;
        suppressed = 0;
        return count;
    }
}

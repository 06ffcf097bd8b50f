package io.jrxe.tools.perftest;

/**
 * The length of one run, and which part of it is measured. A counted run is measured whole, and a timed run between its
 * margins.
 */
final class Schedule {
    private final long messages;
    private final long durationNanos;
    private final long marginNanos;
    private boolean started;
    private long startNanos;
    private long lastNanos;
    private long sampled;

    private Schedule(long messages, long durationNanos, long marginNanos) {
        this.messages = messages;
        this.durationNanos = durationNanos;
        this.marginNanos = marginNanos;
    }

    static Schedule counted(long messagesPerQp) {
        return new Schedule(messagesPerQp, 0, 0);
    }

    static Schedule timed(double seconds, double marginSeconds) {
        return new Schedule(Long.MAX_VALUE, Math.max(1, (long) (seconds * 1e9)), (long) (marginSeconds * 1e9));
    }

    /** Returns the most messages to send on each QP. */
    long messagesPerQp() {
        return messages;
    }

    boolean isTimed() {
        return durationNanos > 0;
    }

    /** Starts the clock. Later calls do nothing. */
    void start(long nowNanos) {
        if (!started) {
            started = true;
            startNanos = lastNanos = nowNanos;
        }
    }

    /** Records messages that completed now. Returns false, and ignores them, outside the measured period. */
    boolean sample(long count, long nowNanos) {
        long elapsed = nowNanos - startNanos;
        if (isTimed() && (elapsed < marginNanos || elapsed >= durationNanos - marginNanos)) {
            return false;
        }
        sampled += count;
        lastNanos = nowNanos;
        return true;
    }

    boolean timeIsUp() {
        return isTimed() && started && System.nanoTime() - startNanos >= durationNanos;
    }

    long sampled() {
        return sampled;
    }

    double messagesPerSecond() {
        long nanos = isTimed() ? durationNanos - 2 * marginNanos : lastNanos - startNanos;
        return sampled * 1e9 / Math.max(1, nanos);
    }
}

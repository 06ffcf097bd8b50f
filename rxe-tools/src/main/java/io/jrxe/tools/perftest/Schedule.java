package io.jrxe.tools.perftest;

/** When one run ends, and which part of it is measured: all of a number of messages, or the middle of a time. */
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

    /** Starts the clock, unless it runs. */
    void start(long nowNanos) {
        if (!started) {
            started = true;
            startNanos = lastNanos = nowNanos;
        }
    }

    /** Counts messages that ended now, and tells whether they are part of the measure. */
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

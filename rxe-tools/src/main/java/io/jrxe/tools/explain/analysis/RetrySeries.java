package io.jrxe.tools.explain.analysis;

/** The number and duration of consecutive retries of one request. */
final class RetrySeries {
    /** The most retries that a QP can be given. */
    private static final int MAX_RETRY_COUNT = 7;
    /** Tail-loss probes follow within a round trip, so a few quick retries do not indicate a failure. */
    private static final long MIN_FAILURE_SPAN_NANOS = 50_000_000;

    private int rounds;
    private long since;
    private long latest;

    /** Counts one more attempt. The one before it was made at {@code previousNanos}. */
    void add(long previousNanos, long nanos) {
        if (rounds++ == 0) {
            since = previousNanos;
        }
        latest = nanos;
    }

    void reset() {
        rounds = 0;
    }

    int rounds() {
        return rounds;
    }

    long sinceNanos() {
        return since;
    }

    boolean indicateFailure(int minRounds) {
        return rounds >= MAX_RETRY_COUNT || (rounds >= minRounds && latest - since >= MIN_FAILURE_SPAN_NANOS);
    }

    @Override
    public String toString() {
        return TextFormat.count(rounds, "time") + " in " + TextFormat.duration(latest - since);
    }
}

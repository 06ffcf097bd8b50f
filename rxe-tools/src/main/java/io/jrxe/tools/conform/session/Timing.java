package io.jrxe.tools.conform.session;

import java.time.Duration;
import java.util.Locale;

/** How long the scenarios wait, in nanoseconds. A scale stretches every wait for a slow device. */
public final class Timing {
    private static final long REACTION_NANOS = 50_000_000;

    /**
     * A scenario sends a few packets before it expects silence, and each may take the device as long as the fastest.
     */
    private static final int ANSWERS_PER_REACTION = 8;

    private final double chosenScale;
    private long fastestAnswerNanos = Long.MAX_VALUE;

    /** Takes how many times slower than real time the device runs. */
    public Timing(double scale) {
        this.chosenScale = scale;
    }

    /** Notes how long the device took to answer one plain request. */
    public void onAnswer(long nanos) {
        fastestAnswerNanos = Math.min(fastestAnswerNanos, nanos);
    }

    /** The chosen scale, or more if that would take a late answer for none. */
    public double scale() {
        return fastestAnswerNanos == Long.MAX_VALUE
                ? chosenScale
                : Math.max(chosenScale, (double) ANSWERS_PER_REACTION * fastestAnswerNanos / REACTION_NANOS);
    }

    /** The longest wait for a packet that must come. */
    public long answerNanos() {
        return scaled(2_000_000_000);
    }

    /** How long the device gets to react, and so the wait for a packet that must not come. */
    public long reactionNanos() {
        return scaled(REACTION_NANOS);
    }

    public long scaled(long nanos) {
        return (long) Math.min(nanos * scale(), Long.MAX_VALUE / 64d);
    }

    public Duration scaled(Duration time) {
        return Duration.ofNanos(scaled(time.toNanos()));
    }

    public static String format(long nanos) {
        return nanos < 1_000_000_000
                ? String.format(Locale.ROOT, "%.1f ms", nanos / 1e6)
                : String.format(Locale.ROOT, "%.1f s", nanos / 1e9);
    }
}

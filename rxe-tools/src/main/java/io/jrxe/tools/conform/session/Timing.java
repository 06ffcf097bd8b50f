package io.jrxe.tools.conform.session;

import java.time.Duration;
import java.util.Locale;

/**
 * How long the scenarios wait, in nanoseconds. The scale stretches every wait for a slow device.
 *
 * @param scale how many times slower than real time the device runs
 */
public record Timing(double scale) {
    /** The longest wait for a packet that must come. */
    public long answerNanos() {
        return scaled(2_000_000_000);
    }

    /** How long the device gets to react, and so the wait for a packet that must not come. */
    public long reactionNanos() {
        return scaled(50_000_000);
    }

    public long scaled(long nanos) {
        return (long) Math.min(nanos * scale, Long.MAX_VALUE / 64d);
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

package io.jrxe.tools.perftest;

/**
 * The result of a bandwidth test. Rates are in messages a second, and the peak is 0 if it was not computed.
 *
 * @param leastShare the messages of the least-served QP, over the mean of all QPs
 */
public record BandwidthResult(long bytes, long messages, double peakRate, double rate, double leastShare)
        implements PerftestResult {
    /** The result of a passive server, which measures nothing. */
    static final BandwidthResult NONE = new BandwidthResult(0, 0, 0, 0, 1);

    /** Converts a rate to what perftest prints: Gb/s, or MiB/s. */
    public double inUnits(double messagesPerSecond, boolean gigabits) {
        return messagesPerSecond * (double) bytes / (gigabits ? 125_000_000 : 1 << 20);
    }

    BandwidthResult plus(BandwidthResult reverse) {
        return new BandwidthResult(bytes, messages, peakRate + reverse.peakRate, rate + reverse.rate, leastShare);
    }

    long[] toFields(boolean gigabits) {
        return new long[] {
            bytes,
            messages,
            Double.doubleToLongBits(inUnits(peakRate, gigabits)),
            Double.doubleToLongBits(inUnits(rate, gigabits)),
            Double.doubleToLongBits(rate / 1e6)
        };
    }

    /** Derives the result from the message rate, because the peer does not send the unit of its bandwidths. */
    static BandwidthResult fromFields(long[] fields) {
        double peak = Double.longBitsToDouble(fields[2]);
        double average = Double.longBitsToDouble(fields[3]);
        double rate = Double.longBitsToDouble(fields[4]) * 1e6;
        return new BandwidthResult(fields[0], fields[1], average > 0 ? rate * peak / average : 0, rate, 1);
    }
}

package io.jrxe.tools.perftest;

import org.HdrHistogram.Histogram;

/**
 * The result of a latency test. A SEND's or WRITE's latency is half a round trip; a READ's or atomic's is a whole one.
 */
public final class LatencyResult implements PerftestResult {
    private final long bytes;
    private final long iterations;
    private final Histogram roundTripNanos;
    private final double nanosPerMicro;
    private final double roundTripsPerSecond;

    LatencyResult(long bytes, Verb verb, Schedule schedule, Histogram roundTripNanos) {
        this.bytes = bytes;
        this.roundTripNanos = roundTripNanos;
        iterations = schedule.isTimed() ? schedule.sampled() : schedule.messagesPerQp();
        nanosPerMicro = verb.isRdAtomic() ? 1000 : 2000;
        roundTripsPerSecond = schedule.messagesPerSecond();
    }

    long bytes() {
        return bytes;
    }

    public long iterations() {
        return iterations;
    }

    double roundTripsPerSecond() {
        return roundTripsPerSecond;
    }

    /** Returns a percentile, from 0 for the least to 100 for the most. */
    public double micros(double percentile) {
        return roundTripNanos.getValueAtPercentile(percentile) / nanosPerMicro;
    }

    double meanMicros() {
        return roundTripNanos.getMean() / nanosPerMicro;
    }

    double deviationMicros() {
        return roundTripNanos.getStdDeviation() / nanosPerMicro;
    }
}

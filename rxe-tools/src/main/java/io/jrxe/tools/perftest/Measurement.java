package io.jrxe.tools.perftest;

import io.jrxe.tools.twin.TestLoop;

/** One side of one run, at one message size. */
interface Measurement extends TestLoop {
    PerftestResult result();

    static Measurement of(
            PerftestOptions options, PerftestResources resources, boolean client, long bytes, Schedule schedule) {
        return options.latency
                ? new LatencyMeasurement(options, resources, client, bytes, schedule)
                : new BandwidthMeasurement(options, resources, client, bytes, schedule);
    }
}

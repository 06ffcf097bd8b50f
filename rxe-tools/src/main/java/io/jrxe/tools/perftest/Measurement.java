package io.jrxe.tools.perftest;

import io.jrxe.tools.twin.Workload;

/** One side of one run, at one message size. */
interface Measurement extends Workload {
    Result result();

    static Measurement of(Plan plan, Rig rig, boolean client, long bytes, Schedule schedule) {
        return plan.latency
                ? new RoundTrips(plan, rig, client, bytes, schedule)
                : new Flood(plan, rig, client, bytes, schedule);
    }
}

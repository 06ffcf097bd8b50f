package io.jrxe.tools.bench;

import java.util.Locale;

/** The parts of the benchmark, which {@code --only} chooses among. */
enum Measure {
    STOCK,
    NAMESPACES,
    NO_FLAG,
    BANDWIDTH,
    LATENCY,
    RATE,
    LOSS,
    BUFFER,
    BUSY_QPS,
    IDLE_QPS,
    CROWDED,
    ALLOCATION,
    STARTUP,
    SIZE_SWEEP,
    LOSS_SWEEP;

    /** Returns the name on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

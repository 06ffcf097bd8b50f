package io.jrxe.transport;

import io.jrxe.observe.Counters;
import io.jrxe.observe.DropReporter;
import io.jrxe.observe.Incident;
import io.jrxe.port.PortTable;
import io.jrxe.time.Timers;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** What the QPs and the connection manager of one engine share. */
public record EngineServices(
        Timers timers,
        PortTable ports,
        Counters counters,
        Consumer<Incident> incidents,
        DropReporter drops,
        SplittableRandom random) {
    public EngineServices(
            Timers timers, PortTable ports, Counters counters, Consumer<Incident> incidents, SplittableRandom random) {
        this(timers, ports, counters, incidents, new DropReporter(counters, incidents, timers::now), random);
    }
}

package io.jrxe.observe;

import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Counts and reports the packets that a device drops before they reach a QP. It reports each kind once a second at
 * most, so that a flood costs no text, and a program that joins a shared device still learns of it.
 */
public final class DropReporter {
    private static final long INTERVAL_NANOS = 1_000_000_000;

    private final Counters counters;
    private final Consumer<Incident> incidents;
    private final LongSupplier clock;
    private final long[] nextReportAt = new long[Drop.values().length];

    public DropReporter(Counters counters, Consumer<Incident> incidents, LongSupplier clock) {
        this.counters = counters;
        this.incidents = incidents;
        this.clock = clock;
    }

    /** Counts a drop, and returns whether the caller is to {@link #report} it. */
    public boolean count(Drop drop) {
        counters.count(drop.counter());
        long now = clock.getAsLong();
        if (now < nextReportAt[drop.ordinal()]) {
            return false;
        }
        nextReportAt[drop.ordinal()] = now + INTERVAL_NANOS;
        return true;
    }

    /** The arguments are those of {@link Drop#toIncident}. */
    public void report(Drop drop, String what, Object... details) {
        incidents.accept(drop.toIncident(what, 0, details));
    }
}

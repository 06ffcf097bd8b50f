package io.jrxe.daemon.stack;

import io.jrxe.monitor.ProcessMonitor;
import io.jrxe.observe.Incident;
import io.jrxe.wire.Datagram;
import org.jspecify.annotations.Nullable;

/** A process, as its stack knows it: the number in its flows, and what records its own packets. */
public final class FlowOwner {
    private final int number;

    /** Null while the process has neither a log nor a capture. */
    @Nullable
    ProcessMonitor monitor;

    FlowOwner(int number) {
        this.number = number;
    }

    public int number() {
        return number;
    }

    boolean recordsPackets() {
        return monitor != null && monitor.recordsPackets();
    }

    void record(Datagram datagram, boolean sent) {
        if (monitor != null) {
            monitor.record(datagram, sent);
        }
    }

    public void report(Incident incident) {
        if (monitor != null) {
            monitor.report(incident);
        }
    }
}

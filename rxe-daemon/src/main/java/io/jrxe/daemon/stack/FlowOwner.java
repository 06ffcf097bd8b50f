package io.jrxe.daemon.stack;

import io.jrxe.link.Faults;
import io.jrxe.monitor.ProcessMonitor;
import io.jrxe.observe.Incident;
import io.jrxe.wire.Datagram;
import org.jspecify.annotations.Nullable;

/**
 * A process, as its stack knows it: the number in its flows, and what it has asked to have done to its own packets.
 *
 * @param monitor null if the process has neither a log nor a capture
 */
public record FlowOwner(int number, Faults faults, @Nullable ProcessMonitor monitor) {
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

package io.jrxe.port;

import io.jrxe.verbs.Gid;
import io.jrxe.wire.Flow;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** The ports of a device: one for each local address, made when a flow first uses that address. */
public final class PortTable {
    private final Supplier<Port> newPort;
    // The map is ordered, so that a simulation is repeatable.
    private final Map<Gid, Port> bySource = new LinkedHashMap<>();
    private Port[] ports = new Port[0];

    public PortTable(Supplier<Port> newPort) {
        this.newPort = newPort;
    }

    public Port portFor(Flow flow) {
        Port port = bySource.get(flow.source());
        if (port == null) {
            port = newPort.get();
            bySource.put(flow.source(), port);
            ports = bySource.values().toArray(new Port[0]);
        }
        return port;
    }

    /** Drops the port of an address, which no QP or address handle may still use. */
    public void removeSource(Gid source) {
        bySource.remove(source);
        ports = bySource.values().toArray(new Port[0]);
    }

    public int size() {
        return ports.length;
    }

    /** Ports are numbered from 0, in the order in which they were made. */
    public Port get(int index) {
        return ports[index];
    }

    public boolean hasUnsent() {
        for (Port port : ports) {
            if (port.hasUnsent()) {
                return true;
            }
        }
        return false;
    }

    /** Whether the link has left packets in a send queue. */
    public boolean hasQueued() {
        for (Port port : ports) {
            if (port.queue().size() > 0) {
                return true;
            }
        }
        return false;
    }

    public boolean canSendMore() {
        for (Port port : ports) {
            if (port.canSendMore()) {
                return true;
            }
        }
        return false;
    }

    /** Whether a source has been scheduled on any port since the last call. */
    public boolean takeSendRequest() {
        boolean requested = false;
        for (Port port : ports) {
            requested |= port.takeSendRequest();
        }
        return requested;
    }
}

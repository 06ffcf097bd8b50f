package io.jrxe.port;

import io.jrxe.verbs.Gid;
import io.jrxe.wire.Flow;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The ports of a device: one for each local address, made when a flow first uses that address. An owner of flows that
 * injects faults has ports to itself.
 */
public final class PortTable {
    private record Key(Gid source, int owner) {}

    private final Map<Integer, Supplier<Port>> newPortByOwner = new HashMap<>();
    // The map is ordered, so that a simulation is repeatable.
    private final Map<Key, Port> byKey = new LinkedHashMap<>();
    private Port[] ports = new Port[0];

    public PortTable(Supplier<Port> newPort) {
        addOwner(Flow.NO_OWNER, newPort);
    }

    public Port portFor(Flow flow) {
        var key = new Key(flow.source(), newPortByOwner.containsKey(flow.owner()) ? flow.owner() : Flow.NO_OWNER);
        Port port = byKey.get(key);
        if (port == null) {
            port = Objects.requireNonNull(newPortByOwner.get(key.owner)).get();
            byKey.put(key, port);
            ports = byKey.values().toArray(new Port[0]);
        }
        return port;
    }

    /** Gives an owner's flows ports of their own. */
    public void addOwner(int owner, Supplier<Port> newPort) {
        newPortByOwner.put(owner, newPort);
    }

    /** Drops an owner's ports, which no QP or address handle may still use. Its flows then take the common ones. */
    public void removeOwner(int owner) {
        newPortByOwner.remove(owner);
        removeIf(key -> key.owner == owner);
    }

    /** Drops the ports of an address, which no QP or address handle may still use. */
    public void removeSource(Gid source) {
        removeIf(key -> key.source.equals(source));
    }

    private void removeIf(Predicate<Key> unused) {
        byKey.keySet().removeIf(unused);
        ports = byKey.values().toArray(new Port[0]);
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

package io.jrxe.daemon.stack;

import io.jrxe.engine.Engine;
import io.jrxe.monitor.ProcessMonitor;
import io.jrxe.observe.Incident;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Gives each packet and incident of a stack to the log and capture of the process that it concerns. */
public final class FlowOwners {
    private final Map<Integer, FlowOwner> byNumber = new HashMap<>();
    private final Map<Integer, FlowOwner> byQp = new HashMap<>();
    private final Packet packet = new Packet();
    private int lastNumber;
    private int recording;

    public FlowOwner add() {
        var owner = new FlowOwner(++lastNumber);
        byNumber.put(owner.number(), owner);
        return owner;
    }

    /** It is called at most once for an owner. */
    public void setMonitor(FlowOwner owner, ProcessMonitor monitor) {
        owner.monitor = monitor;
        recording += owner.recordsPackets() ? 1 : 0;
    }

    void remove(FlowOwner owner) {
        byNumber.remove(owner.number());
        recording -= owner.recordsPackets() ? 1 : 0;
    }

    public void addQp(int number, FlowOwner owner) {
        byQp.put(number, owner);
    }

    public void removeQp(int number) {
        byQp.remove(number);
    }

    /** One that names neither a process nor a QP goes to every process that has a log. */
    void report(Incident incident) {
        boolean namesOwner = incident.flowOwner() != Flow.NO_OWNER;
        FlowOwner owner = namesOwner ? byNumber.get(incident.flowOwner()) : byQp.get(incident.qpNumber());
        if (owner != null) {
            owner.report(incident);
        } else if (!namesOwner && incident.qpNumber() == 0) {
            byNumber.values().forEach(each -> each.report(incident));
        }
    }

    boolean recordPackets() {
        return recording > 0;
    }

    void onSent(int sender, Datagram datagram) {
        FlowOwner owner = byNumber.get(sender);
        if (owner != null) {
            owner.record(datagram, /* sent= */ true);
        }
    }

    /** A process that has recorded a packet as it sent it does not record it again, which would look like a resend. */
    void onReceived(int sender, Datagram datagram, Engine engine) {
        for (FlowOwner owner : receiversOf(datagram, engine)) {
            if (owner.number() != sender) {
                owner.record(datagram, /* sent= */ false);
            }
        }
    }

    /** A packet for nobody may be anybody's mistake, so every process gets it. */
    private Collection<FlowOwner> receiversOf(Datagram datagram, Engine engine) {
        if (datagram.destination().isMulticast()) {
            return engine.multicast().membersOf(datagram.destination()).stream()
                    .map(qp -> Objects.requireNonNull(byQp.get(qp.number())))
                    .distinct()
                    .toList();
        }
        if (packet.wrap(datagram.buffer(), datagram.start(), datagram.length()) != Packet.Shape.VALID) {
            return byNumber.values();
        }
        FlowOwner owner = packet.destinationQp() == Packet.CM_QP
                ? byNumber.get(engine.cm().flowOwnerFor(datagram, packet))
                : byQp.get(packet.destinationQp());
        return owner == null ? byNumber.values() : List.of(owner);
    }
}

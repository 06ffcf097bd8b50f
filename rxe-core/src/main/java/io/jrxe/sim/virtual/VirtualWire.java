package io.jrxe.sim.virtual;

import io.jrxe.link.capture.Tap;
import io.jrxe.transport.path.PeerSockets;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The virtual network: it maps addresses to nodes, and delivers each datagram after the same latency. */
public final class VirtualWire implements PeerSockets {
    public static final long LATENCY_NANOS = 5_000;

    private final VirtualClock clock;
    private final Map<Gid, Node> owners = new HashMap<>();
    private final Map<Node, List<Gid>> addressesByNode = new LinkedHashMap<>();
    private final Map<Node, Long> identities = new HashMap<>();
    private final Set<Direction> partitions = new HashSet<>();
    private final SharedLoopback loopback = new SharedLoopback();
    private final List<Tap> taps = new ArrayList<>();
    private final Datagram tapped = new Datagram();
    private long partitionedPackets;
    private long lastIdentity;
    private boolean hasEnded;

    /** A partition is between addresses, so that it also holds for the next device that has one of them. */
    private record Direction(Gid source, Gid destination) {}

    /** A device or a scripted peer on the wire. */
    public interface Node {
        boolean hasJoined(Gid group);

        /** Takes a datagram that has just left its sender. They come in the order of their arrival times. */
        void deliver(Arrival arrival);

        /** The truesize of the datagrams that have arrived, and wait to be read. */
        default long unreadBytes() {
            return 0;
        }

        /** How many datagrams have found the socket full. */
        default long overflows() {
            return 0;
        }
    }

    /** A datagram in flight, with its ICRC. Its receivers share the buffer, and only read it. */
    public record Arrival(long atNanos, Flow flow, PacketBuffer buffer) {
        public int length() {
            return buffer.bytes().capacity();
        }

        public Datagram viewIn(Datagram datagram) {
            return view(datagram, flow, buffer);
        }
    }

    public VirtualWire(VirtualClock clock) {
        this.clock = clock;
    }

    public static Datagram view(Datagram datagram, Flow flow, PacketBuffer buffer) {
        return datagram.payload(buffer, 0, buffer.bytes().capacity())
                .from(flow.source(), Packet.UDP_PORT)
                .to(flow.destination(), Packet.UDP_PORT)
                .trafficClass(flow.trafficClass());
    }

    /** Once the simulation has ended, that a device has gone says nothing about an earlier failure. */
    public void end() {
        hasEnded = true;
    }

    @Override
    public boolean isVacant(Gid peer) {
        return !hasEnded && !isTaken(peer);
    }

    @Override
    public Map<Gid, Socket> socketsOf(Collection<Gid> peers) {
        Map<Gid, Socket> sockets = new HashMap<>();
        for (Gid peer : peers) {
            Node node = owners.get(peer);
            if (node != null) {
                sockets.put(
                        peer,
                        new Socket(Objects.requireNonNull(identities.get(node)), node.unreadBytes(), node.overflows()));
            }
        }
        return sockets;
    }

    public boolean isTaken(Gid address) {
        return owners.containsKey(address);
    }

    public void attach(Node node, List<Gid> addresses) {
        for (Gid address : addresses) {
            if (isTaken(address)) {
                throw new VerbsException(
                        VerbsException.Reason.ADDRESS_IN_USE,
                        "Another simulated device has the address " + address + ". Close it, or choose another.");
            }
        }
        addresses.forEach(address -> owners.put(address, node));
        addressesByNode.put(node, addresses);
        identities.put(node, ++lastIdentity);
    }

    public void detach(Node node) {
        owners.values().removeIf(node::equals);
        addressesByNode.remove(node);
        identities.remove(node);
    }

    public SharedLoopback loopback() {
        return loopback;
    }

    /** Loses every packet from some addresses to others. */
    public void partition(List<Gid> sources, List<Gid> destinations) {
        partitions.addAll(directions(sources, destinations));
    }

    public void heal(List<Gid> sources, List<Gid> destinations) {
        directions(sources, destinations).forEach(partitions::remove);
    }

    private static List<Direction> directions(List<Gid> sources, List<Gid> destinations) {
        return sources.stream()
                .flatMap(source -> destinations.stream().map(destination -> new Direction(source, destination)))
                .toList();
    }

    public void heal() {
        partitions.clear();
    }

    public long partitionedPackets() {
        return partitionedPackets;
    }

    /** Shows a tap every datagram as it is sent. */
    public void addTap(Tap tap) {
        taps.add(tap);
    }

    void awaitCapture() {
        for (int i = 0; i < taps.size(); i++) {
            taps.get(i).awaitRoom();
        }
    }

    public void transmit(Flow flow, PacketBuffer buffer) {
        view(tapped, flow, buffer);
        taps.forEach(tap -> tap.sent(tapped));
        Node owner = owners.get(flow.destination());
        if (owner != null) {
            deliver(owner, flow, buffer);
        } else if (flow.destination().isMulticast()) {
            for (Node node : addressesByNode.keySet()) {
                if (node.hasJoined(flow.destination())) {
                    deliver(node, flow, buffer);
                }
            }
        } else if (loopback.carries(flow)) {
            // A server and its client start at the same instant, and in either order.
            clock.newTimer(() -> deliverOnLoopback(flow, buffer)).armAfter(1);
        }
    }

    /** Sends a datagram later, whatever becomes of its sender. */
    void transmitAfter(long delayNanos, Flow flow, PacketBuffer buffer) {
        clock.newTimer(() -> transmit(flow, buffer)).armAfter(delayNanos);
    }

    private void deliverOnLoopback(Flow flow, PacketBuffer buffer) {
        Node holder = owners.get(loopback.receiverOf(flow));
        if (holder != null) {
            deliver(holder, flow, buffer);
        }
    }

    private void deliver(Node receiver, Flow flow, PacketBuffer buffer) {
        if (isPartitioned(flow.source(), receiver)) {
            partitionedPackets++;
        } else {
            receiver.deliver(new Arrival(clock.now() + LATENCY_NANOS, flow, buffer));
        }
    }

    private boolean isPartitioned(Gid source, Node receiver) {
        return !partitions.isEmpty()
                && Objects.requireNonNull(addressesByNode.get(receiver)).stream()
                        .anyMatch(address -> partitions.contains(new Direction(source, address)));
    }
}

package io.jrxe.sim.virtual;

import io.jrxe.link.capture.PcapWriter;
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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The virtual network: it maps addresses to nodes, and delivers each datagram after the same latency. */
public final class VirtualWire implements PeerSockets {
    public static final long LATENCY_NANOS = 5_000;

    private final VirtualClock clock;
    private final Map<Gid, Node> owners = new HashMap<>();
    private final List<Node> nodes = new ArrayList<>();
    private final Map<Node, Long> identities = new HashMap<>();
    private final Set<List<Node>> partitions = new HashSet<>();
    private @Nullable PcapWriter capture;
    private long partitionedPackets;
    private long lastIdentity;
    private boolean hasEnded;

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
        nodes.add(node);
        identities.put(node, ++lastIdentity);
    }

    public void detach(Node node) {
        owners.values().removeIf(node::equals);
        nodes.remove(node);
        identities.remove(node);
    }

    public void partition(Node a, Node b) {
        partitions.add(List.of(a, b));
        partitions.add(List.of(b, a));
    }

    public void heal() {
        partitions.clear();
    }

    public long partitionedPackets() {
        return partitionedPackets;
    }

    /** Ends the capture in progress, and starts the next unless that is null. */
    public void capture(@Nullable PcapWriter next) {
        if (capture != null) {
            capture.close();
        }
        capture = next;
    }

    void awaitCapture() {
        if (capture != null) {
            capture.awaitRoom();
        }
    }

    public void transmit(Node sender, Flow flow, PacketBuffer buffer) {
        Arrival arrival = new Arrival(clock.now() + LATENCY_NANOS, flow, buffer);
        if (capture != null) {
            capture.sent(clock.now(), arrival.viewIn(new Datagram()));
        }
        Node owner = owners.get(flow.destination());
        if (owner != null) {
            deliver(sender, owner, arrival);
        } else if (flow.destination().isMulticast()) {
            for (Node node : nodes) {
                if (node.hasJoined(flow.destination())) {
                    deliver(sender, node, arrival);
                }
            }
        }
    }

    private void deliver(Node sender, Node receiver, Arrival arrival) {
        if (!partitions.isEmpty() && partitions.contains(List.of(sender, receiver))) {
            partitionedPackets++;
        } else {
            receiver.deliver(arrival);
        }
    }
}

package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.tools.capture.FrameTime;
import io.jrxe.tools.explain.analysis.ConnectionReport.Transport;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Header;
import io.jrxe.wire.cm.Req;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Maps each packet to its connection. The number of connections is bounded. */
final class ConnectionTable {
    /** Beyond this many, the least recently active connection gets its verdict and is evicted. */
    static final int MAX_LIVE = 16_384;

    private static final int MAX_NEIGHBOURS = 32;

    private final MemoryQuotas quotas = new MemoryQuotas();
    private final Consumer<TrackedConnection> onFinished;

    /** The least recently active first. */
    private final LinkedHashSet<TrackedConnection> live = new LinkedHashSet<>();
    /** A packet's key maps to its receiver, and a CM ID's key to its owner. */
    private final Map<Object, ConnectionSide> sides = new HashMap<>();
    /** Receivers whose QP number is not known yet. */
    private final Map<AddressPair, UnpairedSides> unknownQpReceivers = new HashMap<>();

    private final LinkedMultimap<Gid, TrackedConnection> byHost = new LinkedMultimap<>();
    private long created;
    private long evicted;

    private record AddressPair(Gid source, Gid destination) {
        static AddressPair of(CapturedPacket captured) {
            return new AddressPair(captured.source(), captured.destination());
        }

        static AddressPair to(ConnectionSide receiver) {
            return new AddressPair(receiver.peer().address, receiver.address);
        }
    }

    private record QpKey(Gid source, Gid destination, int destinationQp) {}

    private record DatagramKey(Gid source, int sourceQp, Gid destination, int destinationQp) {}

    private record CmKey(Gid owner, int id, boolean sidr) {}

    ConnectionTable(Consumer<TrackedConnection> onFinished) {
        this.onFinished = onFinished;
    }

    /** The sender of an RC or UC packet. */
    ConnectionSide senderOfTransport(CapturedPacket captured) {
        ConnectionSide receiver = sides.get(qpKey(captured));
        if (receiver == null) {
            receiver = QpPairing.bestMatch(candidates(captured), captured, null);
            if (receiver == null) {
                boolean reliable = captured.packet().opcode().service() == QpType.RC;
                receiver = create(reliable ? Transport.RC : Transport.UC, captured).second;
            }
            unindex(receiver.connection);
            receiver.qp = captured.destinationQp();
            index(receiver.connection);
        } else if (receiver.peer().qp == ConnectionSide.UNKNOWN && QpPairing.shouldSearch(receiver, captured)) {
            ConnectionSide otherHalf = QpPairing.bestMatch(candidates(captured), captured, receiver);
            receiver = otherHalf == null ? receiver : merge(otherHalf, receiver);
        }
        receiver.peer().sourcePort = captured.datagram().sourcePort();
        return touch(receiver.peer());
    }

    private List<ConnectionSide> candidates(CapturedPacket captured) {
        UnpairedSides unpaired = unknownQpReceivers.get(AddressPair.of(captured));
        return unpaired == null
                ? List.of()
                : unpaired.candidates(
                        captured.psn(),
                        captured.packet().opcode().isResponse(),
                        captured.datagram().sourcePort());
    }

    /** Call this after tracking an RC or UC packet, whose PSN and port help to find the other direction. */
    void onTracked(ConnectionSide sender) {
        UnpairedSides unpaired =
                sender.qp == ConnectionSide.UNKNOWN ? unknownQpReceivers.get(AddressPair.to(sender)) : null;
        if (unpaired != null) {
            unpaired.update(sender);
        }
    }

    ConnectionSide senderOfDatagram(CapturedPacket captured) {
        int sourceQp = captured.hasBytesAfterBth(Header.DETH.bytes())
                ? captured.packet().sourceQp()
                : ConnectionSide.UNKNOWN;
        var key = new DatagramKey(captured.source(), sourceQp, captured.destination(), captured.destinationQp());
        ConnectionSide receiver = sides.get(key);
        if (receiver == null) {
            receiver = create(Transport.UD, captured).second;
            receiver.qp = key.destinationQp;
            receiver.peer().qp = sourceQp;
            addKey(new DatagramKey(key.destination, key.destinationQp, key.source, sourceQp), receiver.peer());
            addKey(key, receiver);
            index(receiver.connection);
        }
        return touch(receiver.peer());
    }

    /**
     * The sender of a CNP, a malformed packet or one with a wrong ICRC. Such a packet never starts an RC, UC or UD
     * connection.
     */
    ConnectionSide senderOfUntrackedPacket(CapturedPacket captured) {
        var path = AddressPair.of(captured);
        ConnectionSide receiver = sides.getOrDefault(qpKey(captured), sides.get(path));
        if (receiver == null) {
            receiver = create(Transport.UNKNOWN, captured).second;
            addKey(path, receiver);
            index(receiver.connection);
        }
        return touch(receiver.peer());
    }

    /** Hands a CM message to its connection, which may learn addresses and QP numbers from it. Returns the sender. */
    ConnectionSide deliver(CapturedPacket captured, CmPacket packet) {
        var senderKey = new CmKey(captured.source(), packet.senderId(), packet.isSidr());
        var receiverKey = new CmKey(captured.destination(), packet.receiverId(), packet.isSidr());
        ConnectionSide sender = findCmSender(captured, packet, senderKey, receiverKey);
        if (sender == null || sender.connection.handshake.isSupersededBy(packet)) {
            TrackedConnection fresh = packet.isFromListener()
                    ? create(transportOf(packet), captured.at(), captured.destination(), captured.source())
                    : create(transportOf(packet), captured);
            sender = packet.isFromListener() ? fresh.second : fresh.first;
        }
        unindex(sender.connection);
        // On one host, jrxe sends the REQ to the port's rendezvous address, and the listener replies from its own
        // address.
        sender.address = captured.source();
        sender.connection.handshake.onMessage(captured.at(), sender, packet);
        if (packet.senderId() != 0 || packet.isRequest()) {
            addKey(senderKey, sender);
        }
        if (packet.receiverId() != 0) {
            addKey(receiverKey, sender.peer());
        }
        index(sender.connection);
        return touch(sender);
    }

    private @Nullable ConnectionSide findCmSender(
            CapturedPacket captured, CmPacket packet, CmKey senderKey, CmKey receiverKey) {
        ConnectionSide receiver = packet.isRequest() ? null : sides.get(receiverKey);
        ConnectionSide sender = receiver != null ? receiver.peer() : sides.get(senderKey);
        if (sender != null || packet.receiverQp() == ConnectionSide.UNKNOWN) {
            return sender;
        }
        // A capture that starts in mid-connection knows the IDs only from the DREQ, which names a QP too.
        ConnectionSide named = sides.get(new QpKey(captured.source(), captured.destination(), packet.receiverQp()));
        return named == null ? null : named.peer();
    }

    private static Transport transportOf(CmPacket packet) {
        if (packet.isSidr()) {
            return Transport.SIDR;
        }
        return packet.message() instanceof Req req && req.transport() == 1 ? Transport.UC : Transport.RC;
    }

    /** Merges two connections, given the same side in each, and returns that side. */
    private ConnectionSide merge(ConnectionSide one, ConnectionSide other) {
        boolean keepOther = other.connection.handshake.wasSeen()
                || (!one.connection.handshake.wasSeen() && other.connection.number < one.connection.number);
        ConnectionSide kept = keepOther ? other : one;
        ConnectionSide dropped = keepOther ? one : other;
        remove(dropped.connection);
        unindex(kept.connection);
        kept.connection.merge(kept, dropped);
        index(kept.connection);
        return kept;
    }

    private TrackedConnection create(Transport transport, CapturedPacket captured) {
        return create(transport, captured.at(), captured.source(), captured.destination());
    }

    private TrackedConnection create(Transport transport, FrameTime at, Gid first, Gid second) {
        if (live.size() == MAX_LIVE) {
            TrackedConnection leastRecent = live.getFirst();
            remove(leastRecent);
            evicted += leastRecent.handshake.isOver() ? 0 : 1;
            onFinished.accept(leastRecent);
        }
        var connection = new TrackedConnection(++created, transport, at, first, second, quotas);
        live.add(connection);
        return connection;
    }

    private ConnectionSide touch(ConnectionSide sender) {
        live.addLast(sender.connection);
        return sender;
    }

    private void addKey(Object key, ConnectionSide side) {
        sides.put(key, side);
        // A peer that keeps changing its ID must not make the list grow.
        List<Object> keys = side.connection.keys;
        if (!keys.contains(key)) {
            keys.add(key);
        }
        if (keys.size() > 8) {
            removeKey(keys.removeFirst(), side.connection);
        }
    }

    private void removeKey(Object key, TrackedConnection connection) {
        sides.computeIfPresent(key, (_, side) -> side.connection == connection ? null : side);
    }

    /**
     * Indexes a connection by its addresses and QP numbers. They may change only between {@link #unindex} and this
     * call.
     */
    private void index(TrackedConnection connection) {
        CmHandshake handshake = connection.handshake;
        boolean connected = connection.transport == Transport.RC || connection.transport == Transport.UC;
        for (ConnectionSide side : connection.sides()) {
            byHost.add(side.address, connection);
            var key = new QpKey(side.peer().address, side.address, side.qp);
            if (!connected || handshake.rejection != null) {
                continue;
            }
            if (side.qp == ConnectionSide.UNKNOWN) {
                if (!handshake.isOver()) {
                    unknownQpReceivers
                            .computeIfAbsent(AddressPair.to(side), _ -> new UnpairedSides())
                            .add(side);
                }
            } else if (!sides.containsKey(key) || (handshake.wasAccepted() && !handshake.isOver())) {
                // A QP number passes to a newer connection only when that has been accepted.
                addKey(key, side);
            }
        }
    }

    private void unindex(TrackedConnection connection) {
        for (ConnectionSide side : connection.sides()) {
            byHost.remove(side.address, connection);
            unknownQpReceivers.computeIfPresent(AddressPair.to(side), (_, unpaired) -> {
                unpaired.remove(side);
                return unpaired.isEmpty() ? null : unpaired;
            });
        }
    }

    private void remove(TrackedConnection connection) {
        unindex(connection);
        connection.keys.forEach(key -> removeKey(key, connection));
        live.remove(connection);
    }

    private static QpKey qpKey(CapturedPacket captured) {
        return new QpKey(captured.source(), captured.destination(), captured.destinationQp());
    }

    /** Some other connections of this side's host, the latest first. */
    List<TrackedConnection> neighbours(ConnectionSide side) {
        return byHost.get(side.address).reversed().stream()
                .filter(other -> other != side.connection)
                .limit(MAX_NEIGHBOURS)
                .toList();
    }

    /** The sides of those connections that are on the same host as this one. */
    Stream<ConnectionSide> sidesOn(ConnectionSide side) {
        return neighbours(side).stream()
                .flatMap(other -> other.sides().stream())
                .filter(other -> other.address.equals(side.address));
    }

    /**
     * Finishes all connections. They stay indexed, because a verdict may depend on other connections of the same hosts.
     */
    void finishAll() {
        live.forEach(onFinished);
    }

    /** How many connections were evicted before they had ended. */
    long evicted() {
        return evicted;
    }
}

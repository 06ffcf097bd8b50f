package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.explain.analysis.Story.Transport;
import io.jrxe.tools.explain.capture.Moment;
import io.jrxe.tools.explain.capture.Sighting;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Header;
import io.jrxe.wire.cm.Req;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the connection that a packet belongs to, among a bounded number. */
final class ConnectionTable {
    /** Beyond this many, the connection that was quiet longest is judged and forgotten. */
    static final int MAX_LIVE = 16_384;

    private static final int MAX_NEIGHBOURS = 32;

    private final Budgets budgets = new Budgets();
    private final Consumer<Connection> onRetired;

    /** The quietest first. */
    private final LinkedHashSet<Connection> live = new LinkedHashSet<>();
    /** Each key leads to the side that it names: the receiver of a packet, or the owner of a CM ID. */
    private final Map<Object, Side> sides = new HashMap<>();
    /** Receivers whose QP number is not known yet, and the connections of each host. */
    private final Groups<Path, Side> nameless = new Groups<>();

    private final Groups<Gid, Connection> byHost = new Groups<>();
    private long created;
    private long evicted;

    private record Path(Gid source, Gid destination) {
        static Path of(Sighting sighting) {
            return new Path(sighting.source(), sighting.destination());
        }

        static Path to(Side receiver) {
            return new Path(receiver.peer().address, receiver.address);
        }
    }

    private record QpKey(Gid source, Gid destination, int destinationQp) {}

    private record DatagramKey(Gid source, int sourceQp, Gid destination, int destinationQp) {}

    private record CmKey(Gid owner, int id, boolean lookUp) {}

    ConnectionTable(Consumer<Connection> onRetired) {
        this.onRetired = onRetired;
    }

    /** The sender of an RC or UC packet. */
    Side senderOfTransport(Sighting sighting) {
        Side receiver = sides.get(qpKey(sighting));
        if (receiver == null) {
            receiver = Pairing.best(nameless.get(Path.of(sighting)), sighting, null);
            if (receiver == null) {
                boolean reliable = sighting.packet().opcode().service() == QpType.RC;
                receiver = create(reliable ? Transport.RC : Transport.UC, sighting).second;
            }
            unindex(receiver.connection);
            receiver.qp = sighting.destinationQp();
            index(receiver.connection);
        } else if (receiver.peer().qp == Side.UNKNOWN && Pairing.isDue(receiver, sighting)) {
            Side twin = Pairing.best(nameless.get(Path.of(sighting)), sighting, receiver);
            receiver = twin == null ? receiver : merge(twin, receiver);
        }
        receiver.peer().sourcePort = sighting.datagram().sourcePort();
        return touch(receiver.peer());
    }

    Side senderOfDatagram(Sighting sighting) {
        int sourceQp = sighting.holds(Header.DETH.bytes()) ? sighting.packet().sourceQp() : Side.UNKNOWN;
        var key = new DatagramKey(sighting.source(), sourceQp, sighting.destination(), sighting.destinationQp());
        Side receiver = sides.get(key);
        if (receiver == null) {
            receiver = create(Transport.UD, sighting).second;
            receiver.qp = key.destinationQp;
            receiver.peer().qp = sourceQp;
            name(new DatagramKey(key.destination, key.destinationQp, key.source, sourceQp), receiver.peer());
            name(key, receiver);
            index(receiver.connection);
        }
        return touch(receiver.peer());
    }

    /** The sender of a packet whose headers cannot be trusted to start a connection. */
    Side senderOfOddity(Sighting sighting) {
        var path = Path.of(sighting);
        Side receiver = sides.getOrDefault(qpKey(sighting), sides.get(path));
        if (receiver == null) {
            receiver = create(Transport.UNKNOWN, sighting).second;
            name(path, receiver);
            index(receiver.connection);
        }
        return touch(receiver.peer());
    }

    /** Hands a CM message to its connection, which may learn addresses and QP numbers from it. Returns the sender. */
    Side deliver(Sighting sighting, CmPacket packet) {
        var senderKey = new CmKey(sighting.source(), packet.senderId(), packet.isLookUp());
        var receiverKey = new CmKey(sighting.destination(), packet.receiverId(), packet.isLookUp());
        Side sender = findCmSender(sighting, packet, senderKey, receiverKey);
        if (sender == null || sender.connection.handshake.isSupersededBy(packet)) {
            Connection fresh = packet.isFromListener()
                    ? create(transportOf(packet), sighting.at(), sighting.destination(), sighting.source())
                    : create(transportOf(packet), sighting);
            sender = packet.isFromListener() ? fresh.second : fresh.first;
        }
        unindex(sender.connection);
        // On one host, jrxe sends the request to an address made from the port, and the listener answers from its own.
        sender.address = sighting.source();
        sender.connection.handshake.onMessage(sighting.at(), sender, packet);
        if (packet.senderId() != 0 || packet.isRequest()) {
            name(senderKey, sender);
        }
        if (packet.receiverId() != 0) {
            name(receiverKey, sender.peer());
        }
        index(sender.connection);
        return touch(sender);
    }

    private @Nullable Side findCmSender(Sighting sighting, CmPacket packet, CmKey senderKey, CmKey receiverKey) {
        Side receiver = packet.isRequest() ? null : sides.get(receiverKey);
        Side sender = receiver != null ? receiver.peer() : sides.get(senderKey);
        if (sender != null || packet.receiverQp() == Side.UNKNOWN) {
            return sender;
        }
        // A capture that starts in mid-connection knows the IDs only from the DREQ, which names a QP too.
        Side named = sides.get(new QpKey(sighting.source(), sighting.destination(), packet.receiverQp()));
        return named == null ? null : named.peer();
    }

    private static Transport transportOf(CmPacket packet) {
        if (packet.isLookUp()) {
            return Transport.SIDR;
        }
        return packet.message() instanceof Req req && req.transport() == 1 ? Transport.UC : Transport.RC;
    }

    /** Joins two connections, given the same end in each, and returns that end. */
    private Side merge(Side one, Side other) {
        boolean keepOther = other.connection.handshake.wasSeen()
                || (!one.connection.handshake.wasSeen() && other.connection.number < one.connection.number);
        Side kept = keepOther ? other : one;
        Side dropped = keepOther ? one : other;
        forget(dropped.connection);
        unindex(kept.connection);
        kept.connection.absorb(kept, dropped);
        index(kept.connection);
        return kept;
    }

    private Connection create(Transport transport, Sighting sighting) {
        return create(transport, sighting.at(), sighting.source(), sighting.destination());
    }

    private Connection create(Transport transport, Moment at, Gid first, Gid second) {
        if (live.size() == MAX_LIVE) {
            Connection quietest = live.getFirst();
            forget(quietest);
            evicted += quietest.handshake.isOver() ? 0 : 1;
            onRetired.accept(quietest);
        }
        var connection = new Connection(++created, transport, at, first, second, budgets);
        live.add(connection);
        return connection;
    }

    private Side touch(Side sender) {
        live.addLast(sender.connection);
        return sender;
    }

    private void name(Object key, Side side) {
        sides.put(key, side);
        // A peer that keeps changing its ID must not make the list grow.
        List<Object> keys = side.connection.keys;
        if (!keys.contains(key)) {
            keys.add(key);
        }
        if (keys.size() > 8) {
            unname(keys.removeFirst(), side.connection);
        }
    }

    private void unname(Object key, Connection connection) {
        sides.computeIfPresent(key, (_, side) -> side.connection == connection ? null : side);
    }

    /** Files a connection under its addresses and QP numbers. They change only between {@link #unindex} and this. */
    private void index(Connection connection) {
        Handshake handshake = connection.handshake;
        boolean connected = connection.transport == Transport.RC || connection.transport == Transport.UC;
        for (Side side : connection.sides()) {
            byHost.add(side.address, connection);
            var key = new QpKey(side.peer().address, side.address, side.qp);
            if (!connected || handshake.rejection != null) {
                continue;
            }
            if (side.qp == Side.UNKNOWN) {
                if (!handshake.isOver()) {
                    nameless.add(Path.to(side), side);
                }
            } else if (!sides.containsKey(key) || (handshake.wasAccepted() && !handshake.isOver())) {
                // A QP number passes to a newer connection only when that has been accepted.
                name(key, side);
            }
        }
    }

    private void unindex(Connection connection) {
        for (Side side : connection.sides()) {
            byHost.remove(side.address, connection);
            nameless.remove(Path.to(side), side);
        }
    }

    private void forget(Connection connection) {
        unindex(connection);
        connection.keys.forEach(key -> unname(key, connection));
        live.remove(connection);
    }

    private static QpKey qpKey(Sighting sighting) {
        return new QpKey(sighting.source(), sighting.destination(), sighting.destinationQp());
    }

    /** Some other connections of this side's host, the latest first. */
    List<Connection> neighbours(Side side) {
        return byHost.get(side.address).reversed().stream()
                .filter(other -> other != side.connection)
                .limit(MAX_NEIGHBOURS)
                .toList();
    }

    /** Retires all. They stay filed, so that each is judged with its neighbours in view. */
    void retireAll() {
        live.forEach(onRetired);
    }

    /** How many connections had to be judged before they were over. */
    long evicted() {
        return evicted;
    }
}

package io.jrxe.cm;

import io.jrxe.time.Timers;
import io.jrxe.transport.Context;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.Drep;
import io.jrxe.wire.cm.Dreq;
import io.jrxe.wire.cm.Mra;
import io.jrxe.wire.cm.Offer;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.Rep;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.Rtu;
import io.jrxe.wire.cm.ServiceId;
import io.jrxe.wire.cm.SidrRep;
import io.jrxe.wire.cm.SidrReq;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the conversation that a message is about, and remembers for a while how recent ones ended. */
final class Directory {
    private static final int MAX_ENDINGS = 4096;
    /** Longer than Linux goes on resending a request. */
    private static final long ENDING_NANOS = Duration.ofMinutes(3).toNanos();
    /** The most connections that go on resending after their IDs are closed. */
    private static final int MAX_LINGERING = 4096;
    /** Stands in for the GUID that a look-up does not carry. */
    private static final long NO_GUID = 0;

    /** A communication ID or a QP number, with the peer that gave it out. */
    private record Remote(Gid peer, long guid, int number) {}

    /** A port of ours, or with an address, a port of a peer's. */
    private record Port(ServiceId service, @Nullable Gid peer) {
        static Port of(Way way) {
            return new Port(way.service(), way.outgoing() ? way.named().destination() : null);
        }
    }

    /** How a request ended. Its late copies get the last word again, if there was one. */
    record Ending(@Nullable CmMessage lastWord, long forgetAt) {}

    /** The keys under which one conversation is filed. */
    private static final class Entry {
        final int localId;

        @Nullable
        Remote remoteId;

        @Nullable
        Remote remoteQp;

        boolean lingering;

        Entry(int localId) {
            this.localId = localId;
        }
    }

    private final Timers timers;
    // Ordered, so that a simulation repeats itself.
    private final Map<Conversation, Entry> entries = new LinkedHashMap<>();
    private final Map<Integer, Conversation> byLocalId = new HashMap<>();
    private final Map<Remote, Conversation> byRemoteId = new HashMap<>();
    private final Map<Remote, Connection> byRemoteQp = new HashMap<>();
    private final LinkedHashMap<Remote, Ending> endings = new LinkedHashMap<>();
    private final Map<Port, Integer> connectionsByPort = new HashMap<>();
    private int lastLocalId;
    private int lingering;

    Directory(Context context) {
        this.timers = context.timers();
        this.lastLocalId = context.random().nextInt();
    }

    /** Files a conversation, and returns its new local ID. */
    int add(Conversation conversation) {
        do {
            lastLocalId++;
        } while (lastLocalId == 0 || byLocalId.containsKey(lastLocalId));
        byLocalId.put(lastLocalId, conversation);
        entries.put(conversation, new Entry(lastLocalId));
        return lastLocalId;
    }

    void addRemote(Connection connection, Offer peer, int remoteId) {
        Entry entry = entryOf(connection);
        entry.remoteId = new Remote(connection.way().peer(), peer.guid(), remoteId);
        entry.remoteQp = new Remote(connection.way().peer(), peer.guid(), peer.qpNumber());
        byRemoteId.put(entry.remoteId, connection);
        byRemoteQp.put(entry.remoteQp, connection);
        connectionsByPort.merge(Port.of(connection.way()), 1, Integer::sum);
    }

    void addRemote(Lookup lookup, SidrReq request) {
        Remote key = keyOf(request, lookup.way().peer());
        entryOf(lookup).remoteId = key;
        byRemoteId.put(key, lookup);
    }

    /** Lets the peer use its QP for another connection. */
    void forgetRemoteQp(Conversation conversation) {
        if (byRemoteQp.remove(entryOf(conversation).remoteQp, conversation)) {
            connectionsByPort.computeIfPresent(
                    Port.of(conversation.way()), (_, count) -> count == 1 ? null : count - 1);
        }
    }

    boolean hasConnectionTo(Way way) {
        return connectionsByPort.containsKey(Port.of(way));
    }

    boolean hasConnectionOn(ServiceId ownPort) {
        return connectionsByPort.containsKey(new Port(ownPort, null));
    }

    /** Ends the connection that has this QP as its peer, and returns whether there was one. */
    boolean endOlderUserOf(Gid peer, Offer offer) {
        Connection older = byRemoteQp.get(new Remote(peer, offer.guid(), offer.qpNumber()));
        if (older != null) {
            older.onStale();
        }
        return older != null;
    }

    /** Whether a connection that has lost its owner may stay until the peer has heard of its end. */
    boolean mayLinger(Connection connection) {
        if (lingering == MAX_LINGERING) {
            return false;
        }
        lingering++;
        entryOf(connection).lingering = true;
        return true;
    }

    void remove(Conversation conversation, @Nullable CmMessage lastWord) {
        if (!entries.containsKey(conversation)) {
            return;
        }
        forgetRemoteQp(conversation);
        Entry entry = entries.remove(conversation);
        byLocalId.remove(entry.localId);
        byRemoteId.remove(entry.remoteId, conversation);
        lingering -= entry.lingering ? 1 : 0;
        if (entry.remoteId != null && !conversation.way().outgoing()) {
            endings.putLast(entry.remoteId, new Ending(lastWord, timers.now() + ENDING_NANOS));
            if (endings.size() > MAX_ENDINGS) {
                endings.pollFirstEntry();
            }
        }
    }

    /** The live conversation that a message from {@code source} names, if any. */
    @Nullable
    Conversation find(CmMessage message, Gid source) {
        Conversation found = switch (message) {
            case Req _, SidrReq _ -> byRemoteId.get(keyOf(message, source));
            case Rej rej
            when rej.reason() == Rej.TIMEOUT && rej.remoteId() == 0 -> {
                long guid = ByteBuffer.wrap(Arrays.copyOf(rej.details().toArray(), Long.BYTES))
                        .getLong();
                yield byRemoteId.get(new Remote(source, guid, rej.localId()));
            }
            case Rej rej -> byLocalId.get(rej.remoteId());
            case Rep rep -> byLocalId.get(rep.remoteId());
            case Rtu rtu -> byLocalId.get(rtu.remoteId());
            case Mra mra -> byLocalId.get(mra.remoteId());
            case Dreq dreq -> byLocalId.get(dreq.remoteId());
            case Drep drep -> byLocalId.get(drep.remoteId());
            case SidrRep answer -> byLocalId.get(answer.requestId());
        };
        return found != null && found.way().admits(source) ? found : null;
    }

    /** How a REQ or SIDR_REQ that was seen before ended, or null if it is new. */
    @Nullable
    Ending endingOf(CmMessage request, Gid source) {
        Ending ending = endings.get(keyOf(request, source));
        return ending != null && timers.now() < ending.forgetAt ? ending : null;
    }

    List<Conversation> all() {
        return List.copyOf(entries.keySet());
    }

    private static Remote keyOf(CmMessage request, Gid source) {
        return request instanceof Req req
                ? new Remote(source, req.offer().guid(), req.localId())
                : new Remote(source, NO_GUID, ((SidrReq) request).requestId());
    }

    private Entry entryOf(Conversation conversation) {
        return Objects.requireNonNull(entries.get(conversation));
    }
}

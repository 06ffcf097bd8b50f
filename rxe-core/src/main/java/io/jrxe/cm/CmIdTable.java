package io.jrxe.cm;

import io.jrxe.time.Timers;
import io.jrxe.transport.EngineServices;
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
final class CmIdTable {
    private static final int MAX_TIMEWAIT_ENTRIES = 4096;
    /** Longer than Linux goes on resending a request. */
    private static final long TIMEWAIT_NANOS = Duration.ofMinutes(3).toNanos();
    /** The most connections that go on resending after their IDs are closed. */
    private static final int MAX_ORPHANS = 4096;
    /** Stands in for the GUID that a look-up does not carry. */
    private static final long NO_GUID = 0;

    /** A communication ID or a QP number, with the peer that gave it out. */
    private record Remote(Gid peer, long guid, int number) {}

    /** A port of ours, or with an address, a port of a peer's. */
    private record ServiceKey(ServiceId service, @Nullable Gid peer) {
        static ServiceKey of(CmPath way) {
            return new ServiceKey(way.service(), way.active() ? way.addresses().destination() : null);
        }
    }

    /** How a request ended. Its late copies get the last word again, if there was one. */
    record TimewaitEntry(@Nullable CmMessage finalReply, long forgetAt) {}

    /** The keys under which one conversation is filed. */
    private static final class Entry {
        final int localId;

        @Nullable
        Remote remoteId;

        @Nullable
        Remote remoteQp;

        boolean orphans;

        Entry(int localId) {
            this.localId = localId;
        }
    }

    private final Timers timers;
    // Ordered, so that a simulation repeats itself.
    private final Map<CmExchange, Entry> entries = new LinkedHashMap<>();
    private final Map<Integer, CmExchange> byLocalId = new HashMap<>();
    private final Map<Remote, CmExchange> byRemoteId = new HashMap<>();
    private final Map<Remote, CmConnection> byRemoteQp = new HashMap<>();
    private final LinkedHashMap<Remote, TimewaitEntry> timewait = new LinkedHashMap<>();
    private final Map<ServiceKey, Integer> connectionsByPort = new HashMap<>();
    private int lastLocalId;
    private int orphans;

    CmIdTable(EngineServices services) {
        this.timers = services.timers();
        this.lastLocalId = services.random().nextInt();
    }

    /** Files a conversation, and returns its new local ID. */
    int add(CmExchange exchange) {
        do {
            lastLocalId++;
        } while (lastLocalId == 0 || byLocalId.containsKey(lastLocalId));
        byLocalId.put(lastLocalId, exchange);
        entries.put(exchange, new Entry(lastLocalId));
        return lastLocalId;
    }

    void addRemote(CmConnection connection, Offer peer, int remoteId) {
        Entry entry = entryOf(connection);
        entry.remoteId = new Remote(connection.path().peer(), peer.guid(), remoteId);
        entry.remoteQp = new Remote(connection.path().peer(), peer.guid(), peer.qpNumber());
        byRemoteId.put(entry.remoteId, connection);
        byRemoteQp.put(entry.remoteQp, connection);
        connectionsByPort.merge(ServiceKey.of(connection.path()), 1, Integer::sum);
    }

    void addRemote(SidrExchange lookup, SidrReq request) {
        Remote key = keyOf(request, lookup.path().peer());
        entryOf(lookup).remoteId = key;
        byRemoteId.put(key, lookup);
    }

    /** Lets the peer use its QP for another connection. */
    void forgetRemoteQp(CmExchange exchange) {
        if (byRemoteQp.remove(entryOf(exchange).remoteQp, exchange)) {
            connectionsByPort.computeIfPresent(
                    ServiceKey.of(exchange.path()), (_, count) -> count == 1 ? null : count - 1);
        }
    }

    boolean hasConnectionTo(CmPath way) {
        return connectionsByPort.containsKey(ServiceKey.of(way));
    }

    boolean hasConnectionOn(ServiceId ownPort) {
        return connectionsByPort.containsKey(new ServiceKey(ownPort, null));
    }

    /** Ends the connection that has this QP as its peer, and returns whether there was one. */
    boolean endOlderUserOf(Gid peer, Offer offer) {
        CmConnection older = byRemoteQp.get(new Remote(peer, offer.guid(), offer.qpNumber()));
        if (older != null) {
            older.onStale();
        }
        return older != null;
    }

    /** Whether a connection that has lost its owner may stay until the peer has heard of its end. */
    boolean tryKeepAsOrphan(CmConnection connection) {
        if (orphans == MAX_ORPHANS) {
            return false;
        }
        orphans++;
        entryOf(connection).orphans = true;
        return true;
    }

    void remove(CmExchange exchange, @Nullable CmMessage finalReply) {
        if (!entries.containsKey(exchange)) {
            return;
        }
        forgetRemoteQp(exchange);
        Entry entry = entries.remove(exchange);
        byLocalId.remove(entry.localId);
        byRemoteId.remove(entry.remoteId, exchange);
        orphans -= entry.orphans ? 1 : 0;
        if (entry.remoteId != null && !exchange.path().active()) {
            timewait.putLast(entry.remoteId, new TimewaitEntry(finalReply, timers.now() + TIMEWAIT_NANOS));
            if (timewait.size() > MAX_TIMEWAIT_ENTRIES) {
                timewait.pollFirstEntry();
            }
        }
    }

    /** The live conversation that a message from {@code source} names, if any. */
    @Nullable
    CmExchange find(CmMessage message, Gid source) {
        CmExchange found = switch (message) {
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
        return found != null && found.path().admits(source) ? found : null;
    }

    /** How a REQ or SIDR_REQ that was seen before ended, or null if it is new. */
    @Nullable
    TimewaitEntry timewaitEntryOf(CmMessage request, Gid source) {
        TimewaitEntry entry = timewait.get(keyOf(request, source));
        return entry != null && timers.now() < entry.forgetAt ? entry : null;
    }

    List<CmExchange> all() {
        return List.copyOf(entries.keySet());
    }

    private static Remote keyOf(CmMessage request, Gid source) {
        return request instanceof Req req
                ? new Remote(source, req.offer().guid(), req.localId())
                : new Remote(source, NO_GUID, ((SidrReq) request).requestId());
    }

    private Entry entryOf(CmExchange exchange) {
        return Objects.requireNonNull(entries.get(exchange));
    }
}

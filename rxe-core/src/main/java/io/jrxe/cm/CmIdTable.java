package io.jrxe.cm;

import io.jrxe.time.Timers;
import io.jrxe.transport.EngineServices;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.Drep;
import io.jrxe.wire.cm.Dreq;
import io.jrxe.wire.cm.Mra;
import io.jrxe.wire.cm.QpParams;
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

/** Finds the exchange that a CM message belongs to, and remembers for a while how recent requests ended. */
final class CmIdTable<E> {
    private static final int MAX_TIMEWAIT_ENTRIES = 4096;
    /** This is longer than Linux goes on resending a REQ. */
    private static final long TIMEWAIT_NANOS = Duration.ofMinutes(3).toNanos();
    /** The most connections that go on resending after their IDs are closed. */
    private static final int MAX_ORPHANS = 4096;
    /** Stands in for the GUID that a SIDR_REQ does not carry. */
    private static final long NO_GUID = 0;

    /** A communication ID or a QP number, with the peer that assigned it. */
    private record Remote(Gid peer, long guid, int number) {}

    /** A CM port: ours if {@code peer} is null, and otherwise that peer's. */
    private record ServiceKey(ServiceId service, @Nullable Gid peer) {
        static ServiceKey of(CmAddressPair addresses) {
            return new ServiceKey(
                    addresses.service(),
                    addresses.active() ? addresses.ipHeader().destination() : null);
        }
    }

    /**
     * How a request ended, kept so that a late copy is not taken for a new request. The copy gets the final reply
     * again, if there was one. Linux forgets the peer's ID at this point (Linux: cm_enter_timewait).
     */
    record TimewaitEntry(@Nullable CmMessage finalReply, long forgetAt) {}

    /** The keys under which one exchange is indexed. */
    private static final class Entry {
        final int localId;

        @Nullable
        Remote remoteId;

        @Nullable
        Remote remoteQp;

        @Nullable
        ServiceKey service;

        boolean isPassive;
        boolean isOrphan;

        Entry(int localId) {
            this.localId = localId;
        }
    }

    private final Timers timers;
    // The map is ordered, so that a simulation is repeatable.
    private final Map<E, Entry> entries = new LinkedHashMap<>();
    private final Map<Integer, E> byLocalId = new HashMap<>();
    private final Map<Remote, E> byRemoteId = new HashMap<>();
    private final Map<Remote, E> byRemoteQp = new HashMap<>();
    private final LinkedHashMap<Remote, TimewaitEntry> timewait = new LinkedHashMap<>();
    private final Map<ServiceKey, Integer> connectionsByPort = new HashMap<>();
    private int lastLocalId;
    private int orphans;

    CmIdTable(EngineServices services) {
        this.timers = services.timers();
        this.lastLocalId = services.random().nextInt();
    }

    /** Adds an exchange, and returns its new local communication ID. */
    int add(E exchange) {
        do {
            lastLocalId++;
        } while (lastLocalId == 0 || byLocalId.containsKey(lastLocalId));
        byLocalId.put(lastLocalId, exchange);
        entries.put(exchange, new Entry(lastLocalId));
        return lastLocalId;
    }

    /**
     * Indexes a connection by its peer's communication ID and QP number (Linux: cm_insert_remote_id,
     * cm_insert_remote_qpn).
     */
    void addRemote(E connection, CmAddressPair addresses, QpParams peer, int remoteId) {
        Entry entry = entryOf(connection);
        entry.remoteId = new Remote(addresses.peer(), peer.guid(), remoteId);
        entry.remoteQp = new Remote(addresses.peer(), peer.guid(), peer.qpNumber());
        entry.service = ServiceKey.of(addresses);
        entry.isPassive = !addresses.active();
        byRemoteId.put(entry.remoteId, connection);
        byRemoteQp.put(entry.remoteQp, connection);
        connectionsByPort.merge(entry.service, 1, Integer::sum);
    }

    /** Indexes the passive side of a SIDR exchange by its peer's request ID (Linux: cm_insert_remote_sidr). */
    void addRemote(E exchange, CmAddressPair addresses, SidrReq request) {
        Entry entry = entryOf(exchange);
        entry.remoteId = keyOf(request, addresses.peer());
        entry.isPassive = true;
        byRemoteId.put(entry.remoteId, exchange);
    }

    /** Lets the peer use its QP for another connection. */
    void forgetRemoteQp(E exchange) {
        Entry entry = entryOf(exchange);
        if (entry.service != null && byRemoteQp.remove(entry.remoteQp, exchange)) {
            connectionsByPort.computeIfPresent(entry.service, (_, count) -> count == 1 ? null : count - 1);
        }
    }

    boolean hasConnectionTo(CmAddressPair addresses) {
        return connectionsByPort.containsKey(ServiceKey.of(addresses));
    }

    boolean hasConnectionOn(ServiceId ownPort) {
        return connectionsByPort.containsKey(new ServiceKey(ownPort, null));
    }

    /** The connection whose remote end is this QP, if any. */
    @Nullable
    E withRemoteQp(Gid peer, QpParams params) {
        return byRemoteQp.get(new Remote(peer, params.guid(), params.qpNumber()));
    }

    /** Keeps a connection whose ID is closed until its DREQ is answered. Returns false if too many are kept. */
    boolean tryKeepAsOrphan(E connection) {
        if (orphans == MAX_ORPHANS) {
            return false;
        }
        orphans++;
        entryOf(connection).isOrphan = true;
        return true;
    }

    void remove(E exchange, @Nullable CmMessage finalReply) {
        if (!entries.containsKey(exchange)) {
            return;
        }
        forgetRemoteQp(exchange);
        Entry entry = entries.remove(exchange);
        byLocalId.remove(entry.localId);
        byRemoteId.remove(entry.remoteId, exchange);
        orphans -= entry.isOrphan ? 1 : 0;
        if (entry.remoteId != null && entry.isPassive) {
            timewait.putLast(entry.remoteId, new TimewaitEntry(finalReply, timers.now() + TIMEWAIT_NANOS));
            if (timewait.size() > MAX_TIMEWAIT_ENTRIES) {
                timewait.pollFirstEntry();
            }
        }
    }

    /** The live exchange that a message from {@code source} names, if any. */
    @Nullable
    E find(CmMessage message, Gid source) {
        return switch (message) {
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
            case SidrRep rep -> byLocalId.get(rep.requestId());
        };
    }

    /** How a REQ or SIDR_REQ that was seen before ended, or null if it is new. */
    @Nullable
    TimewaitEntry timewaitEntryOf(CmMessage request, Gid source) {
        TimewaitEntry entry = timewait.get(keyOf(request, source));
        return entry != null && timers.now() < entry.forgetAt ? entry : null;
    }

    List<E> all() {
        return List.copyOf(entries.keySet());
    }

    private static Remote keyOf(CmMessage request, Gid source) {
        return request instanceof Req req
                ? new Remote(source, req.qpParams().guid(), req.localId())
                : new Remote(source, NO_GUID, ((SidrReq) request).requestId());
    }

    private Entry entryOf(E exchange) {
        return Objects.requireNonNull(entries.get(exchange));
    }
}

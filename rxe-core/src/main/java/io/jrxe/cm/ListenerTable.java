package io.jrxe.cm;

import io.jrxe.observe.Counter;
import io.jrxe.observe.Drop;
import io.jrxe.observe.Incident;
import io.jrxe.transport.EngineServices;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Flow;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.AnsweredMessage;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.ServiceId;
import io.jrxe.wire.cm.SidrRep;
import io.jrxe.wire.cm.SidrReq;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The listeners of a device. It passes each new REQ or SIDR_REQ to one, or rejects it (Linux: cm_req_handler). */
final class ListenerTable {
    private final EngineServices services;
    private final LocalDevice device;
    private final MadSender mads;
    private final CmIdTable<CmExchange> ids;
    private final Map<ServiceId, List<CmListener>> listeners = new HashMap<>();

    /** For each bound port, how long a request may wait for its listener. */
    private final Map<ServiceId, Long> graceNanosOfBound = new HashMap<>();

    private final ReqsAwaitingListener earlyRequests;

    ListenerTable(EngineServices services, LocalDevice device, MadSender mads, CmIdTable<CmExchange> ids) {
        this.services = services;
        this.device = device;
        this.mads = mads;
        this.ids = ids;
        this.earlyRequests = new ReqsAwaitingListener(services.timers());
    }

    void expectListener(ServiceId service, long graceNanos) {
        graceNanosOfBound.put(service, graceNanos);
    }

    void listen(ServiceId service, CmListener listener) {
        listeners.computeIfAbsent(service, _ -> new ArrayList<>(1)).add(listener);
        earlyRequests.release(service);
    }

    void stopListening(ServiceId service) {
        listeners.remove(service);
        graceNanosOfBound.remove(service);
    }

    void removeListener(ServiceId service, CmListener listener) {
        listeners.computeIfPresent(service, (_, all) -> all.remove(listener) && all.isEmpty() ? null : all);
    }

    /** The owner of the listener that would take a request. */
    int flowOwnerFor(CmMessage request, ServiceId service, Gid arrivedAt, Flow back) {
        Match match = match(request, service, service.space(), arrivedAt, back);
        return match == null ? Flow.NO_OWNER : match.listener.flowOwner();
    }

    /** A request with the listener that serves it. */
    private record Match(CmListener listener, CmAddressPair addresses) {}

    void onReq(Req request, Gid arrivedAt, Flow back) {
        if (isLateCopy(request, back)) {
            return;
        }
        ServiceId service = request.service();
        long graceNanos = listeners.containsKey(service) ? 0 : graceNanosFor(service);
        if (graceNanos == 0 || !earlyRequests.hold(request, graceNanos, () -> decide(request, arrivedAt, back))) {
            decide(request, arrivedAt, back);
        }
    }

    private long graceNanosFor(ServiceId service) {
        return ids.hasConnectionOn(service)
                ? ReqsAwaitingListener.GRACE_NANOS
                : graceNanosOfBound.getOrDefault(service, 0L);
    }

    private void decide(Req request, Gid arrivedAt, Flow back) {
        Match match = match(request, request.service(), PortSpace.TCP, arrivedAt, back);
        int mtuCode = request.primaryPath().mtuCode();
        Mtu ownMtu = device.mtu().apply(match == null ? back.source() : match.addresses.local());
        if (match == null) {
            reject(request, back, Rej.NO_LISTENER, Bytes.NONE);
        } else if (request.transport() != Req.RC) {
            reject(request, back, Rej.INVALID_TRANSPORT, Bytes.NONE);
        } else if (!request.primaryPath().source().equals(back.destination())) {
            reject(request, back, Rej.INVALID_GID, Bytes.NONE);
        } else if (mtuCode < Mtu.MTU_256.code() || mtuCode > ownMtu.code()) {
            // Linux would accept an MTU that is too large, and then lose every large packet.
            reject(request, back, Rej.INVALID_MTU, Bytes.of(new byte[] {(byte) (ownMtu.code() << 4)}));
            services.incidents()
                    .accept(new Incident(
                            Incident.Kind.WARNING, 0, CmExplanations.mtuTooLarge(match.addresses, mtuCode, ownMtu)));
        } else if (CmConnection.endStale(ids, back.destination(), request.qpParams())) {
            reject(request, back, Rej.STALE_CONNECTION, Bytes.NONE);
        } else if (hasRoom(match.listener)) {
            var connection = new PassiveConnection(
                    services, device, mads, ids, match.addresses, match.listener.optionsForRequest(), request);
            match.listener.addRequest(connection, connection.peerParams());
        }
    }

    void onSidrReq(SidrReq request, Gid arrivedAt, Flow back) {
        if (isLateCopy(request, back)) {
            return;
        }
        Match match = match(request, request.service(), PortSpace.UDP, arrivedAt, back);
        if (match == null) {
            mads.reply(back, SidrExchange.rep(request, SidrRep.NO_LISTENER, 0, Bytes.NONE));
        } else if (hasRoom(match.listener)) {
            var sidr = new SidrExchange(
                    services, device, mads, ids, match.addresses, match.listener.optionsForRequest(), request);
            match.listener.addRequest(sidr, sidr.peerParams());
        }
    }

    private boolean isLateCopy(CmMessage request, Flow back) {
        CmIdTable.TimewaitEntry timewait = ids.timewaitEntryOf(request, back.destination());
        if (timewait == null) {
            return false;
        }
        services.counters().count(Counter.CM_DUPLICATES);
        CmMessage finalReply = timewait.finalReply();
        if (finalReply != null) {
            mads.reply(back, finalReply);
        }
        return true;
    }

    private @Nullable Match match(
            CmMessage request, ServiceId service, @Nullable PortSpace space, Gid arrivedAt, Flow back) {
        AddressHeader named = AddressHeader.parse(request.privateData());
        if (named == null || service.space() != space) {
            return null;
        }
        List<Gid> own = device.gids().get();
        // Only this host can reach a rendezvous address, which is in no GID table.
        boolean isRendezvous = !own.contains(arrivedAt);
        boolean fromThisHost = isRendezvous || own.contains(back.destination());
        for (CmListener listener : listeners.getOrDefault(service, List.of())) {
            CmListener.Scope scope = listener.scope();
            if (scope.serves(named.destination(), arrivedAt, fromThisHost)) {
                Gid local = isRendezvous ? scope.rendezvousSource(named.destination(), back.source()) : back.source();
                return new Match(listener, new CmAddressPair(service, named, false, local, back.destination(), false));
            }
        }
        return null;
    }

    /** A request that finds the backlog full gets no response, so that its sender tries again. */
    private boolean hasRoom(CmListener listener) {
        if (listener.isFull() && services.drops().count(Drop.CM_BACKLOG)) {
            services.drops().report(Drop.CM_BACKLOG, "a connection request");
        }
        return !listener.isFull();
    }

    private void reject(Req request, Flow back, int reason, Bytes details) {
        mads.reply(
                back,
                new Rej(
                        request.transactionId(),
                        0,
                        request.localId(),
                        AnsweredMessage.REQ,
                        reason,
                        details,
                        Bytes.NONE));
    }
}

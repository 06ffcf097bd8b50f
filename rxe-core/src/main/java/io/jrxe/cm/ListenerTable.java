package io.jrxe.cm;

import io.jrxe.observe.Counter;
import io.jrxe.observe.Incident;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Flow;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.ServiceId;
import io.jrxe.wire.cm.SidrRep;
import io.jrxe.wire.cm.SidrReq;
import io.jrxe.wire.cm.Subject;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes the requests that belong to no conversation yet, and passes each to its listener or turns it away. */
final class ListenerTable {
    private final ConnectionManager manager;
    private final Map<ServiceId, CmListener> listeners = new HashMap<>();

    private final Set<ServiceId> bound = new HashSet<>();
    private final EarlyRequests earlyRequests;

    ListenerTable(ConnectionManager manager) {
        this.manager = manager;
        this.earlyRequests = new EarlyRequests(manager.services.timers());
    }

    void expectListener(ServiceId service) {
        bound.add(service);
    }

    void listen(ServiceId service, CmListener listener) {
        listeners.put(service, listener);
        earlyRequests.release(service);
    }

    void stopListening(ServiceId service) {
        listeners.remove(service);
        bound.remove(service);
    }

    /** A request with the listener that serves it. */
    private record Match(CmListener listener, CmPath way) {}

    void onReq(Req request, Gid arrivedAt, Flow back) {
        if (isLateCopy(request, back)) {
            return;
        }
        ServiceId service = request.service();
        boolean listenerIsLate =
                !listeners.containsKey(service) && (bound.contains(service) || manager.ids.hasConnectionOn(service));
        if (!listenerIsLate || !earlyRequests.hold(request, () -> decide(request, arrivedAt, back))) {
            decide(request, arrivedAt, back);
        }
    }

    private void decide(Req request, Gid arrivedAt, Flow back) {
        Match match = match(request, request.service(), PortSpace.TCP, arrivedAt, back);
        int mtuCode = request.route().mtuCode();
        Mtu ownMtu = manager.device.mtu().apply(back.source());
        if (match == null) {
            reject(request, back, Rej.NO_LISTENER, Bytes.NONE);
        } else if (request.transport() != Req.RC) {
            reject(request, back, Rej.INVALID_TRANSPORT, Bytes.NONE);
        } else if (!request.route().source().equals(back.destination())) {
            reject(request, back, Rej.INVALID_GID, Bytes.NONE);
        } else if (mtuCode < Mtu.MTU_256.code() || mtuCode > ownMtu.code()) {
            // Linux would accept, and then lose every large packet.
            reject(request, back, Rej.INVALID_MTU, Bytes.of(new byte[] {(byte) (ownMtu.code() << 4)}));
            manager.services
                    .incidents()
                    .accept(new Incident(
                            Incident.Kind.WARNING, 0, CmExplanations.mtuTooLarge(match.way, mtuCode, ownMtu)));
        } else if (manager.ids.endOlderUserOf(back.destination(), request.offer())) {
            reject(request, back, Rej.STALE_CONNECTION, Bytes.NONE);
        } else if (hasRoom(match.listener)) {
            var connection = new PassiveConnection(manager, match.way, match.listener.optionsForRequest(), request);
            match.listener.addRequest(connection, connection.peerParams());
        }
    }

    void onSidrReq(SidrReq request, Gid arrivedAt, Flow back) {
        if (isLateCopy(request, back)) {
            return;
        }
        Match match = match(request, request.service(), PortSpace.UDP, arrivedAt, back);
        if (match == null) {
            manager.mads.reply(back, SidrExchange.rep(request, SidrRep.NO_LISTENER, 0, Bytes.NONE));
        } else if (hasRoom(match.listener)) {
            var lookup = new SidrExchange(manager, match.way, match.listener.optionsForRequest(), request);
            match.listener.addRequest(lookup, lookup.peerParams());
        }
    }

    private boolean isLateCopy(CmMessage request, Flow back) {
        CmIdTable.TimewaitEntry ending = manager.ids.timewaitEntryOf(request, back.destination());
        if (ending == null) {
            return false;
        }
        manager.services.counters().count(Counter.CM_DUPLICATES);
        CmMessage finalReply = ending.finalReply();
        if (finalReply != null) {
            manager.mads.reply(back, finalReply);
        }
        return true;
    }

    private @Nullable Match match(CmMessage request, ServiceId service, PortSpace space, Gid arrivedAt, Flow back) {
        CmListener listener = service.space() == space ? listeners.get(service) : null;
        AddressHeader named = AddressHeader.parse(request.privateData());
        List<Gid> own = manager.device.gids().get();
        // Only this host can reach a rendezvous address, which is in no GID table.
        boolean fromThisHost = !own.contains(arrivedAt) || own.contains(back.destination());
        if (listener == null || named == null || !listener.serves(named.destination(), arrivedAt, fromThisHost)) {
            return null;
        }
        return new Match(listener, new CmPath(service, named, false, back.source(), back.destination(), false));
    }

    /** A request that finds no room gets no answer, so that its sender tries again. */
    private boolean hasRoom(CmListener listener) {
        if (listener.isFull()) {
            manager.services.counters().count(Counter.DROP_CM_BACKLOG);
        }
        return !listener.isFull();
    }

    private void reject(Req request, Flow back, int reason, Bytes details) {
        manager.mads.reply(
                back, new Rej(request.transactionId(), 0, request.localId(), Subject.REQ, reason, details, Bytes.NONE));
    }
}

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
final class Reception {
    private final ConnectionManager manager;
    private final Map<ServiceId, ListeningPort> listeners = new HashMap<>();

    private final Set<ServiceId> bound = new HashSet<>();
    private final WaitingRoom waitingRoom;

    Reception(ConnectionManager manager) {
        this.manager = manager;
        this.waitingRoom = new WaitingRoom(manager.context.timers());
    }

    void expectListener(ServiceId service) {
        bound.add(service);
    }

    void listen(ServiceId service, ListeningPort listener) {
        listeners.put(service, listener);
        waitingRoom.release(service);
    }

    void stopListening(ServiceId service) {
        listeners.remove(service);
        bound.remove(service);
    }

    /** A request with the listener that serves it. */
    private record Visit(ListeningPort listener, Way way) {}

    void onRequest(Req request, Gid arrivedAt, Flow back) {
        if (isLateCopy(request, back)) {
            return;
        }
        ServiceId service = request.service();
        boolean listenerIsLate = !listeners.containsKey(service)
                && (bound.contains(service) || manager.directory.hasConnectionOn(service));
        if (!listenerIsLate || !waitingRoom.hold(request, () -> decide(request, arrivedAt, back))) {
            decide(request, arrivedAt, back);
        }
    }

    private void decide(Req request, Gid arrivedAt, Flow back) {
        Visit visit = visit(request, request.service(), PortSpace.TCP, arrivedAt, back);
        int mtuCode = request.route().mtuCode();
        Mtu ownMtu = manager.host.mtu().apply(back.source());
        if (visit == null) {
            turnAway(request, back, Rej.NO_LISTENER, Bytes.NONE);
        } else if (request.transport() != Req.RC) {
            turnAway(request, back, Rej.INVALID_TRANSPORT, Bytes.NONE);
        } else if (!request.route().source().equals(back.destination())) {
            turnAway(request, back, Rej.INVALID_GID, Bytes.NONE);
        } else if (mtuCode < Mtu.MTU_256.code() || mtuCode > ownMtu.code()) {
            // Linux would accept, and then lose every large packet.
            turnAway(request, back, Rej.INVALID_MTU, Bytes.of(new byte[] {(byte) (ownMtu.code() << 4)}));
            manager.context
                    .incidents()
                    .accept(new Incident(
                            Incident.Kind.WARNING, 0, Explanations.mtuTooLarge(visit.way, mtuCode, ownMtu)));
        } else if (manager.directory.endOlderUserOf(back.destination(), request.offer())) {
            turnAway(request, back, Rej.STALE_CONNECTION, Bytes.NONE);
        } else if (hasRoom(visit.listener)) {
            var connection = new IncomingConnection(manager, visit.way, visit.listener.optionsForRequest(), request);
            visit.listener.adopt(connection, connection.peerParams());
        }
    }

    void onLookup(SidrReq request, Gid arrivedAt, Flow back) {
        if (isLateCopy(request, back)) {
            return;
        }
        Visit visit = visit(request, request.service(), PortSpace.UDP, arrivedAt, back);
        if (visit == null) {
            manager.mailer.reply(back, Lookup.answer(request, SidrRep.NO_LISTENER, 0, Bytes.NONE));
        } else if (hasRoom(visit.listener)) {
            var lookup = new Lookup(manager, visit.way, visit.listener.optionsForRequest(), request);
            visit.listener.adopt(lookup, lookup.peerParams());
        }
    }

    private boolean isLateCopy(CmMessage request, Flow back) {
        Directory.Ending ending = manager.directory.endingOf(request, back.destination());
        if (ending == null) {
            return false;
        }
        manager.context.counters().count(Counter.CM_DUPLICATES);
        CmMessage lastWord = ending.lastWord();
        if (lastWord != null) {
            manager.mailer.reply(back, lastWord);
        }
        return true;
    }

    private @Nullable Visit visit(CmMessage request, ServiceId service, PortSpace space, Gid arrivedAt, Flow back) {
        ListeningPort listener = service.space() == space ? listeners.get(service) : null;
        AddressHeader named = AddressHeader.parse(request.privateData());
        List<Gid> own = manager.host.gids().get();
        // Only this host can reach a rendezvous address, which is in no GID table.
        boolean fromThisHost = !own.contains(arrivedAt) || own.contains(back.destination());
        if (listener == null || named == null || !listener.serves(named.destination(), arrivedAt, fromThisHost)) {
            return null;
        }
        return new Visit(listener, new Way(service, named, false, back.source(), back.destination(), false));
    }

    /** A request that finds no room gets no answer, so that its sender tries again. */
    private boolean hasRoom(ListeningPort listener) {
        if (listener.isFull()) {
            manager.context.counters().count(Counter.DROP_CM_BACKLOG);
        }
        return !listener.isFull();
    }

    private void turnAway(Req request, Flow back, int reason, Bytes details) {
        manager.mailer.reply(
                back, new Rej(request.transactionId(), 0, request.localId(), Subject.REQ, reason, details, Bytes.NONE));
    }
}

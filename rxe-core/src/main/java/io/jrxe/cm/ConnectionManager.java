package io.jrxe.cm;

import io.jrxe.observe.Counter;
import io.jrxe.observe.Drop;
import io.jrxe.transport.EngineServices;
import io.jrxe.transport.path.PeerSockets;
import io.jrxe.transport.path.SlowPeer;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.Drep;
import io.jrxe.wire.cm.Dreq;
import io.jrxe.wire.cm.Mra;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.Rep;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.Rtu;
import io.jrxe.wire.cm.ServiceId;
import io.jrxe.wire.cm.SidrRep;
import io.jrxe.wire.cm.SidrReq;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The connection manager of one device: it starts exchanges, and hands each CM message to the right one. */
public final class ConnectionManager {
    /** The QP allows every remote operation, and the access flags of each MR restrict them. */
    private static final Set<Access> QP_ACCESS = Set.of(
            Access.REMOTE_WRITE,
            Access.REMOTE_READ,
            Access.REMOTE_ATOMIC,
            Access.FLUSH_GLOBAL,
            Access.FLUSH_PERSISTENT);

    private final EngineServices services;
    private final LocalDevice device;
    private final MadSender mads;
    private final CmIdTable<CmExchange> ids;
    private final ListenerTable listeners;
    private @Nullable PeerWatch peerWatch;

    public ConnectionManager(EngineServices services, LocalDevice device, Function<Gid, SlowPeer> newSlowPeer) {
        this.services = services;
        this.device = device;
        this.mads = new MadSender(services, newSlowPeer);
        this.ids = new CmIdTable<>(services);
        this.listeners = new ListenerTable(services, device, mads, ids);
    }

    /** From now on, ends the connections to processes of this host that have gone. */
    public void watchPeers(PeerSockets sockets) {
        peerWatch = new PeerWatch(services.timers(), sockets, device, ids);
    }

    /** The attributes that take a QP to INIT, which depend on nothing from the peer. */
    public static QpAttributes initialAttributes(PortSpace space) {
        QpAttributes init = new QpAttributes().state(QpState.INIT);
        return space == PortSpace.TCP ? init.access(QP_ACCESS) : init.qKey(SidrRep.UD_Q_KEY);
    }

    /** Notes that a port is bound, and so may soon have a listener. {@link #stopListening} undoes this too. */
    public void expectListener(ServiceId service) {
        expectListener(service, ReqsAwaitingListener.GRACE_NANOS);
    }

    /** As {@link #expectListener(ServiceId)}, with the time for which a request may wait. */
    public void expectListener(ServiceId service, long graceNanos) {
        listeners.expectListener(service, graceNanos);
    }

    public void listen(ServiceId service, CmListener listener) {
        listeners.listen(service, listener);
    }

    /** Removes every listener of a port. */
    public void stopListening(ServiceId service) {
        listeners.stopListening(service);
    }

    /** Removes one of the listeners of a port, which stays bound. */
    public void removeListener(ServiceId service, CmListener listener) {
        listeners.removeListener(service, listener);
    }

    /** The {@link Flow#owner} of the exchange or listener that {@link #onPacket} would give a packet to. */
    public int flowOwnerFor(Datagram datagram, Packet packet) {
        CmMessage message = CmMessage.parse(packet);
        Flow back = flowBack(datagram);
        if (message == null || back == null) {
            return Flow.NO_OWNER;
        }
        CmExchange exchange = ids.find(message, datagram.source());
        if (exchange != null) {
            return exchange.options().flowOwner();
        }
        return switch (message) {
            case Req request -> listeners.flowOwnerFor(request, request.service(), datagram.destination(), back);
            case SidrReq request -> listeners.flowOwnerFor(request, request.service(), datagram.destination(), back);
            default -> Flow.NO_OWNER;
        };
    }

    /**
     * Starts a connection, or in the UDP port space a SIDR exchange (Linux: rdma_connect).
     *
     * @param nobodyListens whether the port is known to have no listener, so that nothing need be sent
     */
    public CmExchange connect(
            CmAddressPair addresses,
            CmIdOptions options,
            ConnectionParams params,
            CmIdOwner owner,
            boolean nobodyListens) {
        CmExchange exchange = addresses.service().space() == PortSpace.TCP
                ? new ActiveConnection(services, device, mads, ids, addresses, options, params)
                : new SidrExchange(services, device, mads, ids, addresses, options, params);
        exchange.setOwner(owner, null);
        if (nobodyListens) {
            exchange.rejectAsNoListener();
        } else if (exchange instanceof SidrExchange sidr) {
            sidr.start();
        } else {
            ((ActiveConnection) exchange).start();
        }
        return exchange;
    }

    /** Queues a last REJ or DREQ for every exchange, because the device is closing. */
    public void shutDown() {
        ids.all().forEach(CmExchange::shutDown);
    }

    /** Whether DREQs wait for earlier ones to the same peer. They leave within a bounded time. */
    public boolean hasQueuedDreqs() {
        return mads.dreqs.hasQueued();
    }

    public void releaseQueuedDreqs() {
        mads.dreqs.releaseAll();
    }

    public MadCounters counters() {
        return mads.counters;
    }

    /** How many exchanges have not ended. */
    int liveExchanges() {
        return ids.all().size();
    }

    /** Handles a packet for QP 1 whose ICRC, P_Key and Q_Key have been checked (Linux: cm_recv_handler). */
    public void onPacket(Datagram datagram, Packet packet) {
        CmMessage message = CmMessage.parse(packet);
        Flow back = flowBack(datagram);
        if (message == null || back == null) {
            if (services.drops().count(Drop.CM_MALFORMED)) {
                services.drops().report(Drop.CM_MALFORMED, packet + ", from " + datagram.source());
            }
            return;
        }
        mads.counters.count(MadCounters.Group.RX_MSGS, message);
        long duplicates = services.counters().get(Counter.CM_DUPLICATES);
        CmExchange exchange = ids.find(message, datagram.source());
        boolean expected = (exchange != null && exchange.addresses().admits(datagram.source()))
                ? exchange.onMessage(message, datagram.source())
                : onUnmatched(message, datagram.destination(), back);
        if (services.counters().get(Counter.CM_DUPLICATES) > duplicates) {
            mads.counters.count(MadCounters.Group.RX_DUPLICATES, message);
        }
        if (message instanceof Drep) {
            mads.dreqs.onDrep(datagram.source());
        } else if (peerWatch != null && expected && (message instanceof Req || message instanceof Rep)) {
            peerWatch.onHandshake(datagram.source());
        }
        if (!expected && services.drops().count(Drop.CM_UNEXPECTED)) {
            services.drops().report(Drop.CM_UNEXPECTED, "a CM message from " + datagram.source(), message.kind());
        }
    }

    private boolean onUnmatched(CmMessage message, Gid arrivedAt, Flow back) {
        switch (message) {
            case Req request -> listeners.onReq(request, arrivedAt, back);
            case SidrReq request -> listeners.onSidrReq(request, arrivedAt, back);
            // The connection is gone, but our DREP may have been lost (Linux: cm_issue_drep).
            case Dreq dreq -> mads.reply(back, dreq.answer());
            case Rep reply -> {
                mads.reply(back, reply.rejectAsUnknown());
                return false;
            }
            case Rtu rtu -> {
                mads.reply(back, rtu.rejectAsUnknown());
                return false;
            }
            case Rej _, Mra _, Drep _, SidrRep _ -> {
                return false;
            }
        }
        return true;
    }

    /**
     * The flow for a response, or null if there is none. A rendezvous address is in no GID table, so a packet to one is
     * answered from the device's first GID of that IP version.
     */
    private @Nullable Flow flowBack(Datagram datagram) {
        Gid source = datagram.source();
        Gid arrivedAt = datagram.destination();
        List<Gid> gids = device.gids().get();
        if (source.isMulticast() || arrivedAt.isMulticast()) {
            return null;
        }
        if (gids.contains(arrivedAt)) {
            return new Flow(arrivedAt, source, 0);
        }
        return gids.stream()
                .filter(own -> own.isIpv4() == source.isIpv4())
                .findFirst()
                .map(own -> new Flow(own, source, 0))
                .orElse(null);
    }
}

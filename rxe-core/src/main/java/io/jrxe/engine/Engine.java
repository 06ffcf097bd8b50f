package io.jrxe.engine;

import io.jrxe.cm.ConnectionManager;
import io.jrxe.cm.LocalDevice;
import io.jrxe.memory.Pd;
import io.jrxe.memory.StorageSync;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.observe.Counters;
import io.jrxe.observe.Drop;
import io.jrxe.observe.Incident;
import io.jrxe.port.PortTable;
import io.jrxe.time.Timers;
import io.jrxe.transport.EngineServices;
import io.jrxe.transport.Qp;
import io.jrxe.transport.QpInit;
import io.jrxe.transport.TransportContext;
import io.jrxe.transport.path.Ah;
import io.jrxe.transport.path.PeerSockets;
import io.jrxe.transport.path.SlowPeer;
import io.jrxe.transport.recovery.RecoveryMode;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Header;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.cm.CmMessage;
import java.util.List;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The device without I/O: it checks each packet, and hands it to its QP or to the CM (rxe: rxe_rcv). */
public final class Engine {

    private static final int PARTITION_MASK = 0x7FFF;

    private final EngineServices services;
    private final ObjectPools pools;
    private final TransportContext transport;
    private final MulticastTable multicast = new MulticastTable();
    private final Packet packet = new Packet();
    private final Icrc icrc;
    private final DeviceDrops drops;
    private final ConnectionManager cm;
    private @Nullable IntPredicate isPortDown;
    private @Nullable Predicate<Datagram> diversion;

    public Engine(
            EngineOptions options,
            LocalDevice device,
            Timers timers,
            PortTable ports,
            StorageSync.Runner syncRunner,
            Consumer<Incident> incidents,
            PeerSockets peers) {
        RecoveryMode recovery = RecoveryMode.of(options.strict());
        long slowPeerNanos =
                recovery.waitsForSlowPeers() ? options.slowPeerLimit().toNanos() : 0;
        Function<Gid, SlowPeer> newSlowPeer = peer -> new SlowPeer(peers, peer, slowPeerNanos);
        this.services =
                new EngineServices(timers, ports, new Counters(), incidents, new SplittableRandom(options.seed()));
        this.pools = new ObjectPools(services.random());
        this.transport = TransportContext.of(
                services, pools.keys, recovery, options.receiveBufferBytes(), syncRunner, peers, newSlowPeer);
        this.cm = new ConnectionManager(services, device, newSlowPeer);
        this.icrc = new Icrc(options.acceptClearDontFragment());
        this.drops = new DeviceDrops(services.drops(), transport.paths(), timers);
    }

    public EngineServices services() {
        return services;
    }

    public RecoveryMode recovery() {
        return transport.recovery();
    }

    public ObjectPools pools() {
        return pools;
    }

    public MulticastTable multicast() {
        return multicast;
    }

    public ConnectionManager cm() {
        return cm;
    }

    /** Drops the packets for each {@link Flow#owner} while it passes this test. */
    public void dropPacketsFor(IntPredicate ownersWhosePortIsDown) {
        isPortDown = ownersWhosePortIsDown;
    }

    /** Offers every datagram to a receiver before any check. The engine handles only those that it declines. */
    public void divert(Predicate<Datagram> takes) {
        diversion = takes;
    }

    private boolean dropsIfPortIsDown(int owner) {
        boolean isDown = isPortDown != null && isPortDown.test(owner);
        if (isDown && services.drops().count(Drop.PORT_DOWN)) {
            services.drops().report(Drop.PORT_DOWN, packet.toString());
        }
        return isDown;
    }

    /** Fails one of an owner's QPs, or without a number all of them, with {@code QP_FATAL}. */
    public void failQps(int owner, OptionalInt number, Cause cause) {
        for (Qp qp : pools.qps.live()) {
            if (qp.owner() == owner && qp.number() == number.orElse(qp.number())) {
                qp.failFatally(cause);
            }
        }
    }

    public Qp createQp(QpInit init) {
        Qp qp = pools.qps.create(number -> new Qp(number, transport, init));
        qp.retain(init.pd());
        qp.retain(init.sendCq());
        qp.retain(init.receiveCq());
        if (init.caps().usesSrq()) {
            qp.retain(init.receives());
        }
        return qp;
    }

    public Ah createAh(Pd pd, Flow flow, int mtuBytes) {
        Ah ah = pools.ahs.add(new Ah(flow, services.ports().portFor(flow), mtuBytes));
        ah.retain(pd);
        return ah;
    }

    /**
     * Handles a datagram, which may hold anything. Returns whether it finished a one-sided request, which gives no
     * completion here.
     */
    public boolean receive(Datagram datagram) {
        if (diversion != null && diversion.test(datagram)) {
            return false;
        }
        Packet.Shape shape = packet.wrap(datagram.buffer(), datagram.start(), datagram.length());
        if (shape != Packet.Shape.VALID) {
            drops.onMalformed(shape, datagram);
            return false;
        }
        int ipId = datagram.hasIcrc() ? icrc.verify(datagram) : 0;
        if (ipId == Icrc.MISMATCH) {
            drops.onWrongIcrc(packet, datagram);
        } else if ((packet.pKey() & PARTITION_MASK) != PARTITION_MASK) {
            drops.drop(Drop.BAD_PKEY, packet, datagram, packet.pKey());
        } else if (packet.opcode() == Opcode.CNP) {
            deliverCnp(datagram);
        } else if (datagram.destination().isMulticast()) {
            deliverToGroup(datagram, ipId);
        } else if (packet.destinationQp() == Packet.CM_QP) {
            deliverToCm(datagram);
        } else {
            return deliver(datagram, ipId);
        }
        return false;
    }

    private boolean deliver(Datagram datagram, int ipId) {
        Qp qp = pools.qps.find(packet.destinationQp());
        if (qp == null) {
            boolean isLate = pools.qps.mayHaveAssigned(packet.destinationQp());
            drops.drop(isLate ? Drop.CLOSED_QP : Drop.UNKNOWN_QP, packet, datagram, packet.destinationQp());
            return false;
        }
        Opcode opcode = packet.opcode();
        return !dropsIfPortIsDown(qp.owner())
                && qp.onPacket(packet, datagram, ipId)
                && opcode.endsMessage()
                && opcode.kind() != Opcode.Kind.SEND
                && !opcode.has(Header.IMMDT);
    }

    private void deliverCnp(Datagram datagram) {
        Qp qp = pools.qps.find(packet.destinationQp());
        if (qp == null) {
            services.counters().count(Counter.RCVD_CNP);
        } else if (!dropsIfPortIsDown(qp.owner())) {
            qp.onCnp(datagram.source());
        }
    }

    /** rxe: rxe_rcv_mcast_pkt. */
    private void deliverToGroup(Datagram datagram, int ipId) {
        List<Qp> members = multicast.membersOf(datagram.destination());
        if (members.isEmpty() || packet.destinationQp() != Packet.MULTICAST_QP) {
            drops.drop(members.isEmpty() ? Drop.NO_GROUP_MEMBER : Drop.BAD_MULTICAST_QP, packet, datagram, 0);
            return;
        }
        for (int i = 0; i < members.size(); i++) {
            if (!dropsIfPortIsDown(members.get(i).owner())) {
                members.get(i).onPacket(packet, datagram, ipId);
            }
        }
    }

    private void deliverToCm(Datagram datagram) {
        if (packet.opcode() != Opcode.UD_SEND_ONLY) {
            drops.drop(Drop.CM_WRONG_TRANSPORT, packet, datagram, 0);
        } else if (packet.qKey() != CmMessage.Q_KEY) {
            drops.drop(Drop.CM_BAD_QKEY, packet, datagram, packet.qKey());
        } else if (isPortDown == null || !dropsIfPortIsDown(cm.flowOwnerFor(datagram, packet))) {
            services.counters().count(Counter.RCVD_PKTS);
            cm.onPacket(datagram, packet);
        }
    }
}

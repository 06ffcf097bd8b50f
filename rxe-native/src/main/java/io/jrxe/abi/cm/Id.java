package io.jrxe.abi.cm;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.Failure;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.Handles;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.abi.c.MustWait;
import io.jrxe.abi.c.Posix;
import io.jrxe.abi.c.Rdma;
import io.jrxe.abi.verbs.Qp;
import io.jrxe.abi.verbs.Queries;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * {@code struct rdma_cm_id}: its life, its addresses and where its events go. An ID made without a channel is
 * synchronous: it has one of its own, and each call waits there for its event.
 */
public final class Id {
    /** The path record lies behind the struct. */
    private static final Handles<Id> TABLE = new Handles<>("rdma_cm_id", Rdma.CmId.BYTES + Ibv.SaPathRec.BYTES);

    final CmId cmId;
    final long address;
    final AtomicInteger unacknowledged = new AtomicInteger();

    /** Changes under the routing lock. */
    volatile Channel channel;

    /** What {@code rdma_create_ep} was given for the queue pairs of a listener's requests. */
    volatile byte @Nullable [] requestQpTemplate;

    /** The listener of a request that the program has not seen yet. Guarded by the routing lock. */
    private @Nullable Id unclaimedAt;

    private volatile boolean synchronous;
    private volatile boolean disconnected;

    private Id(CmId cmId, Channel channel, long userContext) {
        this.cmId = cmId;
        this.channel = channel;
        address = TABLE.add(this);
        boolean connected = cmId.portSpace() == PortSpace.TCP;
        Rdma.CmId.CHANNEL.set(address, channel.address());
        Rdma.CmId.CONTEXT.set(address, userContext);
        Rdma.CmId.PS.set(address, connected ? C.RDMA_PS_TCP : C.RDMA_PS_UDP);
        Rdma.CmId.QP_TYPE.set(address, connected ? C.IBV_QPT_RC : C.IBV_QPT_UD);
        Manager.register(this);
    }

    public static Id create(long channelOrNull, long idOut, long userContext, int portSpace) {
        Memory.checked(idOut);
        Channel given = channelOrNull == 0 ? null : Channel.at(channelOrNull);
        CmId cmId = Manager.createId(
                switch (portSpace) {
                    case C.RDMA_PS_TCP -> PortSpace.TCP;
                    case C.RDMA_PS_UDP -> PortSpace.UDP;
                    default -> throw Failure.unsupported("port spaces other than RDMA_PS_TCP and RDMA_PS_UDP");
                });
        try {
            Id id = new Id(cmId, given == null ? Channel.create() : given, userContext);
            id.synchronous = given == null;
            Field.LONG.set(idOut, id.address);
            return id;
        } catch (Failure e) {
            cmId.close();
            throw e;
        }
    }

    public static Id at(long pointer) {
        return TABLE.get(pointer);
    }

    /** Makes the ID of a request that has reached this listener. */
    Id child(CmId request) {
        Id child = new Id(request, channel, 0);
        child.unclaimedAt = this;
        return child;
    }

    boolean isUnclaimedRequestOf(Id listener) {
        return unclaimedAt == listener;
    }

    void claim() {
        unclaimedAt = null;
    }

    void inheritFrom(Id listener) {
        Rdma.CmId.CONTEXT.set(address, Rdma.CmId.CONTEXT.get(listener.address));
        if (listener.synchronous) {
            migrate(0);
        }
    }

    boolean isSynchronous() {
        return synchronous;
    }

    boolean isDisconnected() {
        return disconnected;
    }

    void onDelivery(Event event) {
        disconnected |= event.type == C.RDMA_CM_EVENT_DISCONNECTED;
        show();
    }

    /** Copies what the API knows into the struct, which programs read directly. */
    void show() {
        InetSocketAddress local = cmId.localAddress();
        InetSocketAddress remote = cmId.remoteAddress();
        AddressVector route = cmId.route();
        if (local != null) {
            SocketAddresses.write(local, Rdma.CmId.SRC_STORAGE.in(address));
        }
        if (remote != null) {
            SocketAddresses.write(remote, Rdma.CmId.DST_STORAGE.in(address));
        }
        // An ID that is bound to the wildcard belongs to no device yet.
        if (route != null || (local != null && !local.getAddress().isAnyLocalAddress())) {
            showDevice(route);
        }
        Qp qp = Qp.find(Rdma.CmId.QP.get(address));
        if (qp != null) {
            qp.showState();
        }
    }

    private void showDevice(@Nullable AddressVector route) {
        if (Rdma.CmId.VERBS.get(address) == 0) {
            Rdma.CmId.VERBS.set(address, Manager.context().address());
            Rdma.CmId.PORT_NUM.set(address, Queries.PORT);
            Rdma.CmId.PD.set(address, Manager.defaultPd());
        }
        int sourceIndex = route == null ? 0 : route.sourceGidIndex().orElse(0);
        byte[] source = cmId.device().gids().get(sourceIndex).toBytes();
        Rdma.CmId.SGID.set(address, source);
        Rdma.CmId.PKEY.set(address, Queries.P_KEY);
        if (route != null) {
            long path = address + Rdma.CmId.BYTES;
            Rdma.CmId.DGID.set(address, route.destination().toBytes());
            Rdma.CmId.PATH_REC.set(address, path);
            Rdma.CmId.NUM_PATHS.set(address, 1);
            Ibv.SaPathRec.SGID.set(path, source);
            Ibv.SaPathRec.DGID.set(path, route.destination().toBytes());
            Ibv.SaPathRec.HOP_LIMIT.set(path, route.hopLimit());
            Ibv.SaPathRec.TRAFFIC_CLASS.set(path, route.trafficClass());
            Ibv.SaPathRec.REVERSIBLE.set(path, 1);
            Ibv.SaPathRec.NUMB_PATH.set(path, 1);
            Ibv.SaPathRec.PKEY.set(path, Queries.P_KEY);
            Ibv.SaPathRec.MTU.set(path, cmId.device().activeMtu(sourceIndex).code());
        }
    }

    /** Returns a port in network order, or 0 before there is one. */
    public int port(boolean local) {
        Field.Part storage = local ? Rdma.CmId.SRC_STORAGE : Rdma.CmId.DST_STORAGE;
        return Character.reverseBytes((char) Posix.SockaddrIn.SIN_PORT.get(storage.in(address)));
    }

    /** Reports something that librdmacm learns from the kernel, and the API returns at once. */
    void report(Event event) {
        synchronized (Manager.ROUTING) {
            channel.add(event);
        }
        awaitIfSynchronous();
    }

    /** Ends a synchronous call: has C wait for its event, which stays in {@code id->event} until the next. */
    public void awaitIfSynchronous() {
        if (synchronous) {
            hold(null);
            Event event = channel.take(false);
            hold(event);
            event.throwIfFailed();
        }
    }

    void hold(@Nullable Event event) {
        Event.release(Rdma.CmId.EVENT.get(address));
        Rdma.CmId.EVENT.set(address, event == null ? 0 : event.address());
    }

    /** Moves the ID and its waiting events to a channel, or with NULL makes it synchronous. */
    public void migrate(long channelOrNull) {
        if (channelOrNull == 0 && synchronous) {
            throw Failure.invalid("The ID is synchronous already.");
        }
        Channel next = channelOrNull == 0 ? Channel.create() : Channel.at(channelOrNull);
        Channel previous = channel;
        synchronized (Manager.ROUTING) {
            moveTo(next);
            for (Event event : previous.withdraw(this)) {
                event.id.moveTo(next);
                next.add(event);
            }
        }
        if (synchronous) {
            hold(null);
            previous.destroy();
        }
        synchronous = channelOrNull == 0;
    }

    private void moveTo(Channel next) {
        channel = next;
        Rdma.CmId.CHANNEL.set(address, next.address());
    }

    /** As with librdmacm, this does not finish until the program has acknowledged the ID's events. */
    public void destroy() {
        Set<Id> ending = new LinkedHashSet<>(List.of(this));
        synchronized (Manager.ROUTING) {
            channel.withdraw(this).forEach(event -> ending.add(event.id));
            ending.forEach(Manager::unregister);
        }
        for (Id id : ending) {
            id.cmId.close();
            if (id != this) {
                TABLE.remove(id.address);
            }
        }
        hold(null);
        MustWait.whileUnacknowledged(unacknowledged);
        if (synchronous) {
            channel.destroy();
        }
        TABLE.remove(address);
    }
}

package io.jrxe.abi.cm;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.HandleTable;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.abi.c.Posix;
import io.jrxe.abi.c.Rdma;
import io.jrxe.abi.c.WouldBlockException;
import io.jrxe.abi.verbs.DeviceQueries;
import io.jrxe.abi.verbs.IbvQp;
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
 * {@code struct rdma_cm_id}: its lifetime, addresses and event channel. An ID that is created without a channel is
 * synchronous. It gets a private channel, on which each call waits for its event.
 */
public final class RdmaCmId {
    /** The path record follows the struct in memory. */
    private static final HandleTable<RdmaCmId> TABLE =
            new HandleTable<>("rdma_cm_id", Rdma.CmId.BYTES + Ibv.SaPathRec.BYTES);

    /** Only a connection that has STARTED still has a DISCONNECTED event to come. */
    enum Connection {
        NONE,
        STARTED,
        ENDED
    }

    final CmId cmId;
    final long address;
    final AtomicInteger unacknowledgedEvents = new AtomicInteger();

    /** Changes under the routing lock. */
    volatile RdmaEventChannel channel;

    volatile Connection connection = Connection.NONE;

    /** The {@code ibv_qp_init_attr} that a listener got from {@code rdma_create_ep}, for the QPs of its requests. */
    volatile byte @Nullable [] requestQpTemplate;

    /** The listener, until this ID's CONNECT_REQUEST is delivered to the program. Guarded by the routing lock. */
    private @Nullable RdmaCmId pendingListener;

    private volatile boolean synchronous;

    private RdmaCmId(CmId cmId, RdmaEventChannel channel, long userContext) {
        this.cmId = cmId;
        this.channel = channel;
        address = TABLE.add(this);
        boolean connected = cmId.portSpace() == PortSpace.TCP;
        Rdma.CmId.CHANNEL.set(address, channel.address());
        Rdma.CmId.CONTEXT.set(address, userContext);
        Rdma.CmId.PS.set(address, connected ? C.RDMA_PS_TCP : C.RDMA_PS_UDP);
        Rdma.CmId.QP_TYPE.set(address, connected ? C.IBV_QPT_RC : C.IBV_QPT_UD);
        RdmaCmGlobals.register(this);
    }

    public static RdmaCmId create(long channelOrNull, long idOut, long userContext, int portSpace) {
        Memory.checked(idOut);
        RdmaEventChannel given = channelOrNull == 0 ? null : RdmaEventChannel.at(channelOrNull);
        CmId cmId = RdmaCmGlobals.createId(
                switch (portSpace) {
                    case C.RDMA_PS_TCP -> PortSpace.TCP;
                    case C.RDMA_PS_UDP -> PortSpace.UDP;
                    default -> throw ErrnoException.unsupported("port spaces other than RDMA_PS_TCP and RDMA_PS_UDP");
                });
        try {
            RdmaCmId id = new RdmaCmId(cmId, given == null ? RdmaEventChannel.create() : given, userContext);
            id.synchronous = given == null;
            Field.LONG.set(idOut, id.address);
            return id;
        } catch (ErrnoException e) {
            cmId.close();
            throw e;
        }
    }

    public static RdmaCmId at(long pointer) {
        return TABLE.get(pointer);
    }

    /** Makes the ID of a request that has reached this listener. */
    RdmaCmId createRequestId(CmId request) {
        RdmaCmId requestId = new RdmaCmId(request, channel, 0);
        requestId.pendingListener = this;
        requestId.connection = Connection.STARTED;
        return requestId;
    }

    boolean isPendingRequestOf(RdmaCmId listener) {
        return pendingListener == listener;
    }

    void markDelivered() {
        pendingListener = null;
    }

    void inheritFrom(RdmaCmId listener) {
        Rdma.CmId.CONTEXT.set(address, Rdma.CmId.CONTEXT.get(listener.address));
        if (listener.synchronous) {
            migrate(0);
        }
    }

    boolean isSynchronous() {
        return synchronous;
    }

    void onDelivery(RdmaCmEvent event) {
        switch (event.type) {
            case C.RDMA_CM_EVENT_DISCONNECTED,
                    C.RDMA_CM_EVENT_REJECTED,
                    C.RDMA_CM_EVENT_UNREACHABLE,
                    C.RDMA_CM_EVENT_CONNECT_ERROR -> connection = Connection.ENDED;
            default -> {}
        }
        updateStruct();
    }

    /** Copies the Java ID's state into the struct, which programs read directly. */
    void updateStruct() {
        InetSocketAddress local = cmId.localAddress();
        InetSocketAddress remote = cmId.remoteAddress();
        AddressVector route = cmId.route();
        if (local != null) {
            RdmaCmSockaddr.write(local, Rdma.CmId.SRC_STORAGE.in(address));
        }
        if (remote != null) {
            RdmaCmSockaddr.write(remote, Rdma.CmId.DST_STORAGE.in(address));
        }
        // An ID that is bound to the wildcard belongs to no device yet.
        if (route != null || (local != null && !local.getAddress().isAnyLocalAddress())) {
            updateDeviceMembers(route);
        }
        IbvQp qp = IbvQp.find(Rdma.CmId.QP.get(address));
        if (qp != null) {
            qp.updateState();
        }
    }

    private void updateDeviceMembers(@Nullable AddressVector route) {
        if (Rdma.CmId.VERBS.get(address) == 0) {
            Rdma.CmId.VERBS.set(address, RdmaCmGlobals.context().address());
            Rdma.CmId.PORT_NUM.set(address, DeviceQueries.PORT);
            Rdma.CmId.PD.set(address, RdmaCmGlobals.defaultPd());
        }
        int sourceIndex = route == null ? 0 : route.sourceGidIndex().orElse(0);
        byte[] source = cmId.device().gids().get(sourceIndex).toBytes();
        Rdma.CmId.SGID.set(address, source);
        Rdma.CmId.PKEY.set(address, DeviceQueries.P_KEY);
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
            Ibv.SaPathRec.PKEY.set(path, DeviceQueries.P_KEY);
            Ibv.SaPathRec.MTU.set(path, cmId.device().activeMtu(sourceIndex).code());
        }
    }

    /** Returns a port in network order, or 0 before there is one. */
    public int port(boolean local) {
        Field.Embedded storage = local ? Rdma.CmId.SRC_STORAGE : Rdma.CmId.DST_STORAGE;
        return Character.reverseBytes((char) Posix.SockaddrIn.SIN_PORT.get(storage.in(address)));
    }

    /** Queues an event for a call that is asynchronous in librdmacm, but synchronous in the Java API. */
    void report(RdmaCmEvent event) {
        synchronized (RdmaCmGlobals.ROUTING_LOCK) {
            channel.add(event);
        }
        awaitIfSynchronous();
    }

    /** On a synchronous ID, waits for the call's event. The event stays in {@code id->event} until the next call. */
    public void awaitIfSynchronous() {
        if (synchronous) {
            setCurrentEvent(null);
            RdmaCmEvent event = channel.take(false);
            setCurrentEvent(event);
            event.throwIfFailed();
        }
    }

    void setCurrentEvent(@Nullable RdmaCmEvent event) {
        RdmaCmEvent.release(Rdma.CmId.EVENT.get(address));
        Rdma.CmId.EVENT.set(address, event == null ? 0 : event.address());
    }

    /** Moves the ID and its waiting events to a channel, or with NULL makes it synchronous. */
    public void migrate(long channelOrNull) {
        if (channelOrNull == 0 && synchronous) {
            throw ErrnoException.invalid("The ID is synchronous already.");
        }
        RdmaEventChannel next = channelOrNull == 0 ? RdmaEventChannel.create() : RdmaEventChannel.at(channelOrNull);
        RdmaEventChannel previous = channel;
        synchronized (RdmaCmGlobals.ROUTING_LOCK) {
            moveTo(next);
            for (RdmaCmEvent event : previous.removeEvents(this)) {
                event.id.moveTo(next);
                next.add(event);
            }
        }
        if (synchronous) {
            setCurrentEvent(null);
            previous.destroy();
        }
        synchronous = channelOrNull == 0;
    }

    private void moveTo(RdmaEventChannel next) {
        channel = next;
        Rdma.CmId.CHANNEL.set(address, next.address());
    }

    /** As with librdmacm, this does not finish until the program has acknowledged the ID's events. */
    public void destroy() {
        Set<RdmaCmId> destroyed = new LinkedHashSet<>(List.of(this));
        synchronized (RdmaCmGlobals.ROUTING_LOCK) {
            channel.removeEvents(this).forEach(event -> destroyed.add(event.id));
            destroyed.forEach(RdmaCmGlobals::unregister);
        }
        for (RdmaCmId id : destroyed) {
            id.cmId.close();
            if (id != this) {
                TABLE.remove(id.address);
            }
        }
        setCurrentEvent(null);
        WouldBlockException.throwIfUnacknowledged(unacknowledgedEvents);
        if (synchronous) {
            channel.destroy();
        }
        TABLE.remove(address);
    }
}

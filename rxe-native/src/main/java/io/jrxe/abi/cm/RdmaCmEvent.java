package io.jrxe.abi.cm;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.CallTrace;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.HandleTable;
import io.jrxe.abi.c.Memory;
import io.jrxe.abi.c.Rdma;
import io.jrxe.abi.verbs.IbvAh;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.DatagramTarget;
import io.jrxe.verbs.cm.PortSpace;
import org.jspecify.annotations.Nullable;

/**
 * {@code struct rdma_cm_event}. The struct is allocated when the program takes the event. The private data follows it
 * in memory.
 */
public final class RdmaCmEvent {
    private static final int MAX_PRIVATE_DATA = 256;
    private static final HandleTable<RdmaCmEvent> TABLE =
            new HandleTable<>("rdma_cm_event", Rdma.CmEvent.BYTES + MAX_PRIVATE_DATA);

    final RdmaCmId id;
    final int type;
    private final int status;
    private @Nullable RdmaCmId listener;
    private @Nullable CmEvent cause;
    private @Nullable DatagramTarget target;
    private long joinContext;

    /** The ID whose destruction waits for this event's acknowledgement, if any does. */
    private @Nullable RdmaCmId ackOwner;

    private long address;

    RdmaCmEvent(RdmaCmId id, int type, int status) {
        this.id = id;
        this.type = type;
        this.status = status;
    }

    static RdmaCmEvent of(CmEvent cause, RdmaCmId id, @Nullable RdmaCmId listener) {
        RdmaCmEvent event = new RdmaCmEvent(id, typeOf(cause), statusOf(cause));
        event.listener = listener;
        event.cause = cause;
        event.target = cause.datagramTarget();
        return event;
    }

    static RdmaCmEvent joined(RdmaCmId id, DatagramTarget group, long joinContext) {
        RdmaCmEvent event = new RdmaCmEvent(id, C.RDMA_CM_EVENT_MULTICAST_JOIN, 0);
        event.target = group;
        event.joinContext = joinContext;
        return event;
    }

    public static RdmaCmEvent at(long pointer) {
        return TABLE.get(pointer);
    }

    long address() {
        return address;
    }

    private static int typeOf(CmEvent event) {
        return switch (event.type()) {
            case CONNECT_REQUEST -> C.RDMA_CM_EVENT_CONNECT_REQUEST;
            case CONNECT_RESPONSE -> C.RDMA_CM_EVENT_CONNECT_RESPONSE;
            case CONNECT_ERROR -> C.RDMA_CM_EVENT_CONNECT_ERROR;
            case UNREACHABLE -> C.RDMA_CM_EVENT_UNREACHABLE;
            case REJECTED -> C.RDMA_CM_EVENT_REJECTED;
            case ESTABLISHED -> C.RDMA_CM_EVENT_ESTABLISHED;
            case DISCONNECTED -> C.RDMA_CM_EVENT_DISCONNECTED;
            case TIMEWAIT_EXIT -> C.RDMA_CM_EVENT_TIMEWAIT_EXIT;
        };
    }

    /** A positive status is the peer's reject reason. A negative one is minus an errno. */
    private static int statusOf(CmEvent event) {
        if (event.timedOut()) {
            return -C.ETIMEDOUT;
        }
        return event.type() == CmEvent.Type.CONNECT_ERROR ? -C.EINVAL : event.rejectReason();
    }

    /** Throws the error that a synchronous call returns for this event, if there is one. */
    void throwIfFailed() {
        if (status != 0) {
            throw new ErrnoException(
                    status < 0 ? -status : C.ECONNREFUSED,
                    cause == null ? "The address was not resolved." : cause.explain());
        }
    }

    /** Records that the event has been taken from its channel. The caller holds the routing lock. */
    void markDelivered(boolean programAcknowledges) {
        id.markDelivered();
        if (programAcknowledges) {
            ackOwner = listener == null ? id : listener;
            ackOwner.unacknowledgedEvents.incrementAndGet();
        }
    }

    /** Allocates and fills in the struct, and updates the ID's struct. */
    void createStruct() {
        address = TABLE.add(this);
        Rdma.CmEvent.ID.set(address, id.address);
        Rdma.CmEvent.EVENT.set(address, type);
        Rdma.CmEvent.STATUS.set(address, status);
        long param = Rdma.CmEvent.PARAM.in(address);
        if (listener != null) {
            Rdma.CmEvent.LISTEN_ID.set(address, listener.address);
            id.inheritFrom(listener);
        }
        if (cause != null) {
            writeParams(cause.params(), param);
        } else {
            Rdma.UdParam.PRIVATE_DATA.set(param, joinContext);
        }
        if (target != null) {
            IbvAh.write(target.addressVector(), Rdma.UdParam.AH_ATTR.in(param));
            Rdma.UdParam.QP_NUM.set(param, target.qpNumber());
            Rdma.UdParam.QKEY.set(param, target.qKey());
        }
        id.onDelivery(this);
        if (CallTrace.ENABLED && cause != null) {
            CallTrace.line(cause.type() + ": " + cause.explain());
        }
    }

    private void writeParams(ConnectionParams params, long out) {
        byte[] data = params.privateData();
        if (data.length > 0) {
            long copy = address + Rdma.CmEvent.BYTES;
            Memory.write(copy, data);
            Rdma.ConnParam.PRIVATE_DATA.set(out, copy);
            Rdma.ConnParam.PRIVATE_DATA_LEN.set(out, data.length);
        }
        // Only a REQ and a REP carry the other parameters. They are recognised by their QP number.
        if (id.cmId.portSpace() == PortSpace.TCP && params.qpNumber() != 0) {
            Rdma.ConnParam.RESPONDER_RESOURCES.set(out, params.responderResources());
            Rdma.ConnParam.INITIATOR_DEPTH.set(out, params.initiatorDepth());
            Rdma.ConnParam.RETRY_COUNT.set(out, params.retryCount());
            Rdma.ConnParam.RNR_RETRY_COUNT.set(out, params.rnrRetryCount());
            Rdma.ConnParam.SRQ.set(out, params.usesSrq() ? 1 : 0);
            Rdma.ConnParam.QP_NUM.set(out, params.qpNumber());
        }
    }

    /** Acknowledges the event at this address, unless there is none or the program has done so. */
    static void release(long pointer) {
        RdmaCmEvent event = TABLE.find(pointer);
        if (event != null) {
            event.acknowledge();
        }
    }

    public void acknowledge() {
        TABLE.remove(address);
        if (ackOwner != null) {
            ackOwner.unacknowledgedEvents.decrementAndGet();
        }
    }
}

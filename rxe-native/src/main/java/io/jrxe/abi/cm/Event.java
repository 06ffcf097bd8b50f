package io.jrxe.abi.cm;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.Failure;
import io.jrxe.abi.c.Handles;
import io.jrxe.abi.c.Memory;
import io.jrxe.abi.c.Rdma;
import io.jrxe.abi.c.Trace;
import io.jrxe.abi.verbs.Ah;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.DatagramTarget;
import io.jrxe.verbs.cm.PortSpace;
import org.jspecify.annotations.Nullable;

/** {@code struct rdma_cm_event}. The struct is made when the program takes the event, and has its private data behind it. */
public final class Event {
    private static final int MAX_PRIVATE_DATA = 256;
    private static final Handles<Event> TABLE = new Handles<>("rdma_cm_event", Rdma.CmEvent.BYTES + MAX_PRIVATE_DATA);

    final Id id;
    final int type;
    private final int status;
    private @Nullable Id listener;
    private @Nullable CmEvent cause;
    private @Nullable DatagramTarget target;
    private long joinContext;

    /** The ID whose destruction waits for this event's acknowledgement, if any does. */
    private @Nullable Id creditor;

    private long address;

    Event(Id id, int type, int status) {
        this.id = id;
        this.type = type;
        this.status = status;
    }

    static Event of(CmEvent cause, Id id, @Nullable Id listener) {
        Event event = new Event(id, typeOf(cause), statusOf(cause));
        event.listener = listener;
        event.cause = cause;
        event.target = cause.datagramTarget();
        return event;
    }

    static Event joined(Id id, DatagramTarget group, long joinContext) {
        Event event = new Event(id, C.RDMA_CM_EVENT_MULTICAST_JOIN, 0);
        event.target = group;
        event.joinContext = joinContext;
        return event;
    }

    public static Event at(long pointer) {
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

    /** A status is a reason from the wire if it is positive, and otherwise minus an errno. */
    private static int statusOf(CmEvent event) {
        if (event.timedOut()) {
            return -C.ETIMEDOUT;
        }
        return event.type() == CmEvent.Type.CONNECT_ERROR ? -C.EINVAL : event.rejectReason();
    }

    /** Fails as a synchronous call does that gets this event. */
    void throwIfFailed() {
        if (status != 0) {
            throw new Failure(
                    status < 0 ? -status : C.ECONNREFUSED,
                    cause == null ? "The address was not resolved." : cause.explain());
        }
    }

    /** Notes, under the routing lock, that the event has left its channel. */
    void claim(boolean programAcknowledges) {
        id.claim();
        if (programAcknowledges) {
            creditor = listener == null ? id : listener;
            creditor.unacknowledged.incrementAndGet();
        }
    }

    /** Makes the struct, and brings the ID's up to date. */
    void publish() {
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
            Ah.write(target.addressVector(), Rdma.UdParam.AH_ATTR.in(param));
            Rdma.UdParam.QP_NUM.set(param, target.qpNumber());
            Rdma.UdParam.QKEY.set(param, target.qKey());
        }
        id.onDelivery(this);
        if (Trace.ENABLED && cause != null) {
            Trace.line(cause.type() + ": " + cause.explain());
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
        // Only a REQ and a REP carry the rest, and both name a queue pair.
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
        Event event = TABLE.find(pointer);
        if (event != null) {
            event.acknowledge();
        }
    }

    public void acknowledge() {
        TABLE.remove(address);
        if (creditor != null) {
            creditor.unacknowledged.decrementAndGet();
        }
    }
}

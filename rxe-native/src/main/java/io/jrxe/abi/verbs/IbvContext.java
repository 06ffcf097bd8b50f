package io.jrxe.abi.verbs;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.Call;
import io.jrxe.abi.c.CallTrace;
import io.jrxe.abi.c.FdEventQueue;
import io.jrxe.abi.c.HandleTable;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.VerbsException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** {@code struct ibv_context}: one open of the device, with the objects created through it and their async events. */
public final class IbvContext {
    private static final int MAX_UNREAD_EVENTS = 1024;
    private static final HandleTable<IbvContext> TABLE =
            new HandleTable<>("ibv_context", Ibv.VerbsContext.CONTEXT.offset(), Ibv.Context.BYTES);

    private record QueuedEvent(IbvObject source, AsyncEvent cause) {}

    private final Device device;
    private final long address;
    private final FdEventQueue<QueuedEvent> events = new FdEventQueue<>();
    private final Set<IbvObject> objects = new LinkedHashSet<>();

    private IbvContext(Device device) {
        this.device = device;
        address = TABLE.add(this);
        long extended = address - Ibv.VerbsContext.CONTEXT.offset();
        Ibv.VerbsContext.SZ.set(extended, Ibv.VerbsContext.BYTES);
        Call.Table.VERBS_CONTEXT.fill(extended);
        Call.Table.IBV_CONTEXT.fill(address);
        Ibv.Context.DEVICE.set(address, ProcessDevice.struct());
        // No command is sent through cmd_fd, but it must be valid because programs dup it.
        Ibv.Context.CMD_FD.set(address, events.descriptor());
        Ibv.Context.ASYNC_FD.set(address, events.descriptor());
        Ibv.Context.NUM_COMP_VECTORS.set(address, Runtime.getRuntime().availableProcessors());
        Ibv.Context.ABI_COMPAT.set(address, -1);
    }

    public static IbvContext open(Device device) {
        return new IbvContext(device);
    }

    public static IbvContext at(long pointer) {
        return TABLE.get(pointer);
    }

    public long address() {
        return address;
    }

    public boolean isOpen() {
        return TABLE.find(address) == this;
    }

    Device device() {
        return device;
    }

    synchronized void addObject(IbvObject object) {
        objects.add(object);
    }

    synchronized void removeObject(IbvObject object) {
        objects.remove(object);
    }

    private synchronized List<IbvObject> newestFirst() {
        return List.copyOf(objects).reversed();
    }

    /**
     * Destroys the objects that the program has left, as the kernel does. Newest first mostly respects their
     * dependencies. Objects that are still busy are retried in further passes.
     */
    public void close() {
        for (int before = Integer.MAX_VALUE; newestFirst().size() < before; ) {
            List<IbvObject> remaining = newestFirst();
            before = remaining.size();
            remaining.forEach(IbvContext::destroyUnlessBusy);
        }
        events.close();
        TABLE.remove(address);
    }

    private static void destroyUnlessBusy(IbvObject object) {
        try {
            if (object instanceof IbvQp qp) {
                qp.detachFromAllGroups();
            }
            object.close();
            object.context.stopEvents(object);
            object.unregister();
        } catch (VerbsException e) {
            if (e.reason() != VerbsException.Reason.BUSY) {
                throw e;
            }
        }
    }

    /** Queues an async event, unless another thread has begun to destroy its object in the meantime. */
    void report(IbvObject source, AsyncEvent cause) {
        synchronized (events) {
            if (source.eventsStopped) {
                return;
            }
            if (events.size() == MAX_UNREAD_EVENTS) {
                events.take();
            }
            events.add(new QueuedEvent(source, cause));
        }
    }

    /** Removes an object's queued events and refuses later ones, so that the program gets no stale pointer. */
    void stopEvents(IbvObject source) {
        synchronized (events) {
            source.eventsStopped = true;
            events.removeAll(event -> event.source.equals(source));
        }
    }

    public void takeEvent(long eventOut) {
        Memory.checked(eventOut);
        QueuedEvent event;
        synchronized (events) {
            event = events.take();
            event.source.unacknowledgedEvents.incrementAndGet();
        }
        Ibv.AsyncEvent.ELEMENT.set(eventOut, event.source.address);
        Ibv.AsyncEvent.EVENT_TYPE.set(eventOut, typeOf(event.cause));
        if (CallTrace.ENABLED) {
            CallTrace.line(event.cause.type() + ": " + event.cause.explain());
        }
    }

    public static void acknowledgeEvent(long event) {
        long element = Ibv.AsyncEvent.ELEMENT.get(event);
        IbvObject source = switch (Ibv.AsyncEvent.EVENT_TYPE.get(event)) {
            case C.IBV_EVENT_CQ_ERR -> IbvCq.at(element);
            case C.IBV_EVENT_SRQ_LIMIT_REACHED -> IbvSrq.at(element);
            default -> IbvQp.at(element);
        };
        source.unacknowledgedEvents.decrementAndGet();
    }

    private static int typeOf(AsyncEvent event) {
        return switch (event.type()) {
            case CQ_ERR -> C.IBV_EVENT_CQ_ERR;
            case QP_FATAL -> C.IBV_EVENT_QP_FATAL;
            case QP_REQ_ERR -> C.IBV_EVENT_QP_REQ_ERR;
            case QP_ACCESS_ERR -> C.IBV_EVENT_QP_ACCESS_ERR;
            case COMM_EST -> C.IBV_EVENT_COMM_EST;
            case SQ_DRAINED -> C.IBV_EVENT_SQ_DRAINED;
            case SRQ_LIMIT_REACHED -> C.IBV_EVENT_SRQ_LIMIT_REACHED;
            case QP_LAST_WQE_REACHED -> C.IBV_EVENT_QP_LAST_WQE_REACHED;
        };
    }
}

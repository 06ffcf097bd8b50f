package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.AddressVectors;
import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.abi.Shim;
import io.jrxe.daemon.abi.Uverbs;
import io.jrxe.daemon.client.Call;
import io.jrxe.daemon.client.EventQueue;
import io.jrxe.daemon.client.Limit;
import io.jrxe.daemon.client.OpenFile;
import io.jrxe.daemon.client.OpenFiles;
import io.jrxe.daemon.client.Quota;
import io.jrxe.observe.Cause;
import io.jrxe.verbs.AsyncEvent;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The {@code async_fd} of a context. */
final class AsyncEvents implements OpenFile {
    /** An event of the port or the device has no source. */
    private record Event(int type, @Nullable UserObject source, Cause cause) {}

    private final Quota quota;
    private final Runnable onClosed;
    private @Nullable EventQueue<Event> queue;

    AsyncEvents(Quota quota, Runnable onClosed) {
        this.quota = quota;
        this.onClosed = onClosed;
    }

    void open(OpenFiles files, Call call) {
        queue = new EventQueue<>(files, this, Shim.Kind.ASYNC_EVENTS, quota, call);
    }

    boolean isOpen() {
        return queue != null;
    }

    void raise(AsyncEvent.Type type, UserObject source, Cause cause) {
        int code = switch (type) {
            case CQ_ERR -> Ibv.IBV_EVENT_CQ_ERR;
            case QP_FATAL -> Ibv.IBV_EVENT_QP_FATAL;
            case QP_REQ_ERR -> Ibv.IBV_EVENT_QP_REQ_ERR;
            case QP_ACCESS_ERR -> Ibv.IBV_EVENT_QP_ACCESS_ERR;
            case COMM_EST -> Ibv.IBV_EVENT_COMM_EST;
            case SQ_DRAINED -> Ibv.IBV_EVENT_SQ_DRAINED;
            case SRQ_LIMIT_REACHED -> Ibv.IBV_EVENT_SRQ_LIMIT_REACHED;
            case QP_LAST_WQE_REACHED -> Ibv.IBV_EVENT_QP_LAST_WQE_REACHED;
        };
        if (add(new Event(code, source, Cause.of("%s on %s.", type, source).then(cause)))) {
            source.asyncEventsUnread++;
        }
    }

    /** For an event of the port or the device. */
    void raise(int type, Cause cause) {
        add(new Event(type, null, cause));
    }

    private boolean add(Event event) {
        if (queue == null || !quota.hasRoom(Limit.UNREAD_EVENTS)) {
            return false;
        }
        queue.add(event);
        return true;
    }

    void withdraw(UserObject source, Call call) {
        if (queue != null && source.asyncEventsUnread > 0) {
            queue.withdraw(event -> source.equals(event.source), call);
        }
    }

    @Override
    public int read(Call call) {
        call.name("ibv_get_async_event");
        Event event = Objects.requireNonNull(queue).peek();
        ByteBuffer out = Field.struct(Uverbs.AsyncEvent.BYTES);
        Uverbs.AsyncEvent.ELEMENT.put(out, event.source == null ? AddressVectors.PORT : event.source.userHandle);
        Uverbs.AsyncEvent.EVENT_TYPE.put(out, event.type);
        int length = call.copyOut(out);
        queue.removeOldest(call);
        if (event.source != null) {
            event.source.asyncEventsUnread--;
            event.source.asyncEventsRead++;
        }
        call.outcome(event.cause);
        return length;
    }

    @Override
    public void release() {
        Objects.requireNonNull(queue).close();
        queue = null;
        onClosed.run();
    }
}

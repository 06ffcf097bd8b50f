package io.jrxe.transport.requester;

import io.jrxe.memory.MemoryFault;
import io.jrxe.memory.QpMemory;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.port.Port;
import io.jrxe.transport.context.CqeWriter;
import io.jrxe.transport.context.QpContext;
import io.jrxe.transport.context.QpDiagnostics;
import io.jrxe.transport.context.Stall;
import io.jrxe.transport.path.Ah;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.SendRequest;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.Psn;
import org.jspecify.annotations.Nullable;

/**
 * What the requesters of all transports do alike: queue send WQEs, execute the local ones, and complete them in order.
 */
public abstract class Requester {
    /** What a requester needs its QP to do. */
    public interface Listener {
        /** There are packets to send, so {@link #transmit} must be called. */
        void onSendDue();

        /** A WQE has completed in error. The QP stops and flushes the requester before this returns. */
        void onSendError(Cause cause);

        /** Every WQE that was started has completed. */
        void onNothingOutstanding();
    }

    final QpContext context;
    final QpMemory memory;
    final QpDiagnostics diagnostics;
    final Listener listener;
    final SendQueue queue;
    private final CqeWriter completions;
    private final RequestPacketWriter packets;

    Requester(
            QpContext context,
            QpMemory memory,
            CqeWriter completions,
            QpDiagnostics diagnostics,
            Listener listener,
            int packetsPerReadRequest) {
        this.context = context;
        this.memory = memory;
        this.completions = completions;
        this.diagnostics = diagnostics;
        this.listener = listener;
        this.queue = new SendQueue(
                context.caps().sendDepth(), context.attributes().sendPsn(), context.mtuBytes(), packetsPerReadRequest);
        this.packets = new RequestPacketWriter(context, memory);
    }

    /** Writes a bounded number of packets, and returns whether more could follow at once. */
    public abstract boolean transmit(PacketSink sink);

    /** Cancels the timers, and releases the QP's part of the peer's window. */
    public void stop() {}

    /** What keeps the oldest request from completing, or null if nothing but the port does. */
    public @Nullable Stall stall() {
        return queue.isEmpty() || context.state() == QpState.RTS
                ? null
                : stall(
                        Stall.Reason.NOT_IN_RTS,
                        Cause.of("Not in RTS: in %s the QP starts none of its requests.", context.state()));
    }

    final Stall stall(Stall.Reason reason, Cause cause) {
        return new Stall(reason, Psn.of(queue.acknowledged()), cause);
    }

    public final int queuedRequests() {
        return queue.size();
    }

    public final boolean hasRoomFor(int requests) {
        return queue.hasRoomFor(requests);
    }

    /** Queues a checked request, and returns how many bytes it will move. The queue must have room. */
    public final long post(SendRequest request, @Nullable Ah ah) {
        long bytes = queue.append(request, ah).length;
        listener.onSendDue();
        return bytes;
    }

    /** Queues a request that cannot be carried out. It fails once every earlier one has finished. */
    public final void postInvalid(long id, CompletionStatus status, Cause cause) {
        queue.append(new SendRequest().id(id), null).fail(status, cause);
        completeFinished();
    }

    /** The port of the next WQE's address handle, or null if the next WQE is not a UD send. */
    public final @Nullable Port nextDatagramPort() {
        SendWqe wqe = queue.current();
        return wqe == null || wqe.ah == null ? null : wqe.ah.port();
    }

    /** Likewise, its destination. */
    public final @Nullable Gid nextDatagramDestination() {
        SendWqe wqe = queue.current();
        return wqe == null || wqe.ah == null ? null : wqe.ah.flow().destination();
    }

    public final int nextPsn() {
        return Psn.of(queue.next());
    }

    /** How many packets have been sent and not acknowledged. */
    public final long packetsInFlight() {
        return queue.next() - queue.acknowledged();
    }

    /** Whether the ordering rules let the current WQE go ahead (rxe: req_next_wqe, rxe_wqe_is_fenced). */
    final boolean mayStart(SendWqe wqe) {
        if (wqe.failure != null) {
            return false;
        }
        if (queue.isCurrentStarted()) {
            return true;
        }
        return context.state() == QpState.RTS
                && !(wqe.fenced && queue.rdAtomicsInFlight() > 0)
                && (wqe.operation != Operation.LOCAL_INVALIDATE || queue.isCurrentOldest());
    }

    /** Executes a bind or a local invalidation (rxe: rxe_do_local_ops). */
    final void executeLocally(SendWqe wqe) {
        CompletionStatus onFault = CompletionStatus.MW_BIND_ERR;
        try {
            if (wqe.operation == Operation.BIND_WINDOW) {
                memory.bind(wqe.key, wqe.access, wqe.sgList);
            } else {
                memory.checkNotBoundElsewhere(wqe.key);
                onFault = CompletionStatus.LOC_QP_OP_ERR;
                memory.invalidateLocally(wqe.key);
            }
            queue.advanceTo(queue.next());
        } catch (MemoryFault fault) {
            wqe.fail(onFault, fault.why());
        }
        completeFinished();
    }

    /** Writes one packet, or marks the WQE as failed and returns false. */
    final boolean send(PacketSink sink, SendWqe wqe, long position, long end, boolean ackRequested) {
        try {
            diagnostics.onSent(packets.write(sink, wqe, position, end, ackRequested));
            return true;
        } catch (MemoryFault fault) {
            wqe.fail(CompletionStatus.LOC_PROT_ERR, fault.why());
            completeFinished();
            return false;
        }
    }

    /** Completes WQEs in order, up to the first that is unfinished or has failed (rxe: do_complete in rxe_comp.c). */
    public final void completeFinished() {
        while (queue.isOldestFinished()) {
            SendWqe wqe = queue.removeOldest();
            if (wqe.operation == Operation.SEND) {
                diagnostics.count(Counter.RDMA_SENDS);
            }
            completions.sent(wqe.id, wqe.operation, wqe.length, wqe.signaled);
        }
        Cause failure = queue.isEmpty() ? null : queue.oldest().failure;
        if (failure != null) {
            failOldest(queue.oldest().failureStatus, failure);
        } else if (!queue.hasStartedRequests()) {
            listener.onNothingOutstanding();
        }
    }

    /** A WQE that fails gets a completion even if it is unsignalled (IBA 10.7.3.1). */
    final void failOldest(CompletionStatus status, Cause cause) {
        SendWqe wqe = queue.removeOldest();
        completions.failSend(wqe.id, wqe.operation, status, cause);
        listener.onSendError(
                Cause.of("A %s failed with %s.", wqe.operation, status).then(cause));
    }

    /** Completes every WQE with WR_FLUSH_ERR (rxe: flush_send_queue). */
    public final void flush(Cause cause) {
        while (!queue.isEmpty()) {
            SendWqe wqe = queue.removeOldest();
            completions.failSend(wqe.id, wqe.operation, CompletionStatus.WR_FLUSH_ERR, cause);
        }
        queue.skipToEnd();
    }
}

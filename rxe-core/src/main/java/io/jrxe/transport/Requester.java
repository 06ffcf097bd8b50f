package io.jrxe.transport;

import io.jrxe.memory.MemoryFault;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpState;
import io.jrxe.wire.PacketSink;

/** Turns a QP's send requests into packets, and finished ones into completions. */
abstract sealed class Requester permits RcRequester, UnreliableRequester {
    final Qp qp;
    final SendQueue queue;

    Requester(Qp qp) {
        this.qp = qp;
        this.queue = new SendQueue(qp.spec().sendDepth());
    }

    /** Called on reaching RTS. */
    abstract void start(int psn);

    /** Writes a bounded number of packets, and returns whether more could follow at once. */
    abstract boolean transmit(PacketSink sink);

    /** Lets go of timers and shared state. */
    void stop() {}

    /** Whether the current request may be worked on, as far as its order among the others goes. */
    final boolean mayStart(SendWqe wqe) {
        if (wqe.failure != null) {
            return false;
        }
        if (queue.isCurrentStarted()) {
            return true;
        }
        return qp.state() == QpState.RTS
                && !(wqe.fenced && queue.rdAtomicsInFlight() > 0)
                && (wqe.operation != Operation.LOCAL_INVALIDATE || queue.isCurrentOldest());
    }

    final void executeLocally(SendWqe wqe) {
        try {
            if (wqe.operation == Operation.BIND_WINDOW) {
                qp.keys().bind(qp.pd(), qp.number(), wqe.key, wqe.rights, wqe.sgList);
            } else {
                qp.keys().invalidateLocally(qp.pd(), wqe.key);
            }
            queue.advanceTo(queue.next());
        } catch (MemoryFault fault) {
            wqe.failure = fault.why();
        }
        completeFinished();
    }

    /** Writes one packet, or marks the request as failed and returns false. */
    final boolean send(PacketSink sink, SendWqe wqe, long position, long end, boolean ackRequested) {
        try {
            RequestPacketWriter.write(qp, sink, wqe, position, end, ackRequested);
            return true;
        } catch (MemoryFault fault) {
            wqe.failure = fault.why();
            completeFinished();
            return false;
        }
    }

    /** Completes requests from the oldest on, as far as they have succeeded or failed. */
    final void completeFinished() {
        while (queue.isOldestFinished()) {
            SendWqe wqe = queue.removeOldest();
            if (wqe.operation == Operation.SEND) {
                qp.diagnostics.count(Counter.RDMA_SENDS);
            }
            if (wqe.signaled || qp.spec().signalAll()) {
                qp.completions.sent(wqe);
            }
        }
        Cause failure = queue.isEmpty() ? null : queue.oldest().failure;
        if (failure != null) {
            failOldest(queue.oldest().failureStatus(), failure);
        } else if (!queue.hasStartedRequests()) {
            qp.onNothingOutstanding();
        }
    }

    final void failOldest(CompletionStatus status, Cause cause) {
        SendWqe wqe = queue.removeOldest();
        qp.completions.failSend(wqe.id, wqe.operation, status, cause);
        qp.failSending(Cause.of("A %s failed with %s.", wqe.operation, status).then(cause));
    }

    final void flush(Cause cause) {
        while (!queue.isEmpty()) {
            SendWqe wqe = queue.removeOldest();
            qp.completions.failSend(wqe.id, wqe.operation, CompletionStatus.WR_FLUSH_ERR, cause);
        }
        queue.skipToEnd();
    }
}

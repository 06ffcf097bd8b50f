package io.jrxe.transport;

import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.queue.Cq;
import io.jrxe.queue.Cqe;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.wire.Packet;
import org.jspecify.annotations.Nullable;

/** Puts a QP's completions on its CQs, and remembers if one was lost. */
final class CqeWriter {
    private final Qp qp;
    private final Cq sendCq;
    private final Cq receiveCq;
    private final Cqe completion = new Cqe();
    private @Nullable Cause overflow;

    CqeWriter(Qp qp, Cq sendCq, Cq receiveCq) {
        this.qp = qp;
        this.sendCq = sendCq;
        this.receiveCq = receiveCq;
    }

    void sent(SendWqe wqe) {
        offer(sendCq, completion.of(qp.number(), wqe.id, wqe.operation, wqe.length));
    }

    void received(long id, Operation operation, long bytes, Packet last) {
        offer(
                receiveCq,
                completion
                        .of(qp.number(), id, operation, bytes)
                        .withLastPacket(last, qp.attributes().destinationQp()));
    }

    void failSend(long id, Operation operation, CompletionStatus status, Cause cause) {
        offer(sendCq, completion.of(qp.number(), id, operation, 0).failed(status, cause));
    }

    void failReceive(long id, CompletionStatus status, Cause cause) {
        offer(receiveCq, completion.of(qp.number(), id, Operation.RECEIVE, 0).failed(status, cause));
    }

    /** Why a completion was lost, or null if none has been. */
    @Nullable
    Cause overflow() {
        return overflow;
    }

    void reset() {
        overflow = null;
    }

    private void offer(Cq cq, Cqe done) {
        if (!cq.offer(done)) {
            qp.diagnostics.count(Counter.CQ_OVERFLOWS);
            overflow = cq.overflow();
        }
    }
}

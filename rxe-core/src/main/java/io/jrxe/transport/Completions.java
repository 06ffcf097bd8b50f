package io.jrxe.transport;

import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.queue.Completion;
import io.jrxe.queue.CompletionRing;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.wire.Packet;
import org.jspecify.annotations.Nullable;

/** Puts a QP's completions on its CQs, and remembers if one was lost. */
final class Completions {
    private final Qp qp;
    private final CompletionRing sendCq;
    private final CompletionRing receiveCq;
    private final Completion completion = new Completion();
    private @Nullable Cause overflow;

    Completions(Qp qp, CompletionRing sendCq, CompletionRing receiveCq) {
        this.qp = qp;
        this.sendCq = sendCq;
        this.receiveCq = receiveCq;
    }

    void sent(SendWqe wqe) {
        offer(sendCq, completion.of(qp.index(), wqe.id, wqe.operation, wqe.length));
    }

    void received(long id, Operation operation, long bytes, Packet last) {
        offer(
                receiveCq,
                completion
                        .of(qp.index(), id, operation, bytes)
                        .endedBy(last, qp.attributes().destinationQp()));
    }

    void failSend(long id, Operation operation, CompletionStatus status, Cause cause) {
        offer(sendCq, completion.of(qp.index(), id, operation, 0).failed(status, cause));
    }

    void failReceive(long id, CompletionStatus status, Cause cause) {
        offer(receiveCq, completion.of(qp.index(), id, Operation.RECEIVE, 0).failed(status, cause));
    }

    /** Why a completion was lost, or null if none has been. */
    @Nullable
    Cause overflow() {
        return overflow;
    }

    void reset() {
        overflow = null;
    }

    private void offer(CompletionRing cq, Completion done) {
        if (!cq.offer(done)) {
            qp.journal.count(Counter.CQ_OVERFLOWS);
            overflow = cq.overflow();
        }
    }
}

package io.jrxe.workload;

import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.WorkCompletion;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A queue pair, with the models of its two queues. */
final class QpModel {
    final SimulatedHost host;
    final QueuePair qp;
    final QpType type;
    final SendQueueModel sendQueue;
    final ReceiveQueueModel receiveQueue;
    final ExpectedMessages expectedMessages;

    private final Harness harness;
    private @Nullable QpModel peer;
    private @Nullable TargetMemory target;
    private boolean movedToError;

    QpModel(TrafficPhase traffic, SimulatedHost host, QueuePair qp) {
        this.harness = traffic.harness;
        this.host = host;
        this.qp = qp;
        type = qp.spec().type();
        sendQueue = new SendQueueModel(traffic, this);
        expectedMessages = new ExpectedMessages(harness, this, type);
        receiveQueue = usesSrq()
                ? host.srqModel(traffic)
                : new ReceiveQueueModel(
                        traffic, host.memory, qp::postReceive, qp.spec().receiveDepth(), /* shared= */ false);
        host.register(this);
        traffic.add(this);
    }

    boolean usesSrq() {
        return qp.spec().srq() != null;
    }

    void pairWith(QpModel other, int targetBytes) {
        peer = other;
        target = new TargetMemory(harness, other.host.pd, targetBytes, sendQueue.requests);
    }

    QpModel peer() {
        return Objects.requireNonNull(peer);
    }

    /** The peer's memory that this end's requests act on. */
    TargetMemory target() {
        return Objects.requireNonNull(target);
    }

    void onCompletion(WorkCompletion completion) {
        if (ReceiveQueueModel.owns(completion.id())) {
            expectedMessages.onCompletion(completion, receiveQueue.complete(completion.id(), this));
        } else {
            sendQueue.onCompletion(completion);
        }
    }

    void moveToError() {
        movedToError = true;
        qp.modify(new QpAttributes().state(QpState.ERR));
    }

    /** Whether something other than a failure of its own requests may have put the queue pair in ERR. */
    boolean mayHaveExternalError() {
        return movedToError || (peer != null && peer.sendQueue.hasPostedInvalidRequest());
    }

    void checkState() {
        QpState state = qp.state();
        boolean mustHaveFailed = sendQueue.hasFailed() || movedToError;
        boolean allowed = mustHaveFailed
                ? state == QpState.ERR
                : state == QpState.RTS || (state == QpState.ERR && mayHaveExternalError());
        Check.that(allowed, "%s ended in %s.", this, state);
    }

    /** Call this after the queue pair has been flushed. */
    void checkOutcome() {
        sendQueue.finishUnsignaled();
        sendQueue.checkAllFinished();
        receiveQueue.checkAllFlushed(this);
        if (type == QpType.RC) {
            target().checkFinalInOrder();
            return;
        }
        expectedMessages.checkUnreliableDelivery();
        if (type == QpType.UC && harness.faults.faultedPackets() > 0) {
            target().checkFinalInAnyOrder();
        } else if (type == QpType.UC && !sendQueue.requests.isEmpty()) {
            target().checkExecutedThrough(sendQueue.requests.getLast());
            target().checkFinalInOrder();
        }
    }

    @Override
    public String toString() {
        return "%s QP 0x%06x on %s".formatted(type, qp.number(), host.device.name());
    }
}

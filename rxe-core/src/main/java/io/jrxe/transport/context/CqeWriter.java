package io.jrxe.transport.context;

import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.observe.Counters;
import io.jrxe.queue.Cq;
import io.jrxe.queue.Cqe;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.wire.Packet;
import org.jspecify.annotations.Nullable;

/** Writes a QP's completions to its two CQs, and remembers if one overflowed. */
public final class CqeWriter {
    private final QpContext context;
    private final Counters counters;
    private final Cq sendCq;
    private final Cq receiveCq;
    private final Runnable onSendRetired;
    private final Cqe cqe = new Cqe();
    private @Nullable Cause overflow;

    public CqeWriter(QpContext context, Counters counters, Cq sendCq, Cq receiveCq, Runnable onSendRetired) {
        this.onSendRetired = onSendRetired;
        this.context = context;
        this.counters = counters;
        this.sendCq = sendCq;
        this.receiveCq = receiveCq;
    }

    public void sent(long id, Operation operation, long bytes, boolean signaled) {
        onSendRetired.run();
        if (signaled || context.caps().signalAll()) {
            offer(sendCq, cqe.of(context.number(), id, operation, bytes));
        }
    }

    public void received(long id, Operation operation, long bytes, Packet last) {
        offer(
                receiveCq,
                cqe.of(context.number(), id, operation, bytes)
                        .withLastPacket(last, context.attributes().destinationQp()));
    }

    public void receivedDatagram(long id, long bytes, Packet packet, boolean isIpv4) {
        offer(
                receiveCq,
                cqe.of(context.number(), id, Operation.RECEIVE, bytes)
                        .withLastPacket(packet, 0)
                        .withIpVersion(isIpv4));
    }

    public void failSend(long id, Operation operation, CompletionStatus status, Cause cause) {
        onSendRetired.run();
        offer(sendCq, cqe.of(context.number(), id, operation, 0).failed(status, cause));
    }

    public void failReceive(long id, CompletionStatus status, Cause cause) {
        offer(receiveCq, cqe.of(context.number(), id, Operation.RECEIVE, 0).failed(status, cause));
    }

    /** Why a completion was lost, or null if none has been. */
    public @Nullable Cause overflow() {
        return overflow;
    }

    public void reset() {
        overflow = null;
    }

    private void offer(Cq cq, Cqe completion) {
        if (!cq.offer(completion)) {
            counters.count(Counter.CQ_OVERFLOWS);
            overflow = cq.overflow();
        }
    }
}

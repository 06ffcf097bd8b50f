package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.internal.ReceiveBuffer;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The receive side of an endpoint. Each buffer is posted again as soon as its message has been taken. */
final class EndpointReceiver {
    private final Device device;
    private final QueuePair qp;
    private final CompletionQueue cq;
    private final List<ReceiveBuffer> buffers;
    private final EndpointState state;
    private final EndpointSender sender;
    private volatile boolean atEnd;

    EndpointReceiver(
            Device device, QueuePair qp, List<ReceiveBuffer> buffers, EndpointState state, EndpointSender sender) {
        this.device = device;
        this.qp = qp;
        this.cq = qp.spec().receiveCq();
        this.buffers = buffers;
        this.state = state;
        this.sender = sender;
        for (int index = 0; index < buffers.size(); index++) {
            post(index);
        }
    }

    /** Returns null if no message comes in time, or at the end. Without a timeout, it polls as a busy loop does. */
    @Nullable
    Message poll(@Nullable Duration timeout) {
        try {
            var deadline = new Deadline(device, timeout == null ? Duration.ZERO : timeout);
            if (!state.awaitEstablished(deadline) || state.isClosed()) {
                return null;
            }
            CompletionBatch batch = cq.newBatch(1);
            int count = timeout == null ? cq.poll(batch) : cq.poll(batch, deadline.remaining());
            return count == 0 ? null : messageOf(batch.get(0));
        } catch (IllegalStateException e) {
            if (state.isClosed()) {
                return null;
            }
            throw e;
        }
    }

    boolean hasReachedEnd() {
        return atEnd || state.isClosed();
    }

    boolean isAtEnd() {
        return hasReachedEnd() || (state.hasEnded() && !state.isEstablished());
    }

    /** After the first flushed receive the CQ has only more of them, so no callback is needed. */
    void onMessages(@Nullable Runnable callback) {
        cq.onReady(atEnd ? null : callback);
    }

    /** Discards the received messages and reposts their buffers, so that a sending peer can continue. */
    void discard() {
        CompletionBatch batch = cq.newBatch(buffers.size());
        cq.poll(batch);
        for (WorkCompletion completion : batch) {
            if (completion.succeeded()) {
                messageOf(completion);
            }
        }
    }

    private @Nullable Message messageOf(WorkCompletion completion) {
        int index = (int) completion.id();
        if (!completion.succeeded()) {
            atEnd = true;
            onMessages(null);
            // This receive is flushed at once, so the next call sees the end without waiting.
            post(index);
            throwUnlessDisconnected(completion);
            return null;
        }
        boolean isWrite = completion.operation() == Operation.RECEIVE_WRITE_IMMEDIATE;
        byte[] bytes = isWrite ? new byte[0] : buffers.get(index).take((int) completion.length());
        post(index);
        OptionalInt immediate =
                completion.hasImmediate() ? OptionalInt.of(completion.immediate()) : OptionalInt.empty();
        return new Message(bytes, immediate, isWrite, completion.length());
    }

    private void throwUnlessDisconnected(WorkCompletion completion) {
        sender.pollCompletions();
        sender.throwIfBroken();
        if (completion.status() != CompletionStatus.WR_FLUSH_ERR || !state.hasEnded()) {
            String remedy = completion.status() == CompletionStatus.LOC_LEN_ERR
                    ? " Raise EndpointOptions.maxMessageBytes on this side."
                    : "";
            throw new VerbsException(VerbsException.Reason.IO, completion.explain() + remedy);
        }
    }

    private void post(int index) {
        qp.postReceive(buffers.get(index).newRequest().id(index));
    }
}

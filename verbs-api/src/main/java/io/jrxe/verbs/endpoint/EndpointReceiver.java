package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WorkCompletion;
import java.lang.foreign.ValueLayout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The receive side of an endpoint. Each buffer is posted again as soon as its message has been copied out. */
final class EndpointReceiver {
    private final QueuePair qp;
    private final CompletionQueue cq;
    private final List<MemoryRegion> buffers;
    private final EndpointState state;
    private final EndpointSender sender;

    EndpointReceiver(QueuePair qp, List<MemoryRegion> buffers, EndpointState state, EndpointSender sender) {
        this.qp = qp;
        this.cq = qp.spec().receiveCq();
        this.buffers = buffers;
        this.state = state;
        this.sender = sender;
        for (int index = 0; index < buffers.size(); index++) {
            post(index);
        }
    }

    byte @Nullable [] take(Deadline deadline) {
        try {
            CompletionBatch batch = cq.newBatch(1);
            if (!state.awaitEstablished(deadline) || cq.poll(batch, deadline.remaining()) == 0) {
                throw deadline.timedOut(
                        "No message came from " + state.peer(),
                        state.isEstablished() ? "" : "The connection is not up yet.");
            }
            return messageOf(batch.get(0));
        } catch (IllegalStateException e) {
            if (state.isClosed()) {
                return null;
            }
            throw e;
        }
    }

    /** Discards the received messages and reposts their buffers, so that a sending peer can continue. */
    void discard() {
        CompletionBatch batch = cq.newBatch(buffers.size());
        cq.poll(batch);
        batch.forEach(completion -> post((int) completion.id()));
    }

    private byte @Nullable [] messageOf(WorkCompletion completion) {
        int index = (int) completion.id();
        byte[] message = completion.operation() == Operation.RECEIVE && completion.succeeded()
                ? buffers.get(index).memory().asSlice(0, completion.length()).toArray(ValueLayout.JAVA_BYTE)
                : new byte[0];
        // After an error this receive is flushed at once, so the next call sees the error without waiting.
        post(index);
        if (completion.succeeded()) {
            return message;
        }
        sender.pollCompletions();
        sender.throwIfBroken();
        if (completion.status() == CompletionStatus.WR_FLUSH_ERR && state.hasEnded()) {
            return null;
        }
        String remedy = completion.status() == CompletionStatus.LOC_LEN_ERR
                ? " Raise EndpointOptions.maxMessageBytes on this side."
                : "";
        throw new VerbsException(VerbsException.Reason.IO, completion.explain() + remedy);
    }

    private void post(int index) {
        qp.postReceive(new ReceiveRequest().id(index).add(buffers.get(index).slice()));
    }
}

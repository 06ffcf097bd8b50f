package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The send side of an endpoint. Every request is signalled, so each transfer has exactly one completion. */
final class EndpointSender {
    private final Device device;
    private final QueuePair qp;
    private final CompletionQueue cq;
    private final CompletionBatch batch;
    private final EndpointState state;
    private final EndpointOptions options;
    private final SharedPoller completions = new SharedPoller(this::poll);
    private final Map<Long, Transfer> outstanding = new ConcurrentHashMap<>();
    private final AtomicLong lastId = new AtomicLong();
    private final Semaphore freeSlots;
    /** The error that broke the queue pair. Later requests are merely flushed, so they report this as their cause. */
    private volatile @Nullable String firstError;

    EndpointSender(Device device, QueuePair qp, EndpointState state, EndpointOptions options) {
        this.device = device;
        this.qp = qp;
        this.cq = qp.spec().sendCq();
        this.batch = cq.newBatch(options.depth());
        this.state = state;
        this.options = options;
        this.freeSlots = new Semaphore(options.depth());
    }

    /** Begins a transfer. {@code temporary} is closed when it ends, or if it cannot begin. */
    Transfer post(SendRequest request, @Nullable MemoryRegion temporary) {
        var transfer = new Transfer(this, temporary);
        long id = lastId.incrementAndGet();
        try {
            acquireSlot(new Deadline(device, options.sendTimeout()));
            outstanding.put(id, transfer);
            if (!qp.postSend(request.id(id).signaled(true))) {
                throw new AssertionError("The send queue is as deep as the endpoint");
            }
            return transfer;
        } catch (RuntimeException e) {
            if (outstanding.remove(id) != null) {
                freeSlots.release();
            }
            transfer.finish(null);
            throw e;
        }
    }

    private void acquireSlot(Deadline deadline) {
        if (!state.awaitEstablished(deadline)) {
            throw deadline.timedOut(
                    "The connection to " + state.peer() + " did not come up", "Has the server accepted it?");
        }
        while (true) {
            throwIfBroken();
            if (state.hasEnded()) {
                throw state.disconnected();
            }
            if (freeSlots.tryAcquire()) {
                return;
            }
            if (!completions.pollUntil(() -> freeSlots.availablePermits() > 0, deadline)) {
                throw deadline.timedOut(
                        "None of the %d transfers under way to %s finished".formatted(options.depth(), state.peer()),
                        "The peer may have stopped receiving. If it is only slow, raise the depth or the send timeout.");
            }
        }
    }

    void await(Transfer transfer, Duration timeout) {
        var deadline = new Deadline(device, timeout);
        if (!completions.pollUntil(transfer::isFinished, deadline)) {
            throw deadline.timedOut(
                    "A transfer to " + state.peer() + " did not finish",
                    "The peer may be gone or, if this is a message, may have stopped receiving.");
        }
    }

    /** Waits for every outstanding transfer, and returns whether all have ended. */
    boolean drain(Duration timeout) {
        return completions.pollUntil(outstanding::isEmpty, new Deadline(device, timeout));
    }

    /** Processes the queued completions, without waiting. */
    void pollCompletions() {
        drain(Duration.ZERO);
    }

    void throwIfBroken() {
        if (firstError != null) {
            throw new VerbsException(VerbsException.Reason.IO, firstError);
        }
    }

    /** Fails the outstanding transfers. Call it once the queue pair is closed. */
    void failOutstanding() {
        outstanding.keySet().forEach(id -> finish(id, state::disconnected));
    }

    private void poll(Duration timeout) {
        try {
            cq.poll(batch, timeout);
        } catch (IllegalStateException e) {
            if (!state.isClosed()) {
                throw e;
            }
            failOutstanding();
            return;
        }
        for (WorkCompletion completion : batch) {
            finish(completion.id(), completion.succeeded() ? null : failureOf(completion));
        }
    }

    private Supplier<VerbsException> failureOf(WorkCompletion completion) {
        if (firstError == null) {
            if (completion.status() == CompletionStatus.WR_FLUSH_ERR && state.hasEnded()) {
                return state::disconnected;
            }
            firstError = completion.explain();
        }
        String cause = Objects.requireNonNull(firstError);
        return () -> new VerbsException(VerbsException.Reason.IO, cause);
    }

    private void finish(long id, @Nullable Supplier<VerbsException> failure) {
        Transfer transfer = outstanding.remove(id);
        if (transfer != null) {
            transfer.finish(failure);
            freeSlots.release();
        }
    }
}

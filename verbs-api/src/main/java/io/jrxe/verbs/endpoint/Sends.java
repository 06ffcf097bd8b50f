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

/** The sending half of an endpoint. Every request is signalled, so completions match transfers one to one. */
final class Sends {
    private final Device device;
    private final QueuePair qp;
    private final CompletionQueue cq;
    private final CompletionBatch batch;
    private final Lifecycle lifecycle;
    private final EndpointOptions options;
    private final SharedWait completions = new SharedWait(this::poll);
    private final Map<Long, Transfer> underWay = new ConcurrentHashMap<>();
    private final AtomicLong lastId = new AtomicLong();
    private final Semaphore room;
    /** What broke the queue pair. Later requests are only flushed, and so are given this as their cause. */
    private volatile @Nullable String firstError;

    Sends(Device device, QueuePair qp, Lifecycle lifecycle, EndpointOptions options) {
        this.device = device;
        this.qp = qp;
        this.cq = qp.spec().sendCq();
        this.batch = cq.newBatch(options.depth());
        this.lifecycle = lifecycle;
        this.options = options;
        this.room = new Semaphore(options.depth());
    }

    /** Begins a transfer. {@code temporary} is closed when it ends, or if it cannot begin. */
    Transfer post(SendRequest request, @Nullable MemoryRegion temporary) {
        var transfer = new Transfer(this, temporary);
        long id = lastId.incrementAndGet();
        try {
            takeRoom(new Deadline(device, options.sendTimeout()));
            underWay.put(id, transfer);
            if (!qp.postSend(request.id(id).signaled(true))) {
                throw new AssertionError("The send queue is as deep as the endpoint");
            }
            return transfer;
        } catch (RuntimeException e) {
            if (underWay.remove(id) != null) {
                room.release();
            }
            transfer.finish(null);
            throw e;
        }
    }

    private void takeRoom(Deadline deadline) {
        if (!lifecycle.awaitEstablished(deadline)) {
            throw deadline.missed(
                    "The connection to " + lifecycle.peer() + " did not come up", "Has the server accepted it?");
        }
        while (true) {
            throwIfBroken();
            if (lifecycle.hasEnded()) {
                throw lifecycle.disconnected();
            }
            if (room.tryAcquire()) {
                return;
            }
            if (!completions.until(() -> room.availablePermits() > 0, deadline)) {
                throw deadline.missed(
                        "None of the %d transfers under way to %s finished"
                                .formatted(options.depth(), lifecycle.peer()),
                        "The peer may have stopped receiving. If it is only slow, raise the depth or the send timeout.");
            }
        }
    }

    void await(Transfer transfer, Duration timeout) {
        var deadline = new Deadline(device, timeout);
        if (!completions.until(transfer::isFinished, deadline)) {
            throw deadline.missed(
                    "A transfer to " + lifecycle.peer() + " did not finish",
                    "The peer may be gone or, if this is a message, may have stopped receiving.");
        }
    }

    /** Waits for every transfer under way, and returns whether all have ended. */
    boolean drain(Duration timeout) {
        return completions.until(underWay::isEmpty, new Deadline(device, timeout));
    }

    /** Takes the completions that are waiting. */
    void reap() {
        drain(Duration.ZERO);
    }

    void throwIfBroken() {
        if (firstError != null) {
            throw new VerbsException(VerbsException.Reason.IO, firstError);
        }
    }

    /** Fails what is still under way, once the queue pair is closed. */
    void abandon() {
        underWay.keySet().forEach(id -> finish(id, lifecycle::disconnected));
    }

    private void poll(Duration timeout) {
        try {
            cq.poll(batch, timeout);
        } catch (IllegalStateException e) {
            if (!lifecycle.isClosed()) {
                throw e;
            }
            abandon();
            return;
        }
        for (WorkCompletion completion : batch) {
            finish(completion.id(), completion.succeeded() ? null : failureOf(completion));
        }
    }

    private Supplier<VerbsException> failureOf(WorkCompletion completion) {
        if (firstError == null) {
            if (completion.status() == CompletionStatus.WR_FLUSH_ERR && lifecycle.hasEnded()) {
                return lifecycle::disconnected;
            }
            firstError = completion.explain();
        }
        String cause = Objects.requireNonNull(firstError);
        return () -> new VerbsException(VerbsException.Reason.IO, cause);
    }

    private void finish(long id, @Nullable Supplier<VerbsException> failure) {
        Transfer transfer = underWay.remove(id);
        if (transfer != null) {
            transfer.finish(failure);
            room.release();
        }
    }
}

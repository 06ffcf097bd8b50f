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
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The send side of an endpoint. Every request is signalled, so each transfer has exactly one completion. */
final class EndpointSender {
    /** A callback cannot wait for a free slot, so it may post this many transfers beyond the depth. */
    private static final int CALLBACK_SLOTS = 1024;

    private static final long KEEP_ALIVE_ID = 0;

    private final Device device;
    private final QueuePair qp;
    private final CompletionQueue cq;
    private final CompletionBatch batch;
    private final EndpointState state;
    private final EndpointOptions options;
    private final Callbacks callbacks;
    private final SharedPoller completions;
    private final Map<Long, Transfer> outstanding = new ConcurrentHashMap<>();
    private final AtomicLong lastId = new AtomicLong();
    private final AtomicInteger usedSlots = new AtomicInteger();
    private final AtomicBoolean isWatched = new AtomicBoolean();
    private volatile boolean wantsSlot;
    private volatile boolean isKeepAliveOutstanding;

    /** A timer that never fires. It fails when the device closes, which no completion would tell. */
    private volatile @Nullable Future<?> deviceWatch;

    /** The error that broke the queue pair. Later requests are merely flushed, so they report this as their cause. */
    private volatile @Nullable String firstError;

    EndpointSender(Device device, QueuePair qp, EndpointState state, EndpointOptions options, Callbacks callbacks) {
        this.device = device;
        this.qp = qp;
        this.cq = qp.spec().sendCq();
        this.batch = cq.newBatch(options.depth());
        this.state = state;
        this.options = options;
        this.callbacks = callbacks;
        this.completions = new SharedPoller(device, this::poll);
    }

    /** The depth of the send queue and its CQ, which have room for a keep-alive too. */
    static int queueDepth(EndpointOptions options) {
        return options.depth() + CALLBACK_SLOTS + 1;
    }

    /** Begins a transfer. {@code temporary} is closed when it ends, or if it cannot begin. */
    Transfer post(SendRequest request, @Nullable MemoryRegion temporary) {
        var transfer = new Transfer(this, request.operation(), temporary);
        long id = lastId.incrementAndGet();
        try {
            acquireSlot(new Deadline(device, options.sendTimeout()));
            outstanding.put(id, transfer);
            postSignaled(request.id(id));
            return transfer;
        } catch (RuntimeException e) {
            if (outstanding.remove(id) != null) {
                usedSlots.decrementAndGet();
            }
            transfer.finish(null);
            throw e;
        }
    }

    private void postSignaled(SendRequest request) {
        if (!qp.postSend(request.signaled(true))) {
            throw new AssertionError("The send queue has room for every slot");
        }
    }

    private void acquireSlot(Deadline deadline) {
        if (!mayPost() && !state.awaitEstablished(deadline)) {
            throw deadline.timedOut("The connection to " + peer() + " did not come up", "Has the server accepted it?");
        }
        while (true) {
            throwIfBroken();
            if (state.hasEnded()) {
                throw state.disconnected();
            }
            if (tryTakeSlot(options.depth())) {
                return;
            }
            if (options.sendTimeout().isPositive() && callbacks.isInCallback()) {
                takeCallbackSlot();
                return;
            }
            if (!completions.pollUntil(this::hasFreeSlot, deadline)) {
                throw deadline.timedOut(
                        "None of the %d transfers under way to %s finished".formatted(usedSlots.get(), peer()),
                        "The peer may have stopped receiving. If it is only slow, raise the depth or the send timeout.");
            }
        }
    }

    /** The server's QP is in RTS from its accept on. Other callers wait for the RTU, since the REP may be lost. */
    private boolean mayPost() {
        return state.isEstablished() || (state.isAccepted() && callbacks.isInCallback());
    }

    private void takeCallbackSlot() {
        pollCompletions();
        if (!tryTakeSlot(options.depth() + CALLBACK_SLOTS)) {
            throw new VerbsException(
                    VerbsException.Reason.NO_RESOURCES,
                    "%d transfers are under way to %s, and a callback cannot wait for them. Post only while canSend()."
                            .formatted(usedSlots.get(), peer()));
        }
    }

    private boolean tryTakeSlot(int limit) {
        for (int used = usedSlots.get(); used < limit; used = usedSlots.get()) {
            if (usedSlots.compareAndSet(used, used + 1)) {
                return true;
            }
        }
        return false;
    }

    private boolean hasFreeSlot() {
        return usedSlots.get() < options.depth();
    }

    /** If it returns false for want of a slot, the readiness callback runs once there is one. */
    boolean canSend() {
        if (!hasFreeSlot()) {
            pollCompletions();
        }
        if (!hasFreeSlot()) {
            wantsSlot = true;
        }
        // A slot may have become free before the flag was set.
        return hasFreeSlot() && mayPost();
    }

    /** Posts a WRITE of no bytes, which needs no key, and which the peer's device acknowledges by itself. */
    void sendKeepAliveIfIdle() {
        if (state.isEstablished() && usedSlots.get() == 0 && !isKeepAliveOutstanding) {
            isKeepAliveOutstanding = true;
            try {
                postSignaled(new SendRequest().write(0, 0).id(KEEP_ALIVE_ID));
            } catch (RuntimeException e) {
                isKeepAliveOutstanding = false;
                throw e;
            }
        }
    }

    /** From now on completions are processed as they come, and not only when a caller looks for one. */
    void watchCompletions() {
        if (isWatched.getAndSet(true)) {
            return;
        }
        try {
            CompletableFuture<Void> watch = device.schedule(ChronoUnit.FOREVER.getDuration(), () -> {});
            deviceWatch = watch;
            var _ = watch.whenComplete((_, _) -> failOutstanding());
            cq.onReady(this::onCompletions);
        } catch (IllegalStateException _) {
            onClosed();
        }
    }

    private void onCompletions() {
        try {
            pollCompletions();
        } catch (IllegalStateException _) {
            // Another thread has closed the device.
        }
    }

    /** Completes when the transfers that are outstanding now have ended. */
    CompletableFuture<Void> whenDrained() {
        return CompletableFuture.allOf(outstanding.values().stream()
                .map(transfer -> transfer.completion().toCompletableFuture())
                .toArray(CompletableFuture<?>[]::new));
    }

    boolean awaitEnd(Transfer transfer, Duration timeout) {
        return completions.pollUntil(transfer::isFinished, new Deadline(device, timeout));
    }

    String peer() {
        return state.peer();
    }

    void await(Transfer transfer, Duration timeout) {
        if (!awaitEnd(transfer, timeout)) {
            throw Deadline.timedOut(
                    timeout,
                    "A transfer to " + peer() + " did not finish",
                    "The peer may be gone or, if this is a message, may have stopped receiving.");
        }
    }

    /** Waits for every outstanding transfer, and returns whether all have ended. */
    boolean drain(Duration timeout) {
        return completions.pollUntil(outstanding::isEmpty, new Deadline(device, timeout));
    }

    /** Processes the queued completions, without waiting. */
    void pollCompletions() {
        completions.pollNow();
    }

    boolean isBroken() {
        return firstError != null;
    }

    void throwIfBroken() {
        if (firstError != null) {
            throw new VerbsException(VerbsException.Reason.IO, firstError);
        }
    }

    /** Call it once the queue pair is closed. */
    void onClosed() {
        Future<?> watch = deviceWatch;
        if (watch != null) {
            watch.cancel(false);
        }
        failOutstanding();
    }

    private void failOutstanding() {
        outstanding.keySet().stream().sorted().forEach(id -> finish(id, state::disconnected));
    }

    private void poll(Duration timeout) {
        for (Duration left = timeout; takeBatch(left); left = Duration.ZERO) {
            for (WorkCompletion completion : batch) {
                finish(completion.id(), completion.succeeded() ? null : failureOf(completion));
            }
            if (batch.size() < options.depth()) {
                return;
            }
        }
    }

    private boolean takeBatch(Duration timeout) {
        try {
            return cq.poll(batch, timeout) > 0;
        } catch (IllegalStateException e) {
            if (!state.isClosed()) {
                throw e;
            }
            failOutstanding();
            return false;
        }
    }

    private Supplier<VerbsException> failureOf(WorkCompletion completion) {
        if (firstError == null) {
            if (completion.status() == CompletionStatus.WR_FLUSH_ERR && state.hasEnded()) {
                return state::disconnected;
            }
            firstError = (completion.id() == KEEP_ALIVE_ID ? "The keep-alive failed. " : "") + completion.explain();
        }
        String cause = Objects.requireNonNull(firstError);
        return () -> new VerbsException(VerbsException.Reason.IO, cause);
    }

    private void finish(long id, @Nullable Supplier<VerbsException> failure) {
        if (id == KEEP_ALIVE_ID) {
            isKeepAliveOutstanding = false;
        }
        Transfer transfer = outstanding.remove(id);
        if (transfer == null) {
            return;
        }
        transfer.finish(failure);
        usedSlots.decrementAndGet();
        transfer.notifyCompletion(callbacks);
        if (wantsSlot && hasFreeSlot()) {
            wantsSlot = false;
            callbacks.signalReady();
        }
    }
}

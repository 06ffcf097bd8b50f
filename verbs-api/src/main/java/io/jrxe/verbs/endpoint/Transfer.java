package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.VerbsException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A SEND, WRITE or READ that has been posted. An endpoint's transfers finish in the order in which they began. */
public final class Transfer {
    private final EndpointSender sender;
    private final @Nullable MemoryRegion temporary;
    private final Operation operation;
    private volatile boolean done;
    private @Nullable Supplier<VerbsException> failure;
    private volatile @Nullable CompletableFuture<Void> completion;

    Transfer(EndpointSender sender, Operation operation, @Nullable MemoryRegion temporary) {
        this.sender = sender;
        this.operation = operation;
        this.temporary = temporary;
    }

    /**
     * Waits until the peer's device has acknowledged the data or, for a READ, until the data has arrived.
     *
     * @throws VerbsException with {@code TIMED_OUT}, in which case the transfer continues and can be awaited again;
     *     with {@code DISCONNECTED} if the connection ended first; or with {@code IO} and the cause if it failed
     */
    public void await(Duration timeout) {
        sender.await(this, timeout);
        if (failure != null) {
            throw failure.get();
        }
    }

    /** Tells, without waiting, whether the transfer has finished or failed. */
    public boolean isDone() {
        return sender.awaitEnd(this, Duration.ZERO);
    }

    /**
     * Returns a stage that completes when {@link #await} would return, or fails with what it would throw. An action
     * that is added before then runs as a callback of the device, so it may post but must not wait. To wait for the
     * stage in a simulation, use {@link io.jrxe.verbs.Device#await}.
     */
    public CompletionStage<Void> completion() {
        CompletableFuture<Void> future = createCompletion();
        if (done) {
            complete(future);
        } else {
            sender.watchCompletions();
        }
        return future;
    }

    private synchronized CompletableFuture<Void> createCompletion() {
        if (completion == null) {
            completion = new CompletableFuture<>();
        }
        return completion;
    }

    private void complete(CompletableFuture<Void> future) {
        if (failure == null) {
            future.complete(null);
        } else {
            future.completeExceptionally(failure.get());
        }
    }

    boolean isFinished() {
        return done;
    }

    void finish(@Nullable Supplier<VerbsException> failed) {
        if (temporary != null) {
            temporary.close();
        }
        failure = failed;
        done = true;
    }

    /** Called after {@link #finish}, and once the transfer's slot is free for what its actions post. */
    void notifyCompletion(Callbacks callbacks) {
        CompletableFuture<Void> future = completion;
        if (future != null) {
            callbacks.runEvenIfClosed(() -> complete(future));
        }
    }

    @Override
    public String toString() {
        String outcome = !done ? "under way" : failure == null ? "finished" : "failed";
        return operation + " to " + sender.peer() + ", " + outcome;
    }
}

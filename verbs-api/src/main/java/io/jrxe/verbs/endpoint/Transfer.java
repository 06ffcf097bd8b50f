package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.VerbsException;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A SEND, WRITE or READ that has been posted. An endpoint's transfers finish in the order in which they began. */
public final class Transfer {
    private final EndpointSender sender;
    private final @Nullable MemoryRegion temporary;
    private volatile boolean done;
    private @Nullable Supplier<VerbsException> failure;

    Transfer(EndpointSender sender, @Nullable MemoryRegion temporary) {
        this.sender = sender;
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
        sender.pollCompletions();
        return done;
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
}

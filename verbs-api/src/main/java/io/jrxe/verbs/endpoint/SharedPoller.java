package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.Device;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets several threads wait on one queue. One thread polls the queue, and the others wait for that thread. Otherwise a
 * thread could block on the queue after another had already taken its completion.
 */
final class SharedPoller {
    private final Device device;
    private final Consumer<Duration> poll;
    private boolean isPolling;
    private boolean mustPollAgain;

    /** What the other threads wait for, if there are any. They do so on the device's clock. */
    private @Nullable CompletableFuture<Void> endOfPoll;

    /** {@code poll} waits on the queue for at most the given time, and processes all that it finds. */
    SharedPoller(Device device, Consumer<Duration> poll) {
        this.device = device;
        this.poll = poll;
    }

    /** Polls until {@code done} is true or the deadline passes, and returns {@code done}. It tries at least once. */
    boolean pollUntil(BooleanSupplier done, Deadline deadline) {
        while (!done.getAsBoolean()) {
            CompletableFuture<Void> othersPoll = becomePollerOrFollow();
            if (othersPoll != null) {
                device.await(othersPoll, deadline.remaining());
            } else {
                try {
                    // The last poller may have finished since the test above.
                    if (!done.getAsBoolean()) {
                        poll.accept(deadline.remaining());
                    }
                } finally {
                    stopPolling();
                }
            }
            if (deadline.hasPassed()) {
                return done.getAsBoolean();
            }
        }
        return true;
    }

    /** Sees to it that all which is in the queue gets processed, by this thread or by the one that polls. */
    void pollNow() {
        if (becomePollerOrAskAgain()) {
            try {
                poll.accept(Duration.ZERO);
            } finally {
                stopPolling();
            }
        }
    }

    private synchronized @Nullable CompletableFuture<Void> becomePollerOrFollow() {
        if (isPolling && endOfPoll == null) {
            endOfPoll = new CompletableFuture<>();
        }
        isPolling = true;
        return endOfPoll;
    }

    private synchronized boolean becomePollerOrAskAgain() {
        mustPollAgain = isPolling;
        isPolling = true;
        return !mustPollAgain;
    }

    private void stopPolling() {
        CompletableFuture<Void> followers;
        boolean pollsAgain;
        synchronized (this) {
            followers = endOfPoll;
            pollsAgain = mustPollAgain;
            endOfPoll = null;
            isPolling = mustPollAgain = false;
        }
        if (followers != null) {
            followers.complete(null);
        }
        if (pollsAgain) {
            pollNow();
        }
    }
}

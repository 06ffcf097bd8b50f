package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.VerbsException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Lets several threads wait for what comes from one queue. One of them polls it, and the others wait for that one, so
 * that none sleeps on a queue from which its own answer has been taken already.
 */
final class SharedPoller {
    private final Consumer<Duration> poll;
    private boolean polling;

    /** {@code poll} waits for the queue at most that long, and acts on what it finds. */
    SharedPoller(Consumer<Duration> poll) {
        this.poll = poll;
    }

    /** Polls until {@code done}, at least once if it is not, and returns whether that came in time. */
    boolean pollUntil(BooleanSupplier done, Deadline deadline) {
        do {
            if (tryBecomePoller(done, deadline.remaining())) {
                try {
                    poll.accept(deadline.remaining());
                } finally {
                    stopPolling();
                }
            }
        } while (!done.getAsBoolean() && !deadline.hasPassed());
        return done.getAsBoolean();
    }

    private synchronized boolean tryBecomePoller(BooleanSupplier done, Duration timeout) {
        if (done.getAsBoolean()) {
            return false;
        }
        if (!polling) {
            polling = true;
            return true;
        }
        try {
            TimeUnit.NANOSECONDS.timedWait(this, TimeUnit.NANOSECONDS.convert(timeout));
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new VerbsException(VerbsException.Reason.INTERRUPTED, "Interrupted while waiting on an endpoint.", e);
        }
    }

    private synchronized void stopPolling() {
        polling = false;
        notifyAll();
    }
}

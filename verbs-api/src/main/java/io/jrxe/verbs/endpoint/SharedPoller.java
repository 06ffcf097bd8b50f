package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.VerbsException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Lets several threads wait on one queue. One thread polls the queue, and the others wait for that thread. Otherwise a
 * thread could block on the queue after another had already taken its completion.
 */
final class SharedPoller {
    private final Consumer<Duration> poll;
    private boolean polling;

    /** {@code poll} waits on the queue for at most the given time, and processes what it finds. */
    SharedPoller(Consumer<Duration> poll) {
        this.poll = poll;
    }

    /** Polls until {@code done} is true or the deadline passes, and returns {@code done}. It tries at least once. */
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

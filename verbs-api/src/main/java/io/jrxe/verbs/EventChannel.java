package io.jrxe.verbs;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A queue of events that can be polled, waited on, or tied into an event loop. Events need no acknowledgement.
 *
 * @param <E> the kind of event
 */
public interface EventChannel<E> extends AutoCloseable {
    /** Takes the next event, or returns null if there is none. */
    @Nullable
    E poll();

    /** Takes the next event, or returns null if none comes in time. */
    @Nullable
    E poll(Duration timeout);

    /**
     * Takes the next event.
     *
     * @throws VerbsException with {@code TIMED_OUT} if none comes in time
     */
    E take(Duration timeout);

    /**
     * Sets the callback that runs after events arrive, and at once if some are waiting; null removes it. One call may
     * stand for several events. It runs on whichever thread drove the device, with no lock held: it may poll and
     * post, and must not wait.
     */
    void onReady(@Nullable Runnable callback);

    /**
     * Releases the channel. Threads waiting on it get an {@link IllegalStateException}.
     *
     * @throws VerbsException with {@code BUSY} while objects report to it
     */
    @Override
    void close();
}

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
     * Sets the callback that runs after events arrive. It also runs at once if events are already queued. Null removes
     * it. One call may cover several events.
     *
     * <p>The callback runs on the device's progress thread or on a thread that has called into the device, with no lock
     * held. It may poll and post, but must not block. Whatever it throws is logged, and the device goes on. A simulation
     * throws it again from the call that drives it, perhaps in an {@link AssertionError}.
     */
    void onReady(@Nullable Runnable callback);

    /**
     * Destroys the channel. Threads waiting on it get an {@link IllegalStateException}.
     *
     * @throws VerbsException with {@code BUSY} while completion queues or CM IDs use it
     */
    @Override
    void close();
}

package io.jrxe.verbs;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Where work requests report their end. If it overflows, the completion is lost and its queue pair fails. */
public interface CompletionQueue extends AutoCloseable {
    /** Returns how many completions it holds when full. */
    int capacity();

    /** Changes the capacity, to no less than the completions now waiting. */
    void resize(int capacity);

    /** Makes room for {@code capacity} completions, to poll into again and again, from any queue of this device. */
    CompletionBatch newBatch(int capacity);

    /** Replaces the batch's content with the waiting completions that fit, and returns how many. Allocates nothing. */
    int poll(CompletionBatch batch);

    /** Polls as {@link #poll(CompletionBatch)} does, but takes at most {@code limit} completions. */
    int poll(CompletionBatch batch, int limit);

    /** Polls as {@link #poll(CompletionBatch)} does, after waiting for a completion. Returns 0 if none comes in time. */
    int poll(CompletionBatch batch, Duration timeout);

    /** Takes one completion, or returns null if there is none. */
    @Nullable
    WorkCompletion poll();

    /**
     * Takes one completion, which may report an error.
     *
     * @throws VerbsException with {@code TIMED_OUT} if none comes in time
     */
    WorkCompletion take(Duration timeout);

    /**
     * Arms the queue: the next completion puts it on its channel, once. Those already waiting do not, so poll after
     * arming.
     *
     * @param solicitedOnly whether only errors, and receives that the sender marked as solicited, count
     */
    void requestNotification(boolean solicitedOnly);

    /**
     * Sets the callback that runs after completions arrive, armed or not, and at once if some are waiting; null
     * removes it. The rules of {@link EventChannel#onReady} apply.
     */
    void onReady(@Nullable Runnable callback);

    /**
     * Releases the queue. Threads waiting on it get an {@link IllegalStateException}.
     *
     * @throws VerbsException with {@code BUSY}, naming them, while queue pairs use it
     */
    @Override
    void close();
}

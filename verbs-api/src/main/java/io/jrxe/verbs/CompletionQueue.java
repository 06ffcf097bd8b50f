package io.jrxe.verbs;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A completion queue (CQ, {@code struct ibv_cq}), which receives the completions of work requests. If it overflows, the
 * new completion is lost and that completion's queue pair fails.
 */
public interface CompletionQueue extends AutoCloseable {
    /** Returns how many completions it holds when full. */
    int capacity();

    /** Changes the capacity. It must be at least the number of completions in the queue. */
    void resize(int capacity);

    /** Creates a reusable batch of {@code capacity} completions. Any CQ of this device can be polled into it. */
    CompletionBatch newBatch(int capacity);

    /**
     * Replaces the batch's content with as many queued completions as fit, and returns their number. It does not wait,
     * and allocates nothing.
     */
    int poll(CompletionBatch batch);

    /** Polls as {@link #poll(CompletionBatch)} does, but takes at most {@code limit} completions. */
    int poll(CompletionBatch batch, int limit);

    /** Waits for a completion, then polls as {@link #poll(CompletionBatch)} does. Returns 0 on timeout. */
    int poll(CompletionBatch batch, Duration timeout);

    /** Takes one completion, or returns null if there is none. */
    @Nullable
    WorkCompletion poll();

    /**
     * Waits for one completion and returns it. Its status may be an error.
     *
     * @throws VerbsException with {@code TIMED_OUT} if none comes in time
     */
    WorkCompletion take(Duration timeout);

    /**
     * Arms the CQ ({@code ibv_req_notify_cq}): the next completion causes one event on the CQ's channel. Completions
     * that are already queued cause no event, so poll after arming.
     *
     * @param solicitedOnly if true, only an error or the receive of a solicited message causes the event
     */
    void requestNotification(boolean solicitedOnly);

    /**
     * Sets the callback that runs after completions arrive, whether or not the CQ is armed. It also runs at once if
     * completions are already queued. Null removes it. The rules of {@link EventChannel#onReady} apply.
     */
    void onReady(@Nullable Runnable callback);

    /**
     * Destroys the CQ. Threads waiting on it get an {@link IllegalStateException}.
     *
     * @throws VerbsException with {@code BUSY} while queue pairs use it; the message names them
     */
    @Override
    void close();
}

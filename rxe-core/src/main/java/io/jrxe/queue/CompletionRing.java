package io.jrxe.queue;

import io.jrxe.observe.Cause;
import io.jrxe.pool.Element;

/** A completion queue. */
public final class CompletionRing extends Element {
    /** Who is told of arrivals. */
    public interface Listener {
        void onCompletion(boolean urgent);

        /** Called for the first completion lost since one was last stored. */
        void onOverflow(Cause cause);
    }

    private final Ring<Completion> completions;
    private final Listener listener;
    private boolean overflowing;

    public CompletionRing(int capacity, Listener listener) {
        this.completions = new Ring<>(capacity, Completion::new);
        this.listener = listener;
    }

    public Ring<Completion> completions() {
        return completions;
    }

    /** Stores a copy, or returns false if the queue is full. */
    public boolean offer(Completion completion) {
        if (completions.isFull()) {
            if (!overflowing) {
                overflowing = true;
                listener.onOverflow(overflow());
            }
            return false;
        }
        overflowing = false;
        completions.append().copyFrom(completion);
        listener.onCompletion(completion.isUrgent());
        return true;
    }

    public Cause overflow() {
        return Cause.of(
                "%s overflowed its %d entries, and a completion was lost. Poll it sooner, or make it as large as all the queues that use it.",
                this, completions.capacity());
    }
}

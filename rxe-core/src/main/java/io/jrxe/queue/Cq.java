package io.jrxe.queue;

import io.jrxe.observe.Cause;
import io.jrxe.pool.VerbsObject;

/** A completion queue. */
public final class Cq extends VerbsObject {
    /** Is told of each completion, and of overflows. */
    public interface Listener {
        void onCompletion(boolean urgent);

        /** Called for the first completion lost since one was last stored. */
        void onOverflow(Cause cause);
    }

    private final Ring<Cqe> completions;
    private final Listener listener;
    private boolean overflowing;

    public Cq(int capacity, Listener listener) {
        this.completions = new Ring<>(capacity, Cqe::new);
        this.listener = listener;
    }

    public Ring<Cqe> completions() {
        return completions;
    }

    /** Stores a copy, or returns false if the queue is full (rxe: rxe_cq_post). */
    public boolean offer(Cqe completion) {
        if (completions.isFull()) {
            if (!overflowing) {
                overflowing = true;
                listener.onOverflow(overflow());
            }
            return false;
        }
        overflowing = false;
        completions.append().copyFrom(completion);
        listener.onCompletion(completion.isSolicitedOrError());
        return true;
    }

    public Cause overflow() {
        return Cause.of(
                "%s overflowed its %d entries, and a completion was lost. Poll it sooner, or make it as large as all the queues that use it.",
                this, completions.capacity());
    }
}

package io.jrxe.queue;

import io.jrxe.observe.Cause;
import io.jrxe.pool.VerbsObject;

/** A completion queue. Its owner keeps the completions: on the heap, or in a ring that a program has mapped. */
public final class Cq extends VerbsObject {
    /** Keeps the completions, and is told of overflows. */
    public interface Store {
        int capacity();

        /** Keeps a copy, or returns false if there is no room. */
        boolean add(Cqe completion);

        /** Called for the first completion lost since one was last stored. */
        void onOverflow(Cause cause);
    }

    private final Store store;
    private boolean overflowing;

    public Cq(Store store) {
        this.store = store;
    }

    /** Stores a copy, or returns false if the queue is full (rxe: rxe_cq_post). */
    public boolean offer(Cqe completion) {
        boolean stored = store.add(completion);
        if (!stored && !overflowing) {
            store.onOverflow(overflow());
        }
        overflowing = !stored;
        return stored;
    }

    public Cause overflow() {
        return Cause.of(
                "%s overflowed its %d entries, and a completion was lost. Poll it sooner, or make it as large as all the queues that use it.",
                this, store.capacity());
    }
}

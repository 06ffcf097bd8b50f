package io.jrxe.queue;

import io.jrxe.memory.Pd;
import io.jrxe.observe.Cause;
import io.jrxe.pool.VerbsObject;
import java.util.function.Consumer;

/** Posted receive WQEs: a QP's own receive queue, or an SRQ. Only an SRQ is in a pool. A subclass keeps the WQEs. */
public abstract class ReceiveQueue extends VerbsObject {
    private final Pd pd;
    private final Consumer<Cause> onLimitReached;
    private int limit;

    protected ReceiveQueue(Pd pd, Consumer<Cause> onLimitReached) {
        this.pd = pd;
        this.onLimitReached = onLimitReached;
    }

    public abstract int size();

    public abstract int capacity();

    /** Discards every WQE. */
    public abstract void clear();

    /** Moves the oldest WQE into {@code target}, or returns false if there is none. */
    protected abstract boolean removeOldest(ReceiveWqe target);

    /** Called each time that a QP in ERR has flushed this queue. */
    public void onFlushed(int wqes) {}

    /** The PD of its buffers, which for an SRQ need not be the QP's. */
    public final Pd pd() {
        return pd;
    }

    public final int limit() {
        return limit;
    }

    public final void armLimit(int newLimit) {
        limit = newLimit;
    }

    /** As {@link #removeOldest}. An SRQ that falls below its limit reports that once (rxe: get_srq_wqe). */
    public final boolean take(ReceiveWqe target) {
        if (!removeOldest(target)) {
            return false;
        }
        if (limit > 0 && size() < limit) {
            Cause cause = Cause.of("%s has %d receives left, fewer than its limit of %d.", this, size(), limit);
            limit = 0;
            onLimitReached.accept(cause);
        }
        return true;
    }
}

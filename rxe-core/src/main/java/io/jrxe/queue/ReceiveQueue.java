package io.jrxe.queue;

import io.jrxe.memory.Pd;
import io.jrxe.observe.Cause;
import io.jrxe.pool.VerbsObject;
import io.jrxe.verbs.ReceiveRequest;
import java.util.function.Consumer;

/** Posted receive WQEs: a QP's own receive queue, or an SRQ. Only an SRQ is in a pool. */
public final class ReceiveQueue extends VerbsObject {
    private final Pd pd;
    private final Ring<ReceiveWqe> wqes;
    private final int maxEntries;
    private final Consumer<Cause> onLimitReached;
    private int limit;

    public ReceiveQueue(Pd pd, int depth, int maxEntries, Consumer<Cause> onLimitReached) {
        this.pd = pd;
        this.wqes = new Ring<>(depth, ReceiveWqe::new);
        this.maxEntries = maxEntries;
        this.onLimitReached = onLimitReached;
    }

    /** The PD of its buffers, which for an SRQ need not be the QP's. */
    public Pd pd() {
        return pd;
    }

    public Ring<ReceiveWqe> wqes() {
        return wqes;
    }

    public int maxEntries() {
        return maxEntries;
    }

    public int limit() {
        return limit;
    }

    public void armLimit(int newLimit) {
        limit = newLimit;
    }

    /** Copies the request in, or returns false if the queue is full. {@code owner} is for error messages. */
    public boolean post(ReceiveRequest request, VerbsObject owner) {
        if (request.entryCount() > maxEntries) {
            throw new IllegalArgumentException(
                    "Cannot post a receive of %d buffers on %s: it takes at most %d. Create it with more entries."
                            .formatted(request.entryCount(), owner, maxEntries));
        }
        if (wqes.isFull()) {
            return false;
        }
        ReceiveWqe wqe = wqes.append();
        wqe.id = request.id();
        wqe.sgList.copyFrom(request);
        return true;
    }

    /**
     * Moves the oldest WQE into {@code target}, or returns false if there is none. An SRQ that falls below its limit
     * reports that once (rxe: get_srq_wqe).
     */
    public boolean take(ReceiveWqe target) {
        if (wqes.isEmpty()) {
            return false;
        }
        target.copyFrom(wqes.removeFirst());
        if (wqes.size() < limit) {
            Cause cause = Cause.of("%s has %d receives left, fewer than its limit of %d.", this, wqes.size(), limit);
            limit = 0;
            onLimitReached.accept(cause);
        }
        return true;
    }
}

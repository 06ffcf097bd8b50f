package io.jrxe.queue;

import io.jrxe.memory.Pd;
import io.jrxe.observe.Cause;
import io.jrxe.pool.VerbsObject;
import io.jrxe.verbs.ReceiveRequest;
import java.util.function.Consumer;

/** A receive queue that copies each request as it is posted. */
public final class HeapReceiveQueue extends ReceiveQueue {
    private final Ring<ReceiveWqe> wqes;
    private final int maxEntries;

    public HeapReceiveQueue(Pd pd, int depth, int maxEntries, Consumer<Cause> onLimitReached) {
        super(pd, onLimitReached);
        this.wqes = new Ring<>(depth, ReceiveWqe::new);
        this.maxEntries = maxEntries;
    }

    public Ring<ReceiveWqe> wqes() {
        return wqes;
    }

    @Override
    public int capacity() {
        return wqes.capacity();
    }

    public int maxEntries() {
        return maxEntries;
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

    @Override
    public int size() {
        return wqes.size();
    }

    @Override
    public void clear() {
        wqes.clear();
    }

    @Override
    protected boolean removeOldest(ReceiveWqe target) {
        if (wqes.isEmpty()) {
            return false;
        }
        target.copyFrom(wqes.removeFirst());
        return true;
    }
}

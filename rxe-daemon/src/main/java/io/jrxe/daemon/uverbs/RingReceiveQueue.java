package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.RxeAbi;
import io.jrxe.memory.Pd;
import io.jrxe.observe.Cause;
import io.jrxe.queue.ReceiveQueue;
import io.jrxe.queue.ReceiveWqe;
import io.jrxe.verbs.ReceiveRequest;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/** Receives in a shared ring. They have no doorbell, so each is copied out when a packet needs it. */
final class RingReceiveQueue extends ReceiveQueue {
    /** No MR has this key. */
    private static final int INVALID_KEY = 0;

    final int maxEntries;
    SharedRing ring;

    private final ReceiveRequest request = new ReceiveRequest();
    private IntConsumer onFlushed = _ -> {};

    RingReceiveQueue(RingFile rings, Pd pd, int minCapacity, int maxEntries, Consumer<Cause> onLimitReached) {
        super(pd, onLimitReached);
        this.maxEntries = maxEntries;
        this.ring = new SharedRing(
                rings, SharedRing.Role.CONSUMER, minCapacity, RxeAbi.RecvWqe.BYTES + maxEntries * RxeAbi.Sge.BYTES);
    }

    void whenFlushed(IntConsumer action) {
        onFlushed = action;
    }

    @Override
    public void onFlushed(int wqes) {
        onFlushed.accept(wqes);
    }

    @Override
    public int size() {
        return ring.size();
    }

    @Override
    public int capacity() {
        return ring.capacity();
    }

    @Override
    public void clear() {
        ring.advance(ring.size());
    }

    /** One with too many SGEs gets a buffer that cannot be used, so that it completes in error. */
    @Override
    protected boolean removeOldest(ReceiveWqe target) {
        if (ring.size() == 0) {
            return false;
        }
        ByteBuffer bytes = ring.bytes();
        int at = ring.slot(0);
        long entries = RxeAbi.RecvWqe.NUM_SGE.get(bytes, at);
        request.clear();
        if (entries > maxEntries) {
            request.add(0, Integer.MAX_VALUE, INVALID_KEY);
        } else {
            SendWqeDecoder.addEntries(request, bytes, at + RxeAbi.RecvWqe.BYTES, (int) entries);
        }
        target.id = RxeAbi.RecvWqe.WR_ID.get(bytes, at);
        target.sgList.copyFrom(request);
        ring.advance(1);
        return true;
    }
}

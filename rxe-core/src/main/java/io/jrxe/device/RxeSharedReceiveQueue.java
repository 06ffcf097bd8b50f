package io.jrxe.device;

import io.jrxe.memory.Pd;
import io.jrxe.queue.HeapReceiveQueue;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SharedReceiveQueue;

final class RxeSharedReceiveQueue extends VerbsHandle implements SharedReceiveQueue {
    private final HeapReceiveQueue queue;

    RxeSharedReceiveQueue(DeviceContext context, Pd pd, int depth, int maxEntries) {
        super(context);
        RxeDeviceLimits.check("The depth of an SRQ", depth, 1, RxeDeviceLimits.INSTANCE.maxQueueDepth());
        RxeDeviceLimits.check("The number of entries of an SRQ", maxEntries, 0, RxeDeviceLimits.INSTANCE.maxEntries());
        this.queue = context.pools()
                .srqs
                .add(new HeapReceiveQueue(
                        pd, depth, maxEntries, cause -> context.raise(AsyncEvent.Type.SRQ_LIMIT_REACHED, this, cause)));
        queue.retain(pd);
    }

    @Override
    HeapReceiveQueue object() {
        return queue;
    }

    @Override
    public boolean postReceive(ReceiveRequest request) {
        runtime.enter();
        try {
            checkOpen();
            runtime.beforePost();
            return queue.post(request, queue);
        } finally {
            runtime.exit();
        }
    }

    @Override
    public int depth() {
        return runtime.inspect(queue.wqes()::capacity);
    }

    @Override
    public int maxEntries() {
        return queue.maxEntries();
    }

    @Override
    public void resize(int depth) {
        run(() -> {
            int waiting = queue.wqes().size();
            RxeDeviceLimits.check(
                    "The depth of %s, which holds %d receives and has a limit of %d,"
                            .formatted(this, waiting, queue.limit()),
                    depth,
                    Math.max(1, Math.max(waiting, queue.limit())),
                    RxeDeviceLimits.INSTANCE.maxQueueDepth());
            queue.wqes().resize(depth);
        });
    }

    @Override
    public void armLimit(int limit) {
        run(() -> {
            RxeDeviceLimits.check("The limit of " + this, limit, 0, queue.wqes().capacity());
            queue.armLimit(limit);
        });
    }

    @Override
    public int limit() {
        return runtime.inspect(queue::limit);
    }
}

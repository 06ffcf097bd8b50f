package io.jrxe.device;

import io.jrxe.memory.Domain;
import io.jrxe.queue.ReceiveQueue;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SharedReceiveQueue;

final class RxeSharedReceiveQueue extends Handle implements SharedReceiveQueue {
    private final ReceiveQueue queue;

    RxeSharedReceiveQueue(RxeDevice device, Domain domain, int depth, int maxEntries) {
        super(device);
        Limits.check("The depth of an SRQ", depth, 1, Limits.INSTANCE.maxQueueDepth());
        Limits.check("The number of entries of an SRQ", maxEntries, 0, Limits.INSTANCE.maxEntries());
        this.queue = device.elements()
                .srqs
                .add(new ReceiveQueue(
                        domain,
                        depth,
                        maxEntries,
                        cause -> device.raise(AsyncEvent.Type.SRQ_LIMIT_REACHED, this, cause)));
        queue.hold(domain);
    }

    @Override
    ReceiveQueue element() {
        return queue;
    }

    @Override
    public boolean postReceive(ReceiveRequest request) {
        driver.enter();
        try {
            checkOpen();
            device.faults().beforePost();
            return queue.post(request, queue);
        } finally {
            driver.exitWithoutSending();
        }
    }

    @Override
    public int depth() {
        return driver.inspect(queue.wqes()::capacity);
    }

    @Override
    public int maxEntries() {
        return queue.maxEntries();
    }

    @Override
    public void resize(int depth) {
        run(() -> {
            int waiting = queue.wqes().size();
            Limits.check(
                    "The depth of %s, which holds %d receives and has a limit of %d,"
                            .formatted(this, waiting, queue.limit()),
                    depth,
                    Math.max(1, Math.max(waiting, queue.limit())),
                    Limits.INSTANCE.maxQueueDepth());
            queue.wqes().resize(depth);
        });
    }

    @Override
    public void armLimit(int limit) {
        run(() -> {
            Limits.check("The limit of " + this, limit, 0, queue.wqes().capacity());
            queue.armLimit(limit);
        });
    }

    @Override
    public int limit() {
        return driver.inspect(queue::limit);
    }
}

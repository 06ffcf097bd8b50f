package io.jrxe.daemon.uverbs;

import io.jrxe.memory.Pd;
import io.jrxe.verbs.AsyncEvent;

final class UserSrq extends UserObject {
    final RingReceiveQueue queue;

    UserSrq(int handle, long userHandle, UverbsContext context, Pd pd, int minCapacity, int maxEntries) {
        super(handle, userHandle);
        this.queue = context.pools()
                .srqs
                .add(new RingReceiveQueue(
                        context.rings,
                        pd,
                        minCapacity,
                        maxEntries,
                        cause -> context.asyncEvents.raise(AsyncEvent.Type.SRQ_LIMIT_REACHED, this, cause)));
        queue.retain(pd);
    }

    @Override
    RingReceiveQueue object() {
        return queue;
    }

    @Override
    void onDestroyed() {
        queue.ring.free();
    }
}

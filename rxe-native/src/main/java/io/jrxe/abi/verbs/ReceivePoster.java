package io.jrxe.abi.verbs;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.Ibv;
import io.jrxe.verbs.ReceiveRequest;
import java.util.function.Predicate;

/** Posts lists of {@code struct ibv_recv_wr}, to a queue pair or a shared queue. */
public final class ReceivePoster {
    private final Predicate<ReceiveRequest> queue;
    private final int maxEntries;
    private final ReceiveRequest request = new ReceiveRequest();

    ReceivePoster(Predicate<ReceiveRequest> queue, int maxEntries) {
        this.queue = queue;
        this.maxEntries = maxEntries;
    }

    public synchronized void post(long list, long badOut) {
        long wr = list;
        try {
            for (; wr != 0; wr = Ibv.RecvWr.NEXT.get(wr)) {
                request.clear().id(Ibv.RecvWr.WR_ID.get(wr));
                IbvSge.add(request, Ibv.RecvWr.SG_LIST.get(wr), Ibv.RecvWr.NUM_SGE.get(wr), maxEntries);
                if (!queue.test(request)) {
                    throw new ErrnoException(C.ENOMEM, "The receive queue is full.");
                }
            }
        } catch (RuntimeException e) {
            IbvSge.setBadWr(wr, badOut);
            throw e;
        }
    }
}

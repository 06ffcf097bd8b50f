package io.jrxe.abi.verbs;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.HandleTable;
import io.jrxe.abi.c.Ibv;
import io.jrxe.verbs.SharedReceiveQueue;

/** {@code struct ibv_srq}. */
public final class IbvSrq extends IbvObject {
    private static final HandleTable<IbvObject> TABLE = new HandleTable<>("ibv_srq", Ibv.Srq.BYTES);

    final SharedReceiveQueue queue;
    private final ReceivePoster receives;

    private IbvSrq(IbvPd pd, SharedReceiveQueue queue, long srqContext) {
        super(pd.context, TABLE, queue);
        this.queue = queue;
        receives = new ReceivePoster(queue::postReceive, queue.maxEntries());
        Ibv.Srq.SRQ_CONTEXT.set(address, srqContext);
        Ibv.Srq.PD.set(address, pd.address);
    }

    public static IbvSrq create(IbvPd pd, long init) {
        long attributes = Ibv.SrqInitAttr.ATTR.in(init);
        SharedReceiveQueue queue =
                pd.domain.createSrq(Ibv.SrqAttr.MAX_WR.get(attributes), Ibv.SrqAttr.MAX_SGE.get(attributes));
        Ibv.SrqAttr.MAX_WR.set(attributes, queue.depth());
        Ibv.SrqAttr.MAX_SGE.set(attributes, queue.maxEntries());
        return new IbvSrq(pd, queue, Ibv.SrqInitAttr.SRQ_CONTEXT.get(init));
    }

    public static IbvSrq at(long pointer) {
        return (IbvSrq) TABLE.get(pointer);
    }

    public ReceivePoster receives() {
        return receives;
    }

    public void modify(long attributes, long mask) {
        if ((mask & ~(C.IBV_SRQ_MAX_WR | C.IBV_SRQ_LIMIT)) != 0) {
            throw ErrnoException.invalid("An SRQ can change only IBV_SRQ_MAX_WR and IBV_SRQ_LIMIT.");
        }
        int depth = (mask & C.IBV_SRQ_MAX_WR) != 0 ? Ibv.SrqAttr.MAX_WR.get(attributes) : queue.depth();
        int limit = (mask & C.IBV_SRQ_LIMIT) != 0 ? Ibv.SrqAttr.SRQ_LIMIT.get(attributes) : queue.limit();
        if (limit < 0 || limit > depth) {
            throw ErrnoException.invalid("An SRQ's limit, " + limit + ", cannot be above its depth, " + depth + ".");
        }
        // The limit must fit the depth after each of the two steps.
        boolean armsFirst = (mask & C.IBV_SRQ_LIMIT) != 0 && queue.limit() > depth;
        if (armsFirst) {
            queue.armLimit(limit);
        }
        if (depth != queue.depth()) {
            queue.resize(depth);
        }
        if ((mask & C.IBV_SRQ_LIMIT) != 0 && !armsFirst) {
            queue.armLimit(limit);
        }
    }

    public void query(long out) {
        Ibv.SrqAttr.MAX_WR.set(out, queue.depth());
        Ibv.SrqAttr.MAX_SGE.set(out, queue.maxEntries());
        Ibv.SrqAttr.SRQ_LIMIT.set(out, queue.limit());
    }

    @Override
    void close() {
        queue.close();
    }
}

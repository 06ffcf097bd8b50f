package io.jrxe.abi.cm;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.abi.c.Rdma;
import io.jrxe.abi.verbs.IbvCompChannel;
import io.jrxe.abi.verbs.IbvContext;
import io.jrxe.abi.verbs.IbvCq;
import io.jrxe.abi.verbs.IbvPd;
import io.jrxe.abi.verbs.IbvQp;
import io.jrxe.abi.verbs.IbvQpInitAttr;
import io.jrxe.abi.verbs.IbvSrq;
import java.util.List;
import java.util.function.LongFunction;

/** The queue pair, shared receive queue and completion queues that librdmacm makes for an ID. */
public final class RdmaCmQueues {
    /** One direction's members, in the ID and in the program's {@code ibv_qp_init_attr}. */
    private record Direction(Field.I64 cq, Field.I64 channel, Field.I64 givenCq, Field.I32 depth) {}

    private static final List<Direction> DIRECTIONS = List.of(
            new Direction(Rdma.CmId.SEND_CQ, Rdma.CmId.SEND_CQ_CHANNEL, Ibv.QpInitAttr.SEND_CQ, Ibv.QpCap.MAX_SEND_WR),
            new Direction(Rdma.CmId.RECV_CQ, Rdma.CmId.RECV_CQ_CHANNEL, Ibv.QpInitAttr.RECV_CQ, Ibv.QpCap.MAX_RECV_WR));

    private RdmaCmQueues() {}

    public static void createQp(RdmaCmId id, long pdOrNull, long init) {
        IbvPd pd = pd(id, pdOrNull);
        create(id, init, copy -> IbvQpInitAttr.read(pd, copy), Ibv.QpInitAttr.BYTES);
    }

    public static void createQpEx(RdmaCmId id, long init) {
        int mask = Ibv.QpInitAttrEx.COMP_MASK.get(init);
        IbvPd pd = pd(id, (mask & C.IBV_QP_INIT_ATTR_PD) != 0 ? Ibv.QpInitAttrEx.PD.get(init) : 0);
        Ibv.QpInitAttrEx.COMP_MASK.set(init, mask | C.IBV_QP_INIT_ATTR_PD);
        Ibv.QpInitAttrEx.PD.set(init, pd.address());
        create(id, init, IbvQpInitAttr::readEx, Ibv.QpInitAttrEx.BYTES);
    }

    /**
     * Works on a copy of {@code init}, because programs reuse one struct for many IDs, and each ID needs its own CQs.
     */
    private static void create(RdmaCmId id, long init, LongFunction<IbvQpInitAttr> reader, int initBytes) {
        if (IbvQp.find(Rdma.CmId.QP.get(id.address)) != null) {
            throw ErrnoException.invalid("The ID has a queue pair already.");
        }
        long copy = Memory.allocate(initBytes);
        try {
            Memory.copy(init, copy, initBytes);
            fillInMissingQueues(id, copy);
            IbvQpInitAttr initAttr = reader.apply(copy);
            IbvQp qp = IbvQp.of(initAttr, id.cmId.createQp(initAttr.domain(), initAttr.spec()));
            Rdma.CmId.QP.set(id.address, qp.address());
            Rdma.CmId.PD.set(id.address, initAttr.pd().address());
            Ibv.QpInitAttr.CAP.set(init, Ibv.QpInitAttr.CAP.get(copy));
        } catch (RuntimeException e) {
            destroyCompletionQueues(id);
            throw e;
        } finally {
            Memory.free(copy);
        }
    }

    private static IbvPd pd(RdmaCmId id, long pdOrNull) {
        if (Rdma.CmId.VERBS.get(id.address) == 0) {
            throw ErrnoException.invalid("The ID has no device yet. Resolve an address, or bind to one, first.");
        }
        return IbvPd.at(pdOrNull != 0 ? pdOrNull : Rdma.CmId.PD.get(id.address));
    }

    private static void fillInMissingQueues(RdmaCmId id, long init) {
        IbvContext context = IbvContext.at(Rdma.CmId.VERBS.get(id.address));
        for (Direction direction : DIRECTIONS) {
            if (direction.givenCq.get(init) == 0) {
                if (direction.cq.get(id.address) == 0) {
                    long channel = IbvCompChannel.create(context).address();
                    direction.channel.set(id.address, channel);
                    int depth = Math.max(1, direction.depth.get(Ibv.QpInitAttr.CAP.in(init)));
                    direction.cq.set(
                            id.address,
                            IbvCq.create(context, depth, id.address, channel, 0).address());
                }
                direction.givenCq.set(init, direction.cq.get(id.address));
            }
        }
        if (Ibv.QpInitAttr.SRQ.get(init) == 0) {
            Ibv.QpInitAttr.SRQ.set(init, Rdma.CmId.SRQ.get(id.address));
        }
    }

    /** The program may have destroyed the queue pair with {@code ibv_destroy_qp}. */
    public static void destroyQp(RdmaCmId id) {
        IbvQp qp = IbvQp.find(Rdma.CmId.QP.get(id.address));
        if (qp != null) {
            qp.destroy();
        }
        Rdma.CmId.QP.set(id.address, 0);
        destroyCompletionQueues(id);
    }

    private static void destroyCompletionQueues(RdmaCmId id) {
        for (Direction direction : DIRECTIONS) {
            if (direction.cq.get(id.address) != 0 && direction.channel.get(id.address) != 0) {
                IbvCq.at(direction.cq.get(id.address)).destroy();
                direction.cq.set(id.address, 0);
            }
            if (direction.channel.get(id.address) != 0) {
                IbvCompChannel.at(direction.channel.get(id.address)).destroy();
                direction.channel.set(id.address, 0);
            }
        }
    }

    public static void createSrq(RdmaCmId id, long pdOrNull, long init) {
        IbvPd pd = pd(id, pdOrNull);
        if (Rdma.CmId.SRQ.get(id.address) != 0) {
            throw ErrnoException.invalid("The ID has a shared receive queue already.");
        }
        Rdma.CmId.SRQ.set(id.address, IbvSrq.create(pd, init).address());
        Rdma.CmId.PD.set(id.address, pd.address());
    }

    public static void createSrqEx(RdmaCmId id, long init) {
        int mask = Ibv.SrqInitAttrEx.COMP_MASK.get(init);
        if ((mask & C.IBV_SRQ_INIT_ATTR_TYPE) != 0 && Ibv.SrqInitAttrEx.SRQ_TYPE.get(init) != C.IBV_SRQT_BASIC) {
            throw ErrnoException.unsupported("XRC and tag matching");
        }
        createSrq(id, (mask & C.IBV_SRQ_INIT_ATTR_PD) != 0 ? Ibv.SrqInitAttrEx.PD.get(init) : 0, init);
    }

    public static void destroySrq(RdmaCmId id) {
        if (Rdma.CmId.SRQ.get(id.address) != 0) {
            IbvSrq.at(Rdma.CmId.SRQ.get(id.address)).destroy();
            Rdma.CmId.SRQ.set(id.address, 0);
        }
    }
}

package io.jrxe.abi.cm;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.Failure;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.abi.c.Rdma;
import io.jrxe.abi.verbs.CompChannel;
import io.jrxe.abi.verbs.Context;
import io.jrxe.abi.verbs.Cq;
import io.jrxe.abi.verbs.Pd;
import io.jrxe.abi.verbs.Qp;
import io.jrxe.abi.verbs.QpInit;
import io.jrxe.abi.verbs.Srq;
import java.util.List;
import java.util.function.LongFunction;

/** The queue pair, shared receive queue and completion queues that librdmacm makes for an ID. */
public final class IdQueues {
    /** One direction's members, in the ID and in the program's {@code ibv_qp_init_attr}. */
    private record Side(Field.I64 cq, Field.I64 channel, Field.I64 givenCq, Field.I32 depth) {}

    private static final List<Side> SIDES = List.of(
            new Side(Rdma.CmId.SEND_CQ, Rdma.CmId.SEND_CQ_CHANNEL, Ibv.QpInitAttr.SEND_CQ, Ibv.QpCap.MAX_SEND_WR),
            new Side(Rdma.CmId.RECV_CQ, Rdma.CmId.RECV_CQ_CHANNEL, Ibv.QpInitAttr.RECV_CQ, Ibv.QpCap.MAX_RECV_WR));

    private IdQueues() {}

    public static void createQp(Id id, long pdOrNull, long init) {
        Pd pd = pd(id, pdOrNull);
        create(id, init, copy -> QpInit.read(pd, copy), Ibv.QpInitAttr.BYTES);
    }

    public static void createQpEx(Id id, long init) {
        int mask = Ibv.QpInitAttrEx.COMP_MASK.get(init);
        Pd pd = pd(id, (mask & C.IBV_QP_INIT_ATTR_PD) != 0 ? Ibv.QpInitAttrEx.PD.get(init) : 0);
        Ibv.QpInitAttrEx.COMP_MASK.set(init, mask | C.IBV_QP_INIT_ATTR_PD);
        Ibv.QpInitAttrEx.PD.set(init, pd.address());
        create(id, init, QpInit::readEx, Ibv.QpInitAttrEx.BYTES);
    }

    /** Works on a copy, since programs use one struct for many IDs, and each needs its own completion queues. */
    private static void create(Id id, long init, LongFunction<QpInit> reader, int initBytes) {
        if (Qp.find(Rdma.CmId.QP.get(id.address)) != null) {
            throw Failure.invalid("The ID has a queue pair already.");
        }
        long copy = Memory.allocate(initBytes);
        try {
            Memory.copy(init, copy, initBytes);
            supplyQueues(id, copy);
            QpInit asked = reader.apply(copy);
            Qp qp = Qp.of(asked, id.cmId.createQp(asked.domain(), asked.spec()));
            Rdma.CmId.QP.set(id.address, qp.address());
            Rdma.CmId.PD.set(id.address, asked.pd().address());
            Ibv.QpInitAttr.CAP.set(init, Ibv.QpInitAttr.CAP.get(copy));
        } catch (RuntimeException e) {
            destroyCompletionQueues(id);
            throw e;
        } finally {
            Memory.free(copy);
        }
    }

    private static Pd pd(Id id, long pdOrNull) {
        if (Rdma.CmId.VERBS.get(id.address) == 0) {
            throw Failure.invalid("The ID has no device yet. Resolve an address, or bind to one, first.");
        }
        return Pd.at(pdOrNull != 0 ? pdOrNull : Rdma.CmId.PD.get(id.address));
    }

    private static void supplyQueues(Id id, long init) {
        Context context = Context.at(Rdma.CmId.VERBS.get(id.address));
        for (Side side : SIDES) {
            if (side.givenCq.get(init) == 0) {
                if (side.cq.get(id.address) == 0) {
                    long channel = CompChannel.create(context).address();
                    side.channel.set(id.address, channel);
                    int depth = Math.max(1, side.depth.get(Ibv.QpInitAttr.CAP.in(init)));
                    side.cq.set(
                            id.address,
                            Cq.create(context, depth, id.address, channel, 0).address());
                }
                side.givenCq.set(init, side.cq.get(id.address));
            }
        }
        if (Ibv.QpInitAttr.SRQ.get(init) == 0) {
            Ibv.QpInitAttr.SRQ.set(init, Rdma.CmId.SRQ.get(id.address));
        }
    }

    /** The program may have destroyed the queue pair with {@code ibv_destroy_qp}. */
    public static void destroyQp(Id id) {
        Qp qp = Qp.find(Rdma.CmId.QP.get(id.address));
        if (qp != null) {
            qp.destroy();
        }
        Rdma.CmId.QP.set(id.address, 0);
        destroyCompletionQueues(id);
    }

    private static void destroyCompletionQueues(Id id) {
        for (Side side : SIDES) {
            if (side.cq.get(id.address) != 0 && side.channel.get(id.address) != 0) {
                Cq.at(side.cq.get(id.address)).destroy();
                side.cq.set(id.address, 0);
            }
            if (side.channel.get(id.address) != 0) {
                CompChannel.at(side.channel.get(id.address)).destroy();
                side.channel.set(id.address, 0);
            }
        }
    }

    public static void createSrq(Id id, long pdOrNull, long init) {
        Pd pd = pd(id, pdOrNull);
        if (Rdma.CmId.SRQ.get(id.address) != 0) {
            throw Failure.invalid("The ID has a shared receive queue already.");
        }
        Rdma.CmId.SRQ.set(id.address, Srq.create(pd, init).address());
        Rdma.CmId.PD.set(id.address, pd.address());
    }

    public static void createSrqEx(Id id, long init) {
        int mask = Ibv.SrqInitAttrEx.COMP_MASK.get(init);
        if ((mask & C.IBV_SRQ_INIT_ATTR_TYPE) != 0 && Ibv.SrqInitAttrEx.SRQ_TYPE.get(init) != C.IBV_SRQT_BASIC) {
            throw Failure.unsupported("XRC and tag matching");
        }
        createSrq(id, (mask & C.IBV_SRQ_INIT_ATTR_PD) != 0 ? Ibv.SrqInitAttrEx.PD.get(init) : 0, init);
    }

    public static void destroySrq(Id id) {
        if (Rdma.CmId.SRQ.get(id.address) != 0) {
            Srq.at(Rdma.CmId.SRQ.get(id.address)).destroy();
            Rdma.CmId.SRQ.set(id.address, 0);
        }
    }
}

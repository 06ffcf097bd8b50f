package io.jrxe.abi.verbs;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.Ibv;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;

/** The content of a {@code struct ibv_qp_init_attr} or {@code struct ibv_qp_init_attr_ex}. */
public record IbvQpInitAttr(long struct, IbvPd pd, QpSpec spec, boolean hasWrBuilder) {
    private static final int KNOWN_MASK =
            C.IBV_QP_INIT_ATTR_PD | C.IBV_QP_INIT_ATTR_CREATE_FLAGS | C.IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;

    public static IbvQpInitAttr read(IbvPd pd, long struct) {
        return new IbvQpInitAttr(struct, pd, readSpec(struct), false);
    }

    public static IbvQpInitAttr readEx(long struct) {
        int mask = Ibv.QpInitAttrEx.COMP_MASK.get(struct);
        ErrnoException.requireOnly(mask, KNOWN_MASK, "a QP's comp_mask");
        QpSpec spec = readSpec(struct);
        if ((mask & C.IBV_QP_INIT_ATTR_CREATE_FLAGS) != 0) {
            ErrnoException.requireOnly(Ibv.QpInitAttrEx.CREATE_FLAGS.get(struct), 0, "a QP's create_flags");
        }
        boolean hasWrBuilder = (mask & C.IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) != 0;
        if (hasWrBuilder) {
            long operations = Ibv.QpInitAttrEx.SEND_OPS_FLAGS.get(struct);
            ErrnoException.requireOnly(
                    operations, IbvWrBuilder.operationsOf(spec.type()), "this type's send_ops_flags");
        }
        IbvPd pd = IbvPd.at((mask & C.IBV_QP_INIT_ATTR_PD) != 0 ? Ibv.QpInitAttrEx.PD.get(struct) : 0);
        return new IbvQpInitAttr(struct, pd, spec, hasWrBuilder);
    }

    private static QpSpec readSpec(long struct) {
        int typeCode = Ibv.QpInitAttr.QP_TYPE.get(struct);
        QpType type = switch (typeCode) {
            case C.IBV_QPT_RC -> QpType.RC;
            case C.IBV_QPT_UC -> QpType.UC;
            case C.IBV_QPT_UD -> QpType.UD;
            default -> throw ErrnoException.unsupported("queue pairs of type " + typeCode + ", only RC, UC and UD");
        };
        long cap = Ibv.QpInitAttr.CAP.in(struct);
        QpSpec spec = new QpSpec(
                        type,
                        IbvCq.at(Ibv.QpInitAttr.SEND_CQ.get(struct)).queue,
                        IbvCq.at(Ibv.QpInitAttr.RECV_CQ.get(struct)).queue)
                .sendDepth(atLeastOne(Ibv.QpCap.MAX_SEND_WR.get(cap)))
                .maxSendEntries(atLeastOne(Ibv.QpCap.MAX_SEND_SGE.get(cap)))
                .maxInlineBytes(Ibv.QpCap.MAX_INLINE_DATA.get(cap))
                .signalAll(Ibv.QpInitAttr.SQ_SIG_ALL.get(struct) != 0);
        // As with rxe, inline data may use the space of a request's SGEs. Programs rely on getting some without asking.
        spec.maxInlineBytes(Math.max(spec.maxInlineBytes(), Math.clamp(spec.maxSendEntries(), 4, 32) * Ibv.Sge.BYTES));
        long srq = Ibv.QpInitAttr.SRQ.get(struct);
        return srq != 0
                ? spec.srq(IbvSrq.at(srq).queue).receiveDepth(0).maxReceiveEntries(0)
                : spec.receiveDepth(Ibv.QpCap.MAX_RECV_WR.get(cap)).maxReceiveEntries(Ibv.QpCap.MAX_RECV_SGE.get(cap));
    }

    private static int atLeastOne(int count) {
        return count == 0 ? 1 : count;
    }

    public ProtectionDomain domain() {
        return pd.domain;
    }

    /** Fills in a {@code struct ibv_qp_cap}. */
    static void writeCapacities(QpSpec spec, long out) {
        Ibv.QpCap.MAX_SEND_WR.set(out, spec.sendDepth());
        Ibv.QpCap.MAX_RECV_WR.set(out, spec.receiveDepth());
        Ibv.QpCap.MAX_SEND_SGE.set(out, spec.maxSendEntries());
        Ibv.QpCap.MAX_RECV_SGE.set(out, spec.maxReceiveEntries());
        Ibv.QpCap.MAX_INLINE_DATA.set(out, spec.maxInlineBytes());
    }
}

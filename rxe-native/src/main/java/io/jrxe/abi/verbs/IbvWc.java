package io.jrxe.abi.verbs;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.CallTrace;
import io.jrxe.abi.c.Ibv;
import io.jrxe.verbs.WorkCompletion;

/** The members of {@code struct ibv_wc}. */
public final class IbvWc {
    /**
     * Mellanox NICs put the IP version of a datagram in the service level, and UCX drops datagrams without it. The
     * completion does not have the IP version, so that of the device's first GID is used.
     */
    private static final int DATAGRAM_SERVICE_LEVEL =
            ProcessDevice.get().gids().getFirst().isIpv4() ? 2 : 1;

    private IbvWc() {}

    static void write(WorkCompletion completion, long out) {
        Ibv.Wc.WR_ID.set(out, completion.id());
        Ibv.Wc.STATUS.set(out, status(completion));
        Ibv.Wc.OPCODE.set(out, opcode(completion));
        Ibv.Wc.VENDOR_ERR.set(out, 0);
        Ibv.Wc.BYTE_LEN.set(out, (int) completion.length());
        Ibv.Wc.IMM_DATA.set(out, immediateOrKey(completion));
        Ibv.Wc.QP_NUM.set(out, completion.qpNumber());
        Ibv.Wc.SRC_QP.set(out, completion.sourceQpNumber());
        Ibv.Wc.WC_FLAGS.set(out, flags(completion));
        Ibv.Wc.PKEY_INDEX.set(out, 0);
        Ibv.Wc.SLID.set(out, 0);
        Ibv.Wc.SL.set(out, serviceLevel(completion));
        Ibv.Wc.DLID_PATH_BITS.set(out, 0);
    }

    /** Also traces the cause of an error, because {@code struct ibv_wc} has no member for it. */
    static int status(WorkCompletion completion) {
        if (CallTrace.ENABLED && !completion.succeeded()) {
            CallTrace.line("completion " + Long.toUnsignedString(completion.id()) + ": " + completion.explain());
        }
        return completion.status().code();
    }

    public static int opcode(WorkCompletion completion) {
        return switch (completion.operation()) {
            case SEND -> C.IBV_WC_SEND;
            case WRITE -> C.IBV_WC_RDMA_WRITE;
            case READ -> C.IBV_WC_RDMA_READ;
            case COMPARE_AND_SWAP -> C.IBV_WC_COMP_SWAP;
            case FETCH_AND_ADD -> C.IBV_WC_FETCH_ADD;
            case ATOMIC_WRITE -> C.IBV_WC_ATOMIC_WRITE;
            case FLUSH -> C.Flush.IBV_WC_FLUSH;
            case BIND_WINDOW -> C.IBV_WC_BIND_MW;
            case LOCAL_INVALIDATE -> C.IBV_WC_LOCAL_INV;
            case RECEIVE -> C.IBV_WC_RECV;
            case RECEIVE_WRITE_IMMEDIATE -> C.IBV_WC_RECV_RDMA_WITH_IMM;
        };
    }

    /** Returns the union of {@code imm_data}, in network order, and {@code invalidated_rkey}, in host order. */
    public static int immediateOrKey(WorkCompletion completion) {
        if (completion.hasImmediate()) {
            return Integer.reverseBytes(completion.immediate());
        }
        return completion.hasInvalidatedKey() ? completion.invalidatedKey() : 0;
    }

    public static int serviceLevel(WorkCompletion completion) {
        return completion.hasGrh() ? DATAGRAM_SERVICE_LEVEL : 0;
    }

    public static int flags(WorkCompletion completion) {
        return (completion.hasGrh() ? C.IBV_WC_GRH : 0)
                | (completion.hasImmediate() ? C.IBV_WC_WITH_IMM : 0)
                | (completion.hasInvalidatedKey() ? C.IBV_WC_WITH_INV : 0);
    }
}

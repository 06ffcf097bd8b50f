package io.jrxe.daemon.abi;

/** The constants of {@code verbs.h} that also cross the kernel's interface. */
public final class Ibv {
    public static final int IBV_QP_STATE = 1;
    public static final int IBV_QP_CUR_STATE = 1 << 1;
    public static final int IBV_QP_EN_SQD_ASYNC_NOTIFY = 1 << 2;
    public static final int IBV_QP_ACCESS_FLAGS = 1 << 3;
    public static final int IBV_QP_PKEY_INDEX = 1 << 4;
    public static final int IBV_QP_PORT = 1 << 5;
    public static final int IBV_QP_QKEY = 1 << 6;
    public static final int IBV_QP_AV = 1 << 7;
    public static final int IBV_QP_PATH_MTU = 1 << 8;
    public static final int IBV_QP_TIMEOUT = 1 << 9;
    public static final int IBV_QP_RETRY_CNT = 1 << 10;
    public static final int IBV_QP_RNR_RETRY = 1 << 11;
    public static final int IBV_QP_RQ_PSN = 1 << 12;
    public static final int IBV_QP_MAX_QP_RD_ATOMIC = 1 << 13;
    public static final int IBV_QP_ALT_PATH = 1 << 14;
    public static final int IBV_QP_MIN_RNR_TIMER = 1 << 15;
    public static final int IBV_QP_SQ_PSN = 1 << 16;
    public static final int IBV_QP_MAX_DEST_RD_ATOMIC = 1 << 17;
    public static final int IBV_QP_PATH_MIG_STATE = 1 << 18;
    public static final int IBV_QP_CAP = 1 << 19;
    public static final int IBV_QP_DEST_QPN = 1 << 20;

    public static final int IBV_QPT_RC = 2;
    public static final int IBV_QPT_UC = 3;
    public static final int IBV_QPT_UD = 4;

    public static final int IBV_ACCESS_ON_DEMAND = 1 << 6;
    public static final int IBV_ACCESS_HUGETLB = 1 << 7;
    public static final int IBV_ACCESS_OPTIONAL_FIRST = 1 << 20;

    public static final int IBV_REREG_MR_CHANGE_TRANSLATION = 1;
    public static final int IBV_REREG_MR_CHANGE_PD = 2;
    public static final int IBV_REREG_MR_CHANGE_ACCESS = 4;

    public static final int IBV_MW_TYPE_1 = 1;
    public static final int IBV_MW_TYPE_2 = 2;

    public static final int IBV_SRQ_MAX_WR = 1;
    public static final int IBV_SRQ_LIMIT = 2;

    public static final int IBV_WR_RDMA_WRITE = 0;
    public static final int IBV_WR_RDMA_WRITE_WITH_IMM = 1;
    public static final int IBV_WR_SEND = 2;
    public static final int IBV_WR_SEND_WITH_IMM = 3;
    public static final int IBV_WR_RDMA_READ = 4;
    public static final int IBV_WR_ATOMIC_CMP_AND_SWP = 5;
    public static final int IBV_WR_ATOMIC_FETCH_AND_ADD = 6;
    public static final int IBV_WR_LOCAL_INV = 7;
    public static final int IBV_WR_BIND_MW = 8;
    public static final int IBV_WR_SEND_WITH_INV = 9;

    public static final int IBV_SEND_FENCE = 1;
    public static final int IBV_SEND_SIGNALED = 2;
    public static final int IBV_SEND_SOLICITED = 4;
    public static final int IBV_SEND_INLINE = 8;

    public static final int IBV_WC_SEND = 0;
    public static final int IBV_WC_RDMA_WRITE = 1;
    public static final int IBV_WC_RDMA_READ = 2;
    public static final int IBV_WC_COMP_SWAP = 3;
    public static final int IBV_WC_FETCH_ADD = 4;
    public static final int IBV_WC_BIND_MW = 5;
    public static final int IBV_WC_LOCAL_INV = 6;
    public static final int IBV_WC_RECV = 128;
    public static final int IBV_WC_RECV_RDMA_WITH_IMM = 129;

    public static final int IBV_WC_GRH = 1;
    public static final int IBV_WC_WITH_IMM = 2;
    public static final int IBV_WC_WITH_INV = 8;

    public static final int IBV_EVENT_CQ_ERR = 0;
    public static final int IBV_EVENT_QP_FATAL = 1;
    public static final int IBV_EVENT_QP_REQ_ERR = 2;
    public static final int IBV_EVENT_QP_ACCESS_ERR = 3;
    public static final int IBV_MIG_MIGRATED = 0;
    public static final int IBV_EVENT_DEVICE_FATAL = 8;
    public static final int IBV_EVENT_COMM_EST = 4;
    public static final int IBV_EVENT_SQ_DRAINED = 5;
    public static final int IBV_EVENT_PORT_ACTIVE = 9;
    public static final int IBV_EVENT_PORT_ERR = 10;
    public static final int IBV_EVENT_SRQ_LIMIT_REACHED = 15;
    public static final int IBV_EVENT_QP_LAST_WQE_REACHED = 16;
    public static final int IBV_EVENT_GID_CHANGE = 18;

    public static final int IBV_DEVICE_CURR_QP_STATE_MOD = 1 << 7;
    public static final int IBV_DEVICE_PORT_ACTIVE_EVENT = 1 << 10;
    public static final int IBV_DEVICE_SYS_IMAGE_GUID = 1 << 11;
    public static final int IBV_DEVICE_RC_RNR_NAK_GEN = 1 << 12;
    public static final int IBV_DEVICE_SRQ_RESIZE = 1 << 13;
    public static final int IBV_DEVICE_MEM_WINDOW = 1 << 17;
    public static final int IBV_DEVICE_MEM_MGT_EXTENSIONS = 1 << 21;
    public static final int IBV_DEVICE_MEM_WINDOW_TYPE_2B = 1 << 24;
    public static final int IBV_ATOMIC_HCA = 1;

    public static final int IBV_ODP_SUPPORT = 1;
    public static final int IBV_ODP_SUPPORT_IMPLICIT = 2;
    public static final int IBV_ODP_SUPPORT_SEND = 1;
    public static final int IBV_ODP_SUPPORT_RECV = 2;
    public static final int IBV_ODP_SUPPORT_WRITE = 4;
    public static final int IBV_ODP_SUPPORT_READ = 8;
    public static final int IBV_ODP_SUPPORT_ATOMIC = 16;
    public static final int IBV_ODP_SUPPORT_SRQ_RECV = 32;

    public static final int IBV_PORT_DOWN = 1;
    public static final int IBV_PORT_ACTIVE = 4;
    public static final int IBV_PORT_CM_SUP = 1 << 16;
    public static final int IBV_LINK_LAYER_ETHERNET = 2;
    public static final int IBV_QPF_GRH_REQUIRED = 1;
    public static final int IBV_RATE_10_GBPS = 3;

    private Ibv() {}

    /** What rdma-core added after release 44, whose headers the tests use. */
    public static final class Since45 {
        public static final int WR_FLUSH = 14;
        public static final int WR_ATOMIC_WRITE = 15;
        public static final int WC_FLUSH = 8;
        public static final int WC_ATOMIC_WRITE = 9;
        public static final int FLUSH_GLOBAL = 1;
        public static final int FLUSH_PERSISTENT = 2;
        public static final int FLUSH_MR = 1;
        public static final int ODP_SUPPORT_FLUSH = 64;
        public static final int ODP_SUPPORT_ATOMIC_WRITE = 128;
        public static final long DEVICE_FLUSH_GLOBAL = 1L << 38;
        public static final long DEVICE_FLUSH_PERSISTENT = 1L << 39;
        public static final long DEVICE_ATOMIC_WRITE = 1L << 40;

        // Members of rxe_send_wqe.
        public static final Field WQE_FLUSH_RKEY = new Field("wr.wr.flush.rkey", 36, 4);
        public static final Field WQE_FLUSH_TYPE = new Field("wr.wr.flush.type", 40, 1);
        public static final Field WQE_FLUSH_LEVEL = new Field("wr.wr.flush.level", 41, 1);

        private Since45() {}
    }
}

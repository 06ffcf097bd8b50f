package io.jrxe.daemon.abi;

/** The structs of {@code rdma_user_rxe.h}, which the rxe provider shares with its driver. */
public final class RxeAbi {
    private RxeAbi() {}

    @CStruct("rxe_queue_buf")
    public static final class Queue {
        public static final int BYTES = 384;
        public static final Field LOG2_ELEM_SIZE = new Field("log2_elem_size", 0, 4);
        public static final Field INDEX_MASK = new Field("index_mask", 4, 4);
        public static final Field PRODUCER_INDEX = new Field("producer_index", 128, 4);
        public static final Field CONSUMER_INDEX = new Field("consumer_index", 256, 4);
    }

    @CStruct("mminfo")
    public static final class MmapInfo {
        public static final int BYTES = 16;
        public static final Field OFFSET = new Field("offset", 0, 8);
        public static final Field SIZE = new Field("size", 8, 4);
    }

    @CStruct("rxe_create_qp_resp")
    public static final class CreateQpResponse {
        public static final int BYTES = 32;
        public static final Field RQ_MI = new Field("rq_mi", 0, 16);
        public static final Field SQ_MI = new Field("sq_mi", 16, 16);
    }

    @CStruct("rxe_create_srq_resp")
    public static final class CreateSrqResponse {
        public static final int BYTES = 24;
        public static final Field MI = new Field("mi", 0, 16);
        public static final Field SRQ_NUM = new Field("srq_num", 16, 4);
    }

    @CStruct("rxe_create_ah_resp")
    public static final class CreateAhResponse {
        public static final int BYTES = 8;
        public static final Field AH_NUM = new Field("ah_num", 0, 4);
    }

    @CStruct("rxe_modify_srq_cmd")
    public static final class ModifySrq {
        public static final int BYTES = 8;
        public static final Field MMAP_INFO_ADDR = new Field("mmap_info_addr", 0, 8);
    }

    @CStruct("rxe_sge")
    public static final class Sge {
        public static final int BYTES = 16;
        public static final Field ADDR = new Field("addr", 0, 8);
        public static final Field LENGTH = new Field("length", 8, 4);
        public static final Field LKEY = new Field("lkey", 12, 4);
    }

    @CStruct("rxe_send_wqe")
    public static final class SendWqe {
        public static final int BYTES = 208;
        public static final Field WR_ID = new Field("wr.wr_id", 0, 8);
        public static final Field OPCODE = new Field("wr.opcode", 12, 4);
        public static final Field SEND_FLAGS = new Field("wr.send_flags", 16, 4);
        public static final Field IMMEDIATE = new Field("wr.ex.imm_data", 20, 4);
        public static final Field REMOTE_ADDR = new Field("wr.wr.rdma.remote_addr", 24, 8);
        public static final Field RKEY = new Field("wr.wr.rdma.rkey", 32, 4);
        public static final Field COMPARE_ADD = new Field("wr.wr.atomic.compare_add", 32, 8);
        public static final Field SWAP = new Field("wr.wr.atomic.swap", 40, 8);
        public static final Field ATOMIC_RKEY = new Field("wr.wr.atomic.rkey", 48, 4);
        public static final Field REMOTE_QPN = new Field("wr.wr.ud.remote_qpn", 24, 4);
        public static final Field REMOTE_QKEY = new Field("wr.wr.ud.remote_qkey", 28, 4);
        public static final Field AH_NUM = new Field("wr.wr.ud.ah_num", 36, 4);
        public static final Field MW_ADDR = new Field("wr.wr.mw.addr", 24, 8);
        public static final Field MW_LENGTH = new Field("wr.wr.mw.length", 32, 8);
        public static final Field MR_LKEY = new Field("wr.wr.mw.mr_lkey", 40, 4);
        public static final Field MW_RKEY = new Field("wr.wr.mw.mw_rkey", 44, 4);
        public static final Field MW_NEW_RKEY = new Field("wr.wr.mw.rkey", 48, 4);
        public static final Field MW_ACCESS = new Field("wr.wr.mw.access", 52, 4);
        public static final Field LENGTH = new Field("dma.length", 184, 4);
        public static final Field NUM_SGE = new Field("dma.num_sge", 196, 4);
    }

    @CStruct("rxe_recv_wqe")
    public static final class RecvWqe {
        public static final int BYTES = 40;
        public static final Field WR_ID = new Field("wr_id", 0, 8);
        public static final Field NUM_SGE = new Field("dma.num_sge", 28, 4);
    }
}

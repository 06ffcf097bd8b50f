package io.jrxe.abi.c;

import io.jrxe.abi.c.Field.Be16;
import io.jrxe.abi.c.Field.Be64;
import io.jrxe.abi.c.Field.Embedded;
import io.jrxe.abi.c.Field.I32;
import io.jrxe.abi.c.Field.I64;
import io.jrxe.abi.c.Field.U16;
import io.jrxe.abi.c.Field.U8;

/**
 * The structs of libibverbs, as far as they are used. {@code SendWr.NUM_SGE} is {@code num_sge} in {@code struct
 * ibv_send_wr}, and a test checks every number here against the real headers.
 */
public final class Ibv {
    /** Some structs hold a {@code pthread_mutex_t}, which on AArch64 is this much longer than on x86-64. */
    static final int MUTEX_EXTRA = "aarch64".equals(System.getProperty("os.arch")) ? 8 : 0;

    private Ibv() {}

    public interface Device {
        int BYTES = 664;
        I32 NODE_TYPE = new I32(16);
        I32 TRANSPORT_TYPE = new I32(20);
        Embedded NAME = new Embedded(24, 64);
        Embedded DEV_NAME = new Embedded(88, 64);
        Embedded DEV_PATH = new Embedded(152, 256);
        Embedded IBDEV_PATH = new Embedded(408, 256);
    }

    public interface Context {
        int BYTES = 328 + MUTEX_EXTRA;
        I64 DEVICE = new I64(0);
        I32 CMD_FD = new I32(264);
        I32 ASYNC_FD = new I32(268);
        I32 NUM_COMP_VECTORS = new I32(272);
        I64 ABI_COMPAT = new I64(320 + MUTEX_EXTRA);
    }

    public interface DeviceAttr {
        int BYTES = 232;
        Embedded FW_VER = new Embedded(0, 64);
        Be64 NODE_GUID = new Be64(64);
        Be64 SYS_IMAGE_GUID = new Be64(72);
        I64 MAX_MR_SIZE = new I64(80);
        I64 PAGE_SIZE_CAP = new I64(88);
        I32 VENDOR_ID = new I32(96);
        I32 MAX_QP = new I32(108);
        I32 MAX_QP_WR = new I32(112);
        I32 DEVICE_CAP_FLAGS = new I32(116);
        I32 MAX_SGE = new I32(120);
        I32 MAX_SGE_RD = new I32(124);
        I32 MAX_CQ = new I32(128);
        I32 MAX_CQE = new I32(132);
        I32 MAX_MR = new I32(136);
        I32 MAX_PD = new I32(140);
        I32 MAX_QP_RD_ATOM = new I32(144);
        I32 MAX_RES_RD_ATOM = new I32(152);
        I32 MAX_QP_INIT_RD_ATOM = new I32(156);
        I32 ATOMIC_CAP = new I32(164);
        I32 MAX_MW = new I32(176);
        I32 MAX_MCAST_GRP = new I32(188);
        I32 MAX_MCAST_QP_ATTACH = new I32(192);
        I32 MAX_TOTAL_MCAST_QP_ATTACH = new I32(196);
        I32 MAX_AH = new I32(200);
        I32 MAX_SRQ = new I32(212);
        I32 MAX_SRQ_WR = new I32(216);
        I32 MAX_SRQ_SGE = new I32(220);
        U16 MAX_PKEYS = new U16(224);
        U8 LOCAL_CA_ACK_DELAY = new U8(226);
        U8 PHYS_PORT_CNT = new U8(227);
    }

    public interface DeviceAttrEx {
        int BYTES = 400;
        I64 DEVICE_CAP_FLAGS_EX = new I64(280);
        I32 PHYS_PORT_CNT_EX = new I32(396);
    }

    public interface PortAttr {
        int BYTES = 52;
        I32 STATE = new I32(0);
        I32 MAX_MTU = new I32(4);
        I32 ACTIVE_MTU = new I32(8);
        I32 GID_TBL_LEN = new I32(12);
        I32 PORT_CAP_FLAGS = new I32(16);
        I32 MAX_MSG_SZ = new I32(20);
        U16 PKEY_TBL_LEN = new U16(32);
        U8 MAX_VL_NUM = new U8(39);
        U8 ACTIVE_WIDTH = new U8(43);
        U8 ACTIVE_SPEED = new U8(44);
        U8 PHYS_STATE = new U8(45);
        U8 LINK_LAYER = new U8(46);
        U8 FLAGS = new U8(47);
    }

    public interface GidEntry {
        int BYTES = 32;
        Embedded GID = new Embedded(0, 16);
        I32 GID_INDEX = new I32(16);
        I32 PORT_NUM = new I32(20);
        I32 GID_TYPE = new I32(24);
        I32 NDEV_IFINDEX = new I32(28);
    }

    public interface AsyncEvent {
        int BYTES = 16;

        @CName("element.qp")
        I64 ELEMENT = new I64(0);

        I32 EVENT_TYPE = new I32(8);
    }

    public interface Pd {
        int BYTES = 16;
        I64 CONTEXT = new I64(0);
    }

    public interface Mr {
        int BYTES = 48;
        I64 CONTEXT = new I64(0);
        I64 PD = new I64(8);
        I64 ADDR = new I64(16);
        I64 LENGTH = new I64(24);
        I32 LKEY = new I32(36);
        I32 RKEY = new I32(40);
    }

    public interface Mw {
        int BYTES = 32;
        I64 CONTEXT = new I64(0);
        I64 PD = new I64(8);
        I32 RKEY = new I32(16);
        I32 TYPE = new I32(24);
    }

    public interface MwBind {
        int BYTES = 48;
        I64 WR_ID = new I64(0);
        I32 SEND_FLAGS = new I32(8);
        Embedded BIND_INFO = new Embedded(16, 32);
    }

    public interface MwBindInfo {
        int BYTES = 32;
        I64 MR = new I64(0);
        I64 ADDR = new I64(8);
        I64 LENGTH = new I64(16);
        I32 MW_ACCESS_FLAGS = new I32(24);
    }

    public interface Ah {
        int BYTES = 24;
        I64 CONTEXT = new I64(0);
        I64 PD = new I64(8);
    }

    public interface AhAttr {
        int BYTES = 32;

        @CName("grh.dgid")
        Embedded DGID = new Embedded(0, 16);

        @CName("grh.flow_label")
        I32 FLOW_LABEL = new I32(16);

        @CName("grh.sgid_index")
        U8 SGID_INDEX = new U8(20);

        @CName("grh.hop_limit")
        U8 HOP_LIMIT = new U8(21);

        @CName("grh.traffic_class")
        U8 TRAFFIC_CLASS = new U8(22);

        U8 IS_GLOBAL = new U8(29);
        U8 PORT_NUM = new U8(30);
    }

    public interface CompChannel {
        int BYTES = 16;
        I64 CONTEXT = new I64(0);
        I32 FD = new I32(8);
        I32 REFCNT = new I32(12);
    }

    public interface Cq {
        int BYTES = 128 + MUTEX_EXTRA;
        I64 CONTEXT = new I64(0);
        I64 CHANNEL = new I64(8);
        I64 CQ_CONTEXT = new I64(16);
        I32 CQE = new I32(28);
    }

    public interface CqEx {
        int BYTES = 288 + MUTEX_EXTRA;
        I32 STATUS = new I32(132 + MUTEX_EXTRA);
        I64 WR_ID = new I64(136 + MUTEX_EXTRA);
    }

    public interface CqInitAttrEx {
        int BYTES = 56;
        I32 CQE = new I32(0);
        I64 CQ_CONTEXT = new I64(8);
        I64 CHANNEL = new I64(16);
        I32 COMP_VECTOR = new I32(24);
        I64 WC_FLAGS = new I64(32);
        I32 COMP_MASK = new I32(40);
        I32 FLAGS = new I32(44);
    }

    public interface Wc {
        int BYTES = 48;
        I64 WR_ID = new I64(0);
        I32 STATUS = new I32(8);
        I32 OPCODE = new I32(12);
        I32 BYTE_LEN = new I32(20);
        I32 IMM_DATA = new I32(24);
        I32 QP_NUM = new I32(28);
        I32 SRC_QP = new I32(32);
        I32 WC_FLAGS = new I32(36);
        I32 VENDOR_ERR = new I32(16);
        U16 PKEY_INDEX = new U16(40);
        U16 SLID = new U16(42);
        U8 SL = new U8(44);
        U8 DLID_PATH_BITS = new U8(45);
    }

    public interface Srq {
        int BYTES = 128 + MUTEX_EXTRA;
        I64 CONTEXT = new I64(0);
        I64 SRQ_CONTEXT = new I64(8);
        I64 PD = new I64(16);
    }

    public interface SrqAttr {
        int BYTES = 12;
        I32 MAX_WR = new I32(0);
        I32 MAX_SGE = new I32(4);
        I32 SRQ_LIMIT = new I32(8);
    }

    public interface SrqInitAttr {
        int BYTES = 24;
        I64 SRQ_CONTEXT = new I64(0);
        Embedded ATTR = new Embedded(8, 12);
    }

    public interface SrqInitAttrEx {
        int BYTES = 64;
        I32 COMP_MASK = new I32(20);
        I32 SRQ_TYPE = new I32(24);
        I64 PD = new I64(32);
    }

    public interface Qp {
        int BYTES = 160 + MUTEX_EXTRA;
        I64 CONTEXT = new I64(0);
        I64 QP_CONTEXT = new I64(8);
        I64 PD = new I64(16);
        I64 SEND_CQ = new I64(24);
        I64 RECV_CQ = new I64(32);
        I64 SRQ = new I64(40);
        I32 QP_NUM = new I32(52);
        I32 STATE = new I32(56);
        I32 QP_TYPE = new I32(60);
    }

    public interface QpEx {
        int BYTES = 352 + MUTEX_EXTRA;
        I64 WR_ID = new I64(168 + MUTEX_EXTRA);
        I32 WR_FLAGS = new I32(176 + MUTEX_EXTRA);
    }

    public interface QpCap {
        int BYTES = 20;
        I32 MAX_SEND_WR = new I32(0);
        I32 MAX_RECV_WR = new I32(4);
        I32 MAX_SEND_SGE = new I32(8);
        I32 MAX_RECV_SGE = new I32(12);
        I32 MAX_INLINE_DATA = new I32(16);
    }

    public interface QpInitAttr {
        int BYTES = 64;
        I64 QP_CONTEXT = new I64(0);
        I64 SEND_CQ = new I64(8);
        I64 RECV_CQ = new I64(16);
        I64 SRQ = new I64(24);
        Embedded CAP = new Embedded(32, 20);
        I32 QP_TYPE = new I32(52);
        I32 SQ_SIG_ALL = new I32(56);
    }

    public interface QpInitAttrEx {
        int BYTES = 136;
        I32 COMP_MASK = new I32(60);
        I64 PD = new I64(64);
        I32 CREATE_FLAGS = new I32(80);
        I64 SEND_OPS_FLAGS = new I64(128);
    }

    public interface QpAttr {
        int BYTES = 144;
        I32 QP_STATE = new I32(0);
        I32 CUR_QP_STATE = new I32(4);
        I32 PATH_MTU = new I32(8);
        I32 QKEY = new I32(16);
        I32 RQ_PSN = new I32(20);
        I32 SQ_PSN = new I32(24);
        I32 DEST_QP_NUM = new I32(28);
        I32 QP_ACCESS_FLAGS = new I32(32);
        Embedded CAP = new Embedded(36, 20);
        Embedded AH_ATTR = new Embedded(56, 32);
        U16 PKEY_INDEX = new U16(120);
        U8 EN_SQD_ASYNC_NOTIFY = new U8(124);
        U8 SQ_DRAINING = new U8(125);
        U8 MAX_RD_ATOMIC = new U8(126);
        U8 MAX_DEST_RD_ATOMIC = new U8(127);
        U8 MIN_RNR_TIMER = new U8(128);
        U8 PORT_NUM = new U8(129);
        U8 TIMEOUT = new U8(130);
        U8 RETRY_CNT = new U8(131);
        U8 RNR_RETRY = new U8(132);
    }

    public interface Sge {
        int BYTES = 16;
        I64 ADDR = new I64(0);
        I32 LENGTH = new I32(8);
        I32 LKEY = new I32(12);
    }

    public interface DataBuf {
        int BYTES = 16;
        I64 ADDR = new I64(0);
        I64 LENGTH = new I64(8);
    }

    public interface SendWr {
        int BYTES = 128;
        I64 WR_ID = new I64(0);
        I64 NEXT = new I64(8);
        I64 SG_LIST = new I64(16);
        I32 NUM_SGE = new I32(24);
        I32 OPCODE = new I32(28);
        I32 SEND_FLAGS = new I32(32);
        I32 IMM_DATA = new I32(36);
        I32 INVALIDATE_RKEY = new I32(36);

        @CName("wr.rdma.remote_addr")
        I64 REMOTE_ADDR = new I64(40);

        @CName("wr.rdma.rkey")
        I32 RKEY = new I32(48);

        @CName("wr.atomic.compare_add")
        I64 COMPARE_ADD = new I64(48);

        @CName("wr.atomic.swap")
        I64 SWAP = new I64(56);

        @CName("wr.atomic.rkey")
        I32 ATOMIC_RKEY = new I32(64);

        @CName("wr.ud.ah")
        I64 AH = new I64(40);

        @CName("wr.ud.remote_qpn")
        I32 REMOTE_QPN = new I32(48);

        @CName("wr.ud.remote_qkey")
        I32 REMOTE_QKEY = new I32(52);

        @CName("bind_mw.mw")
        I64 MW = new I64(80);

        @CName("bind_mw.rkey")
        I32 BIND_RKEY = new I32(88);

        @CName("bind_mw.bind_info")
        Embedded BIND_INFO = new Embedded(96, 32);
    }

    public interface RecvWr {
        int BYTES = 32;
        I64 WR_ID = new I64(0);
        I64 NEXT = new I64(8);
        I64 SG_LIST = new I64(16);
        I32 NUM_SGE = new I32(24);
    }

    public interface SaPathRec {
        int BYTES = 64;
        Embedded DGID = new Embedded(0, 16);
        Embedded SGID = new Embedded(16, 16);
        U8 HOP_LIMIT = new U8(44);
        U8 TRAFFIC_CLASS = new U8(45);
        I32 REVERSIBLE = new I32(48);
        U8 NUMB_PATH = new U8(52);
        Be16 PKEY = new Be16(54);
        U8 MTU = new U8(58);
    }

    @CName("verbs_context")
    public interface VerbsContext {
        int BYTES = 648 + MUTEX_EXTRA;
        I64 SZ = new I64(312);
        Embedded CONTEXT = new Embedded(320, 328 + MUTEX_EXTRA);
    }
}

package io.jrxe.abi.c;

import io.jrxe.abi.c.Field.Be16;
import io.jrxe.abi.c.Field.Embedded;
import io.jrxe.abi.c.Field.I32;
import io.jrxe.abi.c.Field.I64;
import io.jrxe.abi.c.Field.U8;

/** The structs of librdmacm, named as in {@link Ibv}. */
public final class Rdma {
    private Rdma() {}

    public interface EventChannel {
        int BYTES = 4;
        I32 FD = new I32(0);
    }

    public interface CmId {
        int BYTES = 416;
        I64 VERBS = new I64(0);
        I64 CHANNEL = new I64(8);
        I64 CONTEXT = new I64(16);
        I64 QP = new I64(24);

        @CName("route.addr.src_storage")
        Embedded SRC_STORAGE = new Embedded(32, 128);

        @CName("route.addr.dst_storage")
        Embedded DST_STORAGE = new Embedded(160, 128);

        @CName("route.addr.addr.ibaddr.sgid")
        Embedded SGID = new Embedded(288, 16);

        @CName("route.addr.addr.ibaddr.dgid")
        Embedded DGID = new Embedded(304, 16);

        @CName("route.addr.addr.ibaddr.pkey")
        Be16 PKEY = new Be16(320);

        @CName("route.path_rec")
        I64 PATH_REC = new I64(328);

        @CName("route.num_paths")
        I32 NUM_PATHS = new I32(336);

        I32 PS = new I32(344);
        U8 PORT_NUM = new U8(348);
        I64 EVENT = new I64(352);
        I64 SEND_CQ_CHANNEL = new I64(360);
        I64 SEND_CQ = new I64(368);
        I64 RECV_CQ_CHANNEL = new I64(376);
        I64 RECV_CQ = new I64(384);
        I64 SRQ = new I64(392);
        I64 PD = new I64(400);
        I32 QP_TYPE = new I32(408);
    }

    public interface CmEvent {
        int BYTES = 80;
        I64 ID = new I64(0);
        I64 LISTEN_ID = new I64(8);
        I32 EVENT = new I32(16);
        I32 STATUS = new I32(20);
        Embedded PARAM = new Embedded(24, 56);
    }

    public interface ConnParam {
        int BYTES = 24;
        I64 PRIVATE_DATA = new I64(0);
        U8 PRIVATE_DATA_LEN = new U8(8);
        U8 RESPONDER_RESOURCES = new U8(9);
        U8 INITIATOR_DEPTH = new U8(10);
        U8 FLOW_CONTROL = new U8(11);
        U8 RETRY_COUNT = new U8(12);
        U8 RNR_RETRY_COUNT = new U8(13);
        U8 SRQ = new U8(14);
        I32 QP_NUM = new I32(16);
    }

    public interface UdParam {
        int BYTES = 56;
        I64 PRIVATE_DATA = new I64(0);
        U8 PRIVATE_DATA_LEN = new U8(8);
        Embedded AH_ATTR = new Embedded(16, 32);
        I32 QP_NUM = new I32(48);
        I32 QKEY = new I32(52);
    }

    public interface Addrinfo {
        int BYTES = 96;
        I32 AI_FLAGS = new I32(0);
        I32 AI_FAMILY = new I32(4);
        I32 AI_QP_TYPE = new I32(8);
        I32 AI_PORT_SPACE = new I32(12);
        I32 AI_SRC_LEN = new I32(16);
        I32 AI_DST_LEN = new I32(20);
        I64 AI_SRC_ADDR = new I64(24);
        I64 AI_DST_ADDR = new I64(32);
        I64 AI_NEXT = new I64(88);
    }

    public interface CmJoinMcAttrEx {
        int BYTES = 16;
        I32 COMP_MASK = new I32(0);
        I32 JOIN_FLAGS = new I32(4);
        I64 ADDR = new I64(8);
    }
}

package io.jrxe.daemon.abi;

import java.util.Set;

/** The structs of {@code rdma_user_cm.h}. */
public final class Ucma {
    private Ucma() {}

    /** The members of {@code rdma_ucm_write_cm_event}, which is newer than the headers that the tests use. */
    public static final class Since60 {
        public static final Field WRITE_EVENT_ID = new Field("id", 0, 4);
        public static final Field WRITE_EVENT_TYPE = new Field("event", 8, 4);
        public static final Field WRITE_EVENT_STATUS = new Field("status", 12, 4);
        public static final Field WRITE_EVENT_ARG = new Field("param.arg", 16, 8);

        /** RDMA_CM_EVENT_USER and RDMA_CM_EVENT_INTERNAL. */
        public static final Set<Integer> WRITABLE_EVENTS = Set.of(18, 19);
    }

    @CStruct("rdma_ucm_cmd_hdr")
    public static final class Header {
        public static final int BYTES = 8;
        public static final Field CMD = new Field("cmd", 0, 4);
        public static final Field IN = new Field("in", 4, 2);
        public static final Field OUT = new Field("out", 6, 2);
    }

    @CStruct("rdma_ucm_create_id")
    public static final class CreateId {
        public static final int BYTES = 24;
        public static final Field UID = new Field("uid", 0, 8);
        public static final Field RESPONSE = new Field("response", 8, 8);
        public static final Field PS = new Field("ps", 16, 2);
    }

    @CStruct("rdma_ucm_create_id_resp")
    public static final class CreateIdResponse {
        public static final int BYTES = 4;
        public static final Field ID = new Field("id", 0, 4);
    }

    @CStruct("rdma_ucm_destroy_id")
    public static final class DestroyId {
        public static final int BYTES = 16;
        public static final Field RESPONSE = new Field("response", 0, 8);
        public static final Field ID = new Field("id", 8, 4);
    }

    @CStruct("rdma_ucm_destroy_id_resp")
    public static final class DestroyIdResponse {
        public static final int BYTES = 4;
        public static final Field EVENTS_REPORTED = new Field("events_reported", 0, 4);
    }

    @CStruct("rdma_ucm_bind_ip")
    public static final class BindIp {
        public static final int BYTES = 40;
        public static final Field ADDR = new Field("addr", 8, 28);
        public static final Field ID = new Field("id", 36, 4);
    }

    @CStruct("rdma_ucm_resolve_ip")
    public static final class ResolveIp {
        public static final int BYTES = 64;
        public static final Field SRC_ADDR = new Field("src_addr", 0, 28);
        public static final Field DST_ADDR = new Field("dst_addr", 28, 28);
        public static final Field ID = new Field("id", 56, 4);
    }

    @CStruct("rdma_ucm_resolve_route")
    public static final class ResolveRoute {
        public static final int BYTES = 8;
        public static final Field ID = new Field("id", 0, 4);
    }

    @CStruct("rdma_ucm_query")
    public static final class Query {
        public static final int BYTES = 16;
        public static final Field RESPONSE = new Field("response", 0, 8);
        public static final Field ID = new Field("id", 8, 4);
    }

    @CStruct("rdma_ucm_query_route_resp")
    public static final class QueryRouteResponse {
        public static final int BYTES = 208;
        public static final Field NODE_GUID = new Field("node_guid", 0, 8);
        public static final Field PATH = new Field("ib_route[0]", 8, 64);
        public static final Field SRC_ADDR = new Field("src_addr", 136, 28);
        public static final Field DST_ADDR = new Field("dst_addr", 164, 28);
        public static final Field NUM_PATHS = new Field("num_paths", 192, 4);
        public static final Field PORT_NUM = new Field("port_num", 196, 1);
        public static final Field IBDEV_INDEX = new Field("ibdev_index", 200, 4);
    }

    @CStruct("ib_user_path_rec")
    public static final class PathRecord {
        public static final int BYTES = 64;
        public static final Field DGID = new Field("dgid", 0, 16);
        public static final Field SGID = new Field("sgid", 16, 16);
        public static final Field REVERSIBLE = new Field("reversible", 44, 4);
        public static final Field MTU = new Field("mtu", 48, 4);
        public static final Field PKEY = new Field("pkey", 52, 2);
        public static final Field HOP_LIMIT = new Field("hop_limit", 54, 1);
        public static final Field TRAFFIC_CLASS = new Field("traffic_class", 55, 1);
        public static final Field NUMB_PATH = new Field("numb_path", 56, 1);
        public static final Field MTU_SELECTOR = new Field("mtu_selector", 58, 1);
        public static final Field RATE_SELECTOR = new Field("rate_selector", 59, 1);
        public static final Field RATE = new Field("rate", 60, 1);
        public static final Field PACKET_LIFE_TIME_SELECTOR = new Field("packet_life_time_selector", 61, 1);
        public static final Field PACKET_LIFE_TIME = new Field("packet_life_time", 62, 1);
    }

    @CStruct("rdma_ucm_conn_param")
    public static final class ConnParam {
        public static final int BYTES = 272;
        public static final Field QP_NUM = new Field("qp_num", 0, 4);
        public static final Field PRIVATE_DATA = new Field("private_data", 8, 256);
        public static final Field PRIVATE_DATA_LEN = new Field("private_data_len", 264, 1);
        public static final Field SRQ = new Field("srq", 265, 1);
        public static final Field RESPONDER_RESOURCES = new Field("responder_resources", 266, 1);
        public static final Field INITIATOR_DEPTH = new Field("initiator_depth", 267, 1);
        public static final Field FLOW_CONTROL = new Field("flow_control", 268, 1);
        public static final Field RETRY_COUNT = new Field("retry_count", 269, 1);
        public static final Field RNR_RETRY_COUNT = new Field("rnr_retry_count", 270, 1);
        public static final Field VALID = new Field("valid", 271, 1);
    }

    @CStruct("rdma_ucm_ud_param")
    public static final class UdParam {
        public static final int BYTES = 304;
        public static final Field QP_NUM = new Field("qp_num", 0, 4);
        public static final Field QKEY = new Field("qkey", 4, 4);
        public static final Field AH_ATTR = new Field("ah_attr", 8, 32);
        public static final Field PRIVATE_DATA = new Field("private_data", 40, 256);
        public static final Field PRIVATE_DATA_LEN = new Field("private_data_len", 296, 1);
    }

    @CStruct("rdma_ucm_connect")
    public static final class Connect {
        public static final int BYTES = 288;
        public static final Field CONN_PARAM = new Field("conn_param", 0, 272);
        public static final Field ID = new Field("id", 272, 4);
        public static final Field ECE = new Field("ece", 280, 8);
    }

    @CStruct("rdma_ucm_listen")
    public static final class Listen {
        public static final int BYTES = 8;
        public static final Field ID = new Field("id", 0, 4);
        public static final Field BACKLOG = new Field("backlog", 4, 4);
    }

    @CStruct("rdma_ucm_accept")
    public static final class Accept {
        public static final int BYTES = 296;
        public static final Field UID = new Field("uid", 0, 8);
        public static final Field CONN_PARAM = new Field("conn_param", 8, 272);
        public static final Field ID = new Field("id", 280, 4);
        public static final Field ECE = new Field("ece", 288, 8);
    }

    @CStruct("rdma_ucm_reject")
    public static final class Reject {
        public static final int BYTES = 264;
        public static final Field ID = new Field("id", 0, 4);
        public static final Field PRIVATE_DATA_LEN = new Field("private_data_len", 4, 1);
        public static final Field PRIVATE_DATA = new Field("private_data", 8, 256);
    }

    @CStruct("rdma_ucm_disconnect")
    public static final class Disconnect {
        public static final int BYTES = 4;
        public static final Field ID = new Field("id", 0, 4);
    }

    @CStruct("rdma_ucm_init_qp_attr")
    public static final class InitQpAttr {
        public static final int BYTES = 16;
        public static final Field RESPONSE = new Field("response", 0, 8);
        public static final Field ID = new Field("id", 8, 4);
        public static final Field QP_STATE = new Field("qp_state", 12, 4);
    }

    @CStruct("rdma_ucm_notify")
    public static final class Notify {
        public static final int BYTES = 8;
        public static final Field ID = new Field("id", 0, 4);
        public static final Field EVENT = new Field("event", 4, 4);
    }

    @CStruct("rdma_ucm_join_ip_mcast")
    public static final class JoinIpMcast {
        public static final int BYTES = 48;
        public static final Field RESPONSE = new Field("response", 0, 8);
        public static final Field UID = new Field("uid", 8, 8);
        public static final Field ADDR = new Field("addr", 16, 28);
        public static final Field ID = new Field("id", 44, 4);
    }

    @CStruct("rdma_ucm_get_event")
    public static final class GetEvent {
        public static final int BYTES = 8;
        public static final Field RESPONSE = new Field("response", 0, 8);
    }

    @CStruct("rdma_ucm_event_resp")
    public static final class EventResponse {
        public static final int BYTES = 336;
        public static final Field UID = new Field("uid", 0, 8);
        public static final Field ID = new Field("id", 8, 4);
        public static final Field EVENT = new Field("event", 12, 4);
        public static final Field STATUS = new Field("status", 16, 4);
        public static final Field CONN = new Field("param.conn", 20, 272);
        public static final Field UD = new Field("param.ud", 20, 304);
        public static final Field RESERVED = new Field("reserved", 324, 4);
    }

    @CStruct("rdma_ucm_set_option")
    public static final class SetOption {
        public static final int BYTES = 24;
        public static final Field OPTVAL = new Field("optval", 0, 8);
        public static final Field ID = new Field("id", 8, 4);
        public static final Field LEVEL = new Field("level", 12, 4);
        public static final Field OPTNAME = new Field("optname", 16, 4);
        public static final Field OPTLEN = new Field("optlen", 20, 4);
    }

    @CStruct("rdma_ucm_migrate_id")
    public static final class MigrateId {
        public static final int BYTES = 16;
        public static final Field RESPONSE = new Field("response", 0, 8);
        public static final Field ID = new Field("id", 8, 4);
        public static final Field FD = new Field("fd", 12, 4);
    }

    @CStruct("rdma_ucm_migrate_resp")
    public static final class MigrateResponse {
        public static final int BYTES = 4;
        public static final Field EVENTS_REPORTED = new Field("events_reported", 0, 4);
    }
}

package io.jrxe.daemon.abi;

/** The structs of {@code ib_user_verbs.h}. */
public final class Uverbs {
    private Uverbs() {}

    @CStruct("ib_uverbs_cmd_hdr")
    public static final class Header {
        public static final int BYTES = 8;
        public static final Field COMMAND = new Field("command", 0, 4);
        public static final Field IN_WORDS = new Field("in_words", 4, 2);
        public static final Field OUT_WORDS = new Field("out_words", 6, 2);
    }

    @CStruct("ib_uverbs_ex_cmd_hdr")
    public static final class ExHeader {
        public static final int BYTES = 16;
        public static final Field RESPONSE = new Field("response", 0, 8);
        public static final Field PROVIDER_IN_WORDS = new Field("provider_in_words", 8, 2);
        public static final Field PROVIDER_OUT_WORDS = new Field("provider_out_words", 10, 2);
    }

    @CStruct("ib_uverbs_get_context")
    public static final class GetContext {
        public static final int BYTES = 8;
        public static final Field RESPONSE = new Field("response", 0, 8);
    }

    @CStruct("ib_uverbs_get_context_resp")
    public static final class GetContextResponse {
        public static final int BYTES = 8;
        public static final Field ASYNC_FD = new Field("async_fd", 0, 4);
        public static final Field NUM_COMP_VECTORS = new Field("num_comp_vectors", 4, 4);
    }

    @CStruct("ib_uverbs_query_device")
    public static final class QueryDevice {
        public static final int BYTES = 8;
    }

    @CStruct("ib_uverbs_query_device_resp")
    public static final class QueryDeviceResponse {
        public static final int BYTES = 176;
        public static final Field FW_VER = new Field("fw_ver", 0, 8);
        public static final Field NODE_GUID = new Field("node_guid", 8, 8);
        public static final Field SYS_IMAGE_GUID = new Field("sys_image_guid", 16, 8);
        public static final Field MAX_MR_SIZE = new Field("max_mr_size", 24, 8);
        public static final Field PAGE_SIZE_CAP = new Field("page_size_cap", 32, 8);
        public static final Field VENDOR_ID = new Field("vendor_id", 40, 4);
        public static final Field MAX_QP = new Field("max_qp", 52, 4);
        public static final Field MAX_QP_WR = new Field("max_qp_wr", 56, 4);
        public static final Field DEVICE_CAP_FLAGS = new Field("device_cap_flags", 60, 4);
        public static final Field MAX_SGE = new Field("max_sge", 64, 4);
        public static final Field MAX_SGE_RD = new Field("max_sge_rd", 68, 4);
        public static final Field MAX_CQ = new Field("max_cq", 72, 4);
        public static final Field MAX_CQE = new Field("max_cqe", 76, 4);
        public static final Field MAX_MR = new Field("max_mr", 80, 4);
        public static final Field MAX_PD = new Field("max_pd", 84, 4);
        public static final Field MAX_QP_RD_ATOM = new Field("max_qp_rd_atom", 88, 4);
        public static final Field MAX_RES_RD_ATOM = new Field("max_res_rd_atom", 96, 4);
        public static final Field MAX_QP_INIT_RD_ATOM = new Field("max_qp_init_rd_atom", 100, 4);
        public static final Field ATOMIC_CAP = new Field("atomic_cap", 108, 4);
        public static final Field MAX_MW = new Field("max_mw", 120, 4);
        public static final Field MAX_MCAST_GRP = new Field("max_mcast_grp", 132, 4);
        public static final Field MAX_MCAST_QP_ATTACH = new Field("max_mcast_qp_attach", 136, 4);
        public static final Field MAX_TOTAL_MCAST_QP_ATTACH = new Field("max_total_mcast_qp_attach", 140, 4);
        public static final Field MAX_AH = new Field("max_ah", 144, 4);
        public static final Field MAX_SRQ = new Field("max_srq", 156, 4);
        public static final Field MAX_SRQ_WR = new Field("max_srq_wr", 160, 4);
        public static final Field MAX_SRQ_SGE = new Field("max_srq_sge", 164, 4);
        public static final Field MAX_PKEYS = new Field("max_pkeys", 168, 2);
        public static final Field LOCAL_CA_ACK_DELAY = new Field("local_ca_ack_delay", 170, 1);
        public static final Field PHYS_PORT_CNT = new Field("phys_port_cnt", 171, 1);
    }

    @CStruct("ib_uverbs_ex_query_device")
    public static final class ExQueryDevice {
        public static final int BYTES = 8;
    }

    @CStruct("ib_uverbs_ex_query_device_resp")
    public static final class ExQueryDeviceResponse {
        public static final int BYTES = 304;
        public static final Field RESPONSE_LENGTH = new Field("response_length", 180, 4);
        public static final Field ODP_CAPS = new Field("odp_caps.general_caps", 184, 8);
        public static final Field RC_ODP_CAPS = new Field("odp_caps.per_transport_caps.rc_odp_caps", 192, 4);
        public static final Field UC_ODP_CAPS = new Field("odp_caps.per_transport_caps.uc_odp_caps", 196, 4);
        public static final Field UD_ODP_CAPS = new Field("odp_caps.per_transport_caps.ud_odp_caps", 200, 4);
        public static final Field DEVICE_CAP_FLAGS_EX = new Field("device_cap_flags_ex", 224, 8);
    }

    @CStruct("ib_uverbs_query_port")
    public static final class QueryPort {
        public static final int BYTES = 16;
        public static final Field PORT_NUM = new Field("port_num", 8, 1);
    }

    @CStruct("ib_uverbs_query_port_resp")
    public static final class QueryPortResponse {
        public static final int BYTES = 40;
        public static final Field PORT_CAP_FLAGS = new Field("port_cap_flags", 0, 4);
        public static final Field MAX_MSG_SZ = new Field("max_msg_sz", 4, 4);
        public static final Field GID_TBL_LEN = new Field("gid_tbl_len", 16, 4);
        public static final Field PKEY_TBL_LEN = new Field("pkey_tbl_len", 20, 2);
        public static final Field STATE = new Field("state", 26, 1);
        public static final Field MAX_MTU = new Field("max_mtu", 27, 1);
        public static final Field ACTIVE_MTU = new Field("active_mtu", 28, 1);
        public static final Field MAX_VL_NUM = new Field("max_vl_num", 30, 1);
        public static final Field ACTIVE_WIDTH = new Field("active_width", 34, 1);
        public static final Field ACTIVE_SPEED = new Field("active_speed", 35, 1);
        public static final Field PHYS_STATE = new Field("phys_state", 36, 1);
        public static final Field LINK_LAYER = new Field("link_layer", 37, 1);
        public static final Field FLAGS = new Field("flags", 38, 1);
    }

    @CStruct("ib_uverbs_alloc_pd")
    public static final class AllocPd {
        public static final int BYTES = 8;
    }

    @CStruct("ib_uverbs_alloc_pd_resp")
    public static final class AllocPdResponse {
        public static final int BYTES = 4;
        public static final Field PD_HANDLE = new Field("pd_handle", 0, 4);
    }

    @CStruct("ib_uverbs_dealloc_pd")
    public static final class DeallocPd {
        public static final int BYTES = 4;
        public static final Field PD_HANDLE = new Field("pd_handle", 0, 4);
    }

    @CStruct("ib_uverbs_reg_mr")
    public static final class RegMr {
        public static final int BYTES = 40;
        public static final Field START = new Field("start", 8, 8);
        public static final Field LENGTH = new Field("length", 16, 8);
        public static final Field HCA_VA = new Field("hca_va", 24, 8);
        public static final Field PD_HANDLE = new Field("pd_handle", 32, 4);
        public static final Field ACCESS_FLAGS = new Field("access_flags", 36, 4);
    }

    @CStruct("ib_uverbs_reg_mr_resp")
    public static final class RegMrResponse {
        public static final int BYTES = 12;
        public static final Field MR_HANDLE = new Field("mr_handle", 0, 4);
        public static final Field LKEY = new Field("lkey", 4, 4);
        public static final Field RKEY = new Field("rkey", 8, 4);
    }

    @CStruct("ib_uverbs_rereg_mr")
    public static final class ReregMr {
        public static final int BYTES = 48;
        public static final Field MR_HANDLE = new Field("mr_handle", 8, 4);
        public static final Field FLAGS = new Field("flags", 12, 4);
        public static final Field START = new Field("start", 16, 8);
        public static final Field LENGTH = new Field("length", 24, 8);
        public static final Field HCA_VA = new Field("hca_va", 32, 8);
        public static final Field PD_HANDLE = new Field("pd_handle", 40, 4);
        public static final Field ACCESS_FLAGS = new Field("access_flags", 44, 4);
    }

    @CStruct("ib_uverbs_rereg_mr_resp")
    public static final class ReregMrResponse {
        public static final int BYTES = 8;
        public static final Field LKEY = new Field("lkey", 0, 4);
        public static final Field RKEY = new Field("rkey", 4, 4);
    }

    @CStruct("ib_uverbs_dereg_mr")
    public static final class DeregMr {
        public static final int BYTES = 4;
        public static final Field MR_HANDLE = new Field("mr_handle", 0, 4);
    }

    @CStruct("ib_uverbs_alloc_mw")
    public static final class AllocMw {
        public static final int BYTES = 16;
        public static final Field PD_HANDLE = new Field("pd_handle", 8, 4);
        public static final Field MW_TYPE = new Field("mw_type", 12, 1);
    }

    @CStruct("ib_uverbs_alloc_mw_resp")
    public static final class AllocMwResponse {
        public static final int BYTES = 8;
        public static final Field MW_HANDLE = new Field("mw_handle", 0, 4);
        public static final Field RKEY = new Field("rkey", 4, 4);
    }

    @CStruct("ib_uverbs_dealloc_mw")
    public static final class DeallocMw {
        public static final int BYTES = 4;
        public static final Field MW_HANDLE = new Field("mw_handle", 0, 4);
    }

    @CStruct("ib_uverbs_create_comp_channel")
    public static final class CreateCompChannel {
        public static final int BYTES = 8;
    }

    @CStruct("ib_uverbs_create_comp_channel_resp")
    public static final class CreateCompChannelResponse {
        public static final int BYTES = 4;
        public static final Field FD = new Field("fd", 0, 4);
    }

    @CStruct("ib_uverbs_create_cq")
    public static final class CreateCq {
        public static final int BYTES = 32;
        public static final Field USER_HANDLE = new Field("user_handle", 8, 8);
        public static final Field CQE = new Field("cqe", 16, 4);
        public static final Field COMP_VECTOR = new Field("comp_vector", 20, 4);
        public static final Field COMP_CHANNEL = new Field("comp_channel", 24, 4);
    }

    @CStruct("ib_uverbs_ex_create_cq")
    public static final class ExCreateCq {
        public static final int BYTES = 32;
        public static final Field COMP_MASK = new Field("comp_mask", 20, 4);
        public static final Field FLAGS = new Field("flags", 24, 4);
    }

    @CStruct("ib_uverbs_create_cq_resp")
    public static final class CreateCqResponse {
        public static final int BYTES = 8;
        public static final Field CQ_HANDLE = new Field("cq_handle", 0, 4);
        public static final Field CQE = new Field("cqe", 4, 4);
    }

    @CStruct("ib_uverbs_ex_create_cq_resp")
    public static final class ExCreateCqResponse {
        public static final int BYTES = 16;
        public static final Field RESPONSE_LENGTH = new Field("response_length", 12, 4);
    }

    @CStruct("ib_uverbs_resize_cq")
    public static final class ResizeCq {
        public static final int BYTES = 16;
        public static final Field CQ_HANDLE = new Field("cq_handle", 8, 4);
        public static final Field CQE = new Field("cqe", 12, 4);
    }

    @CStruct("ib_uverbs_resize_cq_resp")
    public static final class ResizeCqResponse {
        public static final int BYTES = 8;
        public static final Field CQE = new Field("cqe", 0, 4);
    }

    @CStruct("ib_uverbs_req_notify_cq")
    public static final class ReqNotifyCq {
        public static final int BYTES = 8;
        public static final Field CQ_HANDLE = new Field("cq_handle", 0, 4);
        public static final Field SOLICITED_ONLY = new Field("solicited_only", 4, 4);
    }

    @CStruct("ib_uverbs_destroy_cq")
    public static final class DestroyCq {
        public static final int BYTES = 16;
        public static final Field CQ_HANDLE = new Field("cq_handle", 8, 4);
    }

    @CStruct("ib_uverbs_destroy_cq_resp")
    public static final class DestroyCqResponse {
        public static final int BYTES = 8;
        public static final Field COMP_EVENTS_REPORTED = new Field("comp_events_reported", 0, 4);
        public static final Field ASYNC_EVENTS_REPORTED = new Field("async_events_reported", 4, 4);
    }

    @CStruct("ib_uverbs_wc")
    public static final class Wc {
        public static final int BYTES = 48;
        public static final Field WR_ID = new Field("wr_id", 0, 8);
        public static final Field STATUS = new Field("status", 8, 4);
        public static final Field OPCODE = new Field("opcode", 12, 4);
        public static final Field VENDOR_ERR = new Field("vendor_err", 16, 4);
        public static final Field BYTE_LEN = new Field("byte_len", 20, 4);
        public static final Field IMMEDIATE = new Field("ex.imm_data", 24, 4);
        public static final Field QP_NUM = new Field("qp_num", 28, 4);
        public static final Field SRC_QP = new Field("src_qp", 32, 4);
        public static final Field WC_FLAGS = new Field("wc_flags", 36, 4);
        public static final Field SL = new Field("sl", 44, 1);
        public static final Field PORT_NUM = new Field("port_num", 46, 1);
    }

    @CStruct("ib_uverbs_create_qp")
    public static final class CreateQp {
        public static final int BYTES = 56;
        public static final Field USER_HANDLE = new Field("user_handle", 8, 8);
        public static final Field PD_HANDLE = new Field("pd_handle", 16, 4);
        public static final Field SEND_CQ_HANDLE = new Field("send_cq_handle", 20, 4);
        public static final Field RECV_CQ_HANDLE = new Field("recv_cq_handle", 24, 4);
        public static final Field SRQ_HANDLE = new Field("srq_handle", 28, 4);
        public static final Field MAX_SEND_WR = new Field("max_send_wr", 32, 4);
        public static final Field MAX_RECV_WR = new Field("max_recv_wr", 36, 4);
        public static final Field MAX_SEND_SGE = new Field("max_send_sge", 40, 4);
        public static final Field MAX_RECV_SGE = new Field("max_recv_sge", 44, 4);
        public static final Field MAX_INLINE_DATA = new Field("max_inline_data", 48, 4);
        public static final Field SQ_SIG_ALL = new Field("sq_sig_all", 52, 1);
        public static final Field QP_TYPE = new Field("qp_type", 53, 1);
        public static final Field IS_SRQ = new Field("is_srq", 54, 1);
    }

    @CStruct("ib_uverbs_ex_create_qp")
    public static final class ExCreateQp {
        public static final int BYTES = 64;
        public static final Field COMP_MASK = new Field("comp_mask", 48, 4);
        public static final Field CREATE_FLAGS = new Field("create_flags", 52, 4);
    }

    @CStruct("ib_uverbs_create_qp_resp")
    public static final class CreateQpResponse {
        public static final int BYTES = 32;
        public static final Field QP_HANDLE = new Field("qp_handle", 0, 4);
        public static final Field QPN = new Field("qpn", 4, 4);
        public static final Field MAX_SEND_WR = new Field("max_send_wr", 8, 4);
        public static final Field MAX_RECV_WR = new Field("max_recv_wr", 12, 4);
        public static final Field MAX_SEND_SGE = new Field("max_send_sge", 16, 4);
        public static final Field MAX_RECV_SGE = new Field("max_recv_sge", 20, 4);
        public static final Field MAX_INLINE_DATA = new Field("max_inline_data", 24, 4);
    }

    @CStruct("ib_uverbs_ex_create_qp_resp")
    public static final class ExCreateQpResponse {
        public static final int BYTES = 40;
        public static final Field RESPONSE_LENGTH = new Field("response_length", 36, 4);
    }

    @CStruct("ib_uverbs_qp_dest")
    public static final class QpDest {
        public static final int BYTES = 32;
        public static final Field DGID = new Field("dgid", 0, 16);
        public static final Field FLOW_LABEL = new Field("flow_label", 16, 4);
        public static final Field SGID_INDEX = new Field("sgid_index", 24, 1);
        public static final Field HOP_LIMIT = new Field("hop_limit", 25, 1);
        public static final Field TRAFFIC_CLASS = new Field("traffic_class", 26, 1);
        public static final Field IS_GLOBAL = new Field("is_global", 30, 1);
        public static final Field PORT_NUM = new Field("port_num", 31, 1);
    }

    @CStruct("ib_uverbs_ah_attr")
    public static final class AhAttr {
        public static final int BYTES = 32;
        public static final Field DGID = new Field("grh.dgid", 0, 16);
        public static final Field FLOW_LABEL = new Field("grh.flow_label", 16, 4);
        public static final Field SGID_INDEX = new Field("grh.sgid_index", 20, 1);
        public static final Field HOP_LIMIT = new Field("grh.hop_limit", 21, 1);
        public static final Field TRAFFIC_CLASS = new Field("grh.traffic_class", 22, 1);
        public static final Field IS_GLOBAL = new Field("is_global", 29, 1);
        public static final Field PORT_NUM = new Field("port_num", 30, 1);
    }

    @CStruct("ib_uverbs_modify_qp")
    public static final class ModifyQp {
        public static final int BYTES = 112;
        public static final Field DEST = new Field("dest", 0, 32);
        public static final Field QP_HANDLE = new Field("qp_handle", 64, 4);
        public static final Field ATTR_MASK = new Field("attr_mask", 68, 4);
        public static final Field QKEY = new Field("qkey", 72, 4);
        public static final Field RQ_PSN = new Field("rq_psn", 76, 4);
        public static final Field SQ_PSN = new Field("sq_psn", 80, 4);
        public static final Field DEST_QP_NUM = new Field("dest_qp_num", 84, 4);
        public static final Field QP_ACCESS_FLAGS = new Field("qp_access_flags", 88, 4);
        public static final Field PKEY_INDEX = new Field("pkey_index", 92, 2);
        public static final Field QP_STATE = new Field("qp_state", 96, 1);
        public static final Field CUR_QP_STATE = new Field("cur_qp_state", 97, 1);
        public static final Field PATH_MTU = new Field("path_mtu", 98, 1);
        public static final Field EN_SQD_ASYNC_NOTIFY = new Field("en_sqd_async_notify", 100, 1);
        public static final Field MAX_RD_ATOMIC = new Field("max_rd_atomic", 101, 1);
        public static final Field MAX_DEST_RD_ATOMIC = new Field("max_dest_rd_atomic", 102, 1);
        public static final Field MIN_RNR_TIMER = new Field("min_rnr_timer", 103, 1);
        public static final Field PORT_NUM = new Field("port_num", 104, 1);
        public static final Field TIMEOUT = new Field("timeout", 105, 1);
        public static final Field RETRY_CNT = new Field("retry_cnt", 106, 1);
        public static final Field RNR_RETRY = new Field("rnr_retry", 107, 1);
    }

    @CStruct("ib_uverbs_query_qp")
    public static final class QueryQp {
        public static final int BYTES = 16;
        public static final Field QP_HANDLE = new Field("qp_handle", 8, 4);
    }

    @CStruct("ib_uverbs_query_qp_resp")
    public static final class QueryQpResponse {
        public static final int BYTES = 128;
        public static final Field DEST = new Field("dest", 0, 32);
        public static final Field MAX_SEND_WR = new Field("max_send_wr", 64, 4);
        public static final Field MAX_RECV_WR = new Field("max_recv_wr", 68, 4);
        public static final Field MAX_SEND_SGE = new Field("max_send_sge", 72, 4);
        public static final Field MAX_RECV_SGE = new Field("max_recv_sge", 76, 4);
        public static final Field MAX_INLINE_DATA = new Field("max_inline_data", 80, 4);
        public static final Field QKEY = new Field("qkey", 84, 4);
        public static final Field RQ_PSN = new Field("rq_psn", 88, 4);
        public static final Field SQ_PSN = new Field("sq_psn", 92, 4);
        public static final Field DEST_QP_NUM = new Field("dest_qp_num", 96, 4);
        public static final Field QP_ACCESS_FLAGS = new Field("qp_access_flags", 100, 4);
        public static final Field QP_STATE = new Field("qp_state", 108, 1);
        public static final Field CUR_QP_STATE = new Field("cur_qp_state", 109, 1);
        public static final Field PATH_MTU = new Field("path_mtu", 110, 1);
        public static final Field SQ_DRAINING = new Field("sq_draining", 112, 1);
        public static final Field MAX_RD_ATOMIC = new Field("max_rd_atomic", 113, 1);
        public static final Field MAX_DEST_RD_ATOMIC = new Field("max_dest_rd_atomic", 114, 1);
        public static final Field MIN_RNR_TIMER = new Field("min_rnr_timer", 115, 1);
        public static final Field PORT_NUM = new Field("port_num", 116, 1);
        public static final Field TIMEOUT = new Field("timeout", 117, 1);
        public static final Field RETRY_CNT = new Field("retry_cnt", 118, 1);
        public static final Field RNR_RETRY = new Field("rnr_retry", 119, 1);
        public static final Field SQ_SIG_ALL = new Field("sq_sig_all", 122, 1);
    }

    @CStruct("ib_uverbs_qp_attr")
    public static final class QpAttr {
        public static final int BYTES = 144;
        public static final Field QP_ATTR_MASK = new Field("qp_attr_mask", 0, 4);
        public static final Field QP_STATE = new Field("qp_state", 4, 4);
        public static final Field PATH_MTU = new Field("path_mtu", 12, 4);
        public static final Field QKEY = new Field("qkey", 20, 4);
        public static final Field RQ_PSN = new Field("rq_psn", 24, 4);
        public static final Field SQ_PSN = new Field("sq_psn", 28, 4);
        public static final Field DEST_QP_NUM = new Field("dest_qp_num", 32, 4);
        public static final Field QP_ACCESS_FLAGS = new Field("qp_access_flags", 36, 4);
        public static final Field AH_ATTR = new Field("ah_attr", 40, 32);
        public static final Field MAX_RD_ATOMIC = new Field("max_rd_atomic", 130, 1);
        public static final Field MAX_DEST_RD_ATOMIC = new Field("max_dest_rd_atomic", 131, 1);
        public static final Field MIN_RNR_TIMER = new Field("min_rnr_timer", 132, 1);
        public static final Field PORT_NUM = new Field("port_num", 133, 1);
        public static final Field TIMEOUT = new Field("timeout", 134, 1);
        public static final Field RETRY_CNT = new Field("retry_cnt", 135, 1);
        public static final Field RNR_RETRY = new Field("rnr_retry", 136, 1);
    }

    @CStruct("ib_uverbs_destroy_qp")
    public static final class DestroyQp {
        public static final int BYTES = 16;
        public static final Field QP_HANDLE = new Field("qp_handle", 8, 4);
    }

    @CStruct("ib_uverbs_destroy_qp_resp")
    public static final class DestroyQpResponse {
        public static final int BYTES = 4;
        public static final Field EVENTS_REPORTED = new Field("events_reported", 0, 4);
    }

    @CStruct("ib_uverbs_post_send")
    public static final class PostSend {
        public static final int BYTES = 24;
        public static final Field QP_HANDLE = new Field("qp_handle", 8, 4);
        public static final Field WR_COUNT = new Field("wr_count", 12, 4);
    }

    @CStruct("ib_uverbs_post_send_resp")
    public static final class PostSendResponse {
        public static final int BYTES = 4;
    }

    @CStruct("ib_uverbs_attach_mcast")
    public static final class AttachMcast {
        public static final int BYTES = 24;
        public static final Field GID = new Field("gid", 0, 16);
        public static final Field QP_HANDLE = new Field("qp_handle", 16, 4);
    }

    @CStruct("ib_uverbs_create_ah")
    public static final class CreateAh {
        public static final int BYTES = 56;
        public static final Field PD_HANDLE = new Field("pd_handle", 16, 4);
        public static final Field ATTR = new Field("attr", 24, 32);
    }

    @CStruct("ib_uverbs_create_ah_resp")
    public static final class CreateAhResponse {
        public static final int BYTES = 4;
        public static final Field AH_HANDLE = new Field("ah_handle", 0, 4);
    }

    @CStruct("ib_uverbs_destroy_ah")
    public static final class DestroyAh {
        public static final int BYTES = 4;
        public static final Field AH_HANDLE = new Field("ah_handle", 0, 4);
    }

    @CStruct("ib_uverbs_create_srq")
    public static final class CreateSrq {
        public static final int BYTES = 32;
        public static final Field USER_HANDLE = new Field("user_handle", 8, 8);
        public static final Field PD_HANDLE = new Field("pd_handle", 16, 4);
        public static final Field MAX_WR = new Field("max_wr", 20, 4);
        public static final Field MAX_SGE = new Field("max_sge", 24, 4);
        public static final Field SRQ_LIMIT = new Field("srq_limit", 28, 4);
    }

    @CStruct("ib_uverbs_create_srq_resp")
    public static final class CreateSrqResponse {
        public static final int BYTES = 16;
        public static final Field SRQ_HANDLE = new Field("srq_handle", 0, 4);
        public static final Field MAX_WR = new Field("max_wr", 4, 4);
        public static final Field MAX_SGE = new Field("max_sge", 8, 4);
    }

    @CStruct("ib_uverbs_modify_srq")
    public static final class ModifySrq {
        public static final int BYTES = 16;
        public static final Field SRQ_HANDLE = new Field("srq_handle", 0, 4);
        public static final Field ATTR_MASK = new Field("attr_mask", 4, 4);
        public static final Field MAX_WR = new Field("max_wr", 8, 4);
        public static final Field SRQ_LIMIT = new Field("srq_limit", 12, 4);
    }

    @CStruct("ib_uverbs_query_srq")
    public static final class QuerySrq {
        public static final int BYTES = 16;
        public static final Field SRQ_HANDLE = new Field("srq_handle", 8, 4);
    }

    @CStruct("ib_uverbs_query_srq_resp")
    public static final class QuerySrqResponse {
        public static final int BYTES = 16;
        public static final Field MAX_WR = new Field("max_wr", 0, 4);
        public static final Field MAX_SGE = new Field("max_sge", 4, 4);
        public static final Field SRQ_LIMIT = new Field("srq_limit", 8, 4);
    }

    @CStruct("ib_uverbs_destroy_srq")
    public static final class DestroySrq {
        public static final int BYTES = 16;
        public static final Field SRQ_HANDLE = new Field("srq_handle", 8, 4);
    }

    @CStruct("ib_uverbs_destroy_srq_resp")
    public static final class DestroySrqResponse {
        public static final int BYTES = 4;
        public static final Field EVENTS_REPORTED = new Field("events_reported", 0, 4);
    }

    @CStruct("ib_uverbs_async_event_desc")
    public static final class AsyncEvent {
        public static final int BYTES = 16;
        public static final Field ELEMENT = new Field("element", 0, 8);
        public static final Field EVENT_TYPE = new Field("event_type", 8, 4);
    }

    @CStruct("ib_uverbs_comp_event_desc")
    public static final class CompEvent {
        public static final int BYTES = 8;
        public static final Field CQ_HANDLE = new Field("cq_handle", 0, 8);
    }
}

/* The arguments that verbs refuse, with the errno of each, and those that they hand back changed. */
#include "scenario.h"

#include "endpoint.h"

static int try_modify(struct ibv_qp *qp, struct ibv_qp_attr attributes, int mask)
{
    return ibv_modify_qp(qp, &attributes, IBV_QP_STATE | mask);
}

SCENARIO(a_transition_refuses_attributes_that_it_does_not_take)
{
    connect_pair();
    struct ibv_qp_attr attributes = {.qp_state = IBV_QPS_RTS, .cur_qp_state = IBV_QPS_RTS, .port_num = PORT};
    CHECK_EQUAL(try_modify(requester.qp, attributes, IBV_QP_CUR_STATE | IBV_QP_PATH_MIG_STATE), 0);
    CHECK_EQUAL(try_modify(requester.qp, attributes, IBV_QP_PORT), EINVAL);
    CHECK_EQUAL(try_modify(requester.qp, attributes, IBV_QP_PKEY_INDEX), EINVAL);
    attributes.qp_state = IBV_QPS_ERR;
    CHECK_EQUAL(try_modify(requester.qp, attributes, IBV_QP_CUR_STATE), EINVAL);
    CHECK_EQUAL(try_modify(requester.qp, attributes, IBV_QP_PATH_MIG_STATE), EINVAL);
    CHECK_EQUAL(state_of(requester.qp), IBV_QPS_RTS);
}

SCENARIO(there_is_no_alternate_path)
{
    connect_pair();
    struct ibv_qp_attr attributes = {
        .qp_state = IBV_QPS_RTS, .alt_ah_attr = path_to(requester.peer.gid), .alt_port_num = PORT};
    CHECK_EQUAL(try_modify(requester.qp, attributes, IBV_QP_ALT_PATH), EINVAL);
}

SCENARIO(a_qp_refuses_unknown_access_flags)
{
    struct ibv_qp_attr attributes = {.qp_state = IBV_QPS_INIT, .qp_access_flags = 1 << 15};
    CHECK_EQUAL(try_modify(open_endpoint().qp, attributes, IBV_QP_ACCESS_FLAGS), EINVAL);
}

SCENARIO(a_qp_has_the_hop_limit_of_its_route)
{
    struct endpoint end = open_endpoint(.type = IBV_QPT_UC);
    struct ibv_qp_attr attributes = {
        .qp_state = IBV_QPS_RTR, .path_mtu = IBV_MTU_1024, .ah_attr = path_to(own_gid(end.context))};
    attributes.ah_attr.grh.hop_limit = 1;
    CHECK_EQUAL(try_modify(end.qp, attributes, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN), 0);
    CHECK(ibv_query_qp(end.qp, &attributes, IBV_QP_AV, &(struct ibv_qp_init_attr) {0}) == 0);
    CHECK_EQUAL(attributes.ah_attr.grh.hop_limit, 64);
}

SCENARIO(an_empty_gid_entry_has_no_data)
{
    struct endpoint end = open_endpoint();
    struct ibv_ah_attr path = path_to(own_gid(end.context));
    path.grh.sgid_index = 40;
    CHECK_FAILS(ibv_create_ah(end.pd, &path), NULL, ENODATA);
}

SCENARIO(a_qp_with_an_srq_leaves_the_receive_sizes_as_given)
{
    struct endpoint end = open_endpoint(.depth = 5, .sges = 2, .srq_depth = 4);
    CHECK(end.granted.max_recv_wr == 5 && end.granted.max_recv_sge == 2);
}

SCENARIO(an_srq_cannot_shrink_below_the_limit_that_it_had)
{
    struct ibv_srq *srq = open_endpoint(.srq_depth = 16).srq;
    int both = IBV_SRQ_MAX_WR | IBV_SRQ_LIMIT;
    CHECK_EQUAL(ibv_modify_srq(srq, &(struct ibv_srq_attr) {.max_wr = 6, .srq_limit = 7}, both), 0);
    CHECK_EQUAL(ibv_modify_srq(srq, &(struct ibv_srq_attr) {.max_wr = 2, .srq_limit = 1}, both), EINVAL);
}

SCENARIO(an_empty_region_needs_a_page)
{
    struct endpoint end = open_endpoint();
    CHECK_FAILS(ibv_reg_mr(end.pd, end.buffer, 0, 0), NULL, EINVAL);
    CHECK(ibv_reg_mr(end.pd, end.buffer + 1, 0, 0));
}

SCENARIO(rights_are_checked_before_memory)
{
    CHECK_FAILS(ibv_reg_mr(open_endpoint().pd, unmapped_range(), PAGE, IBV_ACCESS_REMOTE_WRITE), NULL, EINVAL);
}

SCENARIO(a_read_cannot_be_inline)
{
    connect_pair(.inline_bytes = 64);
    struct ibv_sge sge = sge_in(requester.mr, 0, 8);
    struct ibv_send_wr request = rdma_request(IBV_WR_RDMA_READ, &sge, requester.peer.buffer);
    request.send_flags = IBV_SEND_INLINE;
    CHECK_EQUAL(perform(&requester, request), IBV_WC_LOC_PROT_ERR);
}

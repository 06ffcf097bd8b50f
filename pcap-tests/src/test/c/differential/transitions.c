/* Takes one QP through valid and invalid transitions, with good and bad masks and values. */
#include "differential.h"

enum { STEPS = 20, ABSENT_QP = 0xabcdef };

static struct ibv_qp *qp;
static struct ibv_cq *cq;

/* Only the attributes that have been set since RESET have defined values. */
static int defined_mask;
static int posted_receives;

static struct ibv_qp_attr valid_attributes(void)
{
    struct ibv_qp_attr attributes = usual_attributes(ABSENT_QP);
    attributes.path_mtu = IBV_MTU_256 + below(5);
    attributes.qkey = PICK(0, QKEY, 0x80000001);
    attributes.rq_psn = PICK(0, 77, 0xffffff);
    attributes.sq_psn = PICK(0, 99, 0xffffff);
    attributes.qp_access_flags = below(16);
    attributes.en_sqd_async_notify = below(2);
    attributes.max_rd_atomic = PICK(0, 1, 2, 3, 16);
    attributes.max_dest_rd_atomic = PICK(0, 1, 2, 5, 16);
    attributes.min_rnr_timer = below(32);
    attributes.timeout = below(32);
    attributes.retry_cnt = below(8);
    attributes.rnr_retry = below(8);
    attributes.ah_attr.grh.hop_limit = PICK(1, 64, 255);
    attributes.ah_attr.grh.traffic_class = PICK(0, 104);
    attributes.ah_attr.grh.flow_label = PICK(0, 0x12345);
    attributes.ah_attr.sl = PICK(0, 0, 3);
    attributes.cap = (struct ibv_qp_cap) {4, 4, 1, 1, 0};
    return attributes;
}

static void spoil_one_value(struct ibv_qp_attr *attributes, int mask)
{
    int bit;
    do
        bit = 1 << below(21);
    while (!(mask & bit) && !one_in(40));
    switch (bit) {
    case IBV_QP_CUR_STATE:
        attributes->cur_qp_state = below(IBV_QPS_ERR + 1);
        break;
    case IBV_QP_ACCESS_FLAGS:
        attributes->qp_access_flags |= PICK(IBV_ACCESS_MW_BIND, 1 << 15);
        break;
    case IBV_QP_PKEY_INDEX:
        attributes->pkey_index = 1;
        break;
    case IBV_QP_PORT:
        attributes->port_num = PICK(0, 2);
        break;
    case IBV_QP_AV:
        if (one_in(3))
            attributes->ah_attr.is_global = 0;
        else if (one_in(2))
            attributes->ah_attr.port_num = PICK(0, 2);
        else
            attributes->ah_attr.grh.sgid_index = EMPTY_GID_INDEX;
        break;
    case IBV_QP_PATH_MTU:
        attributes->path_mtu = PICK(0, 6);
        break;
    case IBV_QP_TIMEOUT:
        attributes->timeout = 32;
        break;
    case IBV_QP_RETRY_CNT:
        attributes->retry_cnt = 9;
        break;
    case IBV_QP_RNR_RETRY:
        attributes->rnr_retry = 9;
        break;
    case IBV_QP_RQ_PSN:
        attributes->rq_psn = 0x1000005;
        break;
    case IBV_QP_SQ_PSN:
        attributes->sq_psn = 0x1000006;
        break;
    case IBV_QP_MAX_QP_RD_ATOMIC:
        attributes->max_rd_atomic = 255;
        break;
    case IBV_QP_MAX_DEST_RD_ATOMIC:
        attributes->max_dest_rd_atomic = 255;
        break;
    case IBV_QP_MIN_RNR_TIMER:
        attributes->min_rnr_timer = 33;
        break;
    case IBV_QP_ALT_PATH:
        attributes->alt_port_num = 2;
        break;
    case IBV_QP_DEST_QPN:
        attributes->dest_qp_num = 0x1000007;
        break;
    default:
        break;
    }
}

static enum ibv_qp_state choose_target(enum ibv_qp_state from)
{
    static const enum ibv_qp_state onward[] = {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS,  IBV_QPS_SQD,
                                               IBV_QPS_RTS,  IBV_QPS_RTS, IBV_QPS_RESET};
    return one_in(4) ? (enum ibv_qp_state) below(IBV_QPS_UNKNOWN + 1) : one_in(5) ? from : onward[from];
}

static bool has_flushed_receives(void)
{
    for (struct ibv_wc completion; ibv_poll_cq(cq, 1, &completion) == 1; posted_receives--)
        printf(" receive=%s", status_name(completion.status));
    return posted_receives <= 0;
}

static void modify(void)
{
    enum ibv_qp_state from = state_of(qp);
    struct ibv_qp_attr attributes = valid_attributes();
    attributes.qp_state = choose_target(from);
    attributes.cur_qp_state = from;
    int mask = required_mask(qp->qp_type, from, attributes.qp_state);
    if (attributes.qp_state == IBV_QPS_SQD && one_in(2))
        mask |= IBV_QP_EN_SQD_ASYNC_NOTIFY;
    if (one_in(3) || attributes.qp_state == from)
        mask ^= one_in(30) ? IBV_QP_RATE_LIMIT : 2 << below(20);
    if (one_in(60))
        mask &= ~IBV_QP_STATE;
    if (one_in(4))
        spoil_one_value(&attributes, mask);
    step("modify_qp %s in %s:", type_name(qp->qp_type), state_name(from));
    print_attributes(&attributes, mask);
    if (result(ibv_modify_qp(qp, &attributes, mask)))
        defined_mask |= mask;
    enum ibv_qp_state now = state_of(qp);
    if (now == IBV_QPS_RESET)
        defined_mask = posted_receives = 0;
    if (now == IBV_QPS_SQD)
        AWAIT(!is_draining(qp));
    if (now == IBV_QPS_ERR)
        AWAIT(has_flushed_receives());
    printf(" %s", state_name(now));
    print_async_events();
}

static void query(void)
{
    struct ibv_qp_attr attributes;
    struct ibv_qp_init_attr init;
    int mask = (defined_mask | IBV_QP_STATE | IBV_QP_CAP) & ~(IBV_QP_CUR_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY);
    step("query_qp %s", type_name(qp->qp_type));
    if (result(ibv_query_qp(qp, &attributes, mask, &init)))
        print_attributes(&attributes, mask);
}

/* In ERR, rxe flushes a new receive only when something else wakes the QP, so nothing tells when to look. */
static void post_receive(void)
{
    struct ibv_recv_wr request = {0}, *refused;
    enum ibv_qp_state state = state_of(qp);
    if (state == IBV_QPS_ERR)
        return;
    step("post_recv in %s", state_name(state));
    posted_receives += result(ibv_post_recv(qp, &request, &refused));
}

/* This comes last, because rxe keeps a request that it has refused, and would send it from RTS. */
static void post_early_send(struct ibv_pd *pd)
{
    struct ibv_ah_attr route = route_to_self();
    struct ibv_send_wr request = {.opcode = IBV_WR_SEND, .wr.ud.ah = ibv_create_ah(pd, &route)}, *refused;
    MUST(request.wr.ud.ah);
    step("post_send in %s", state_name(state_of(qp)));
    result(ibv_post_send(qp, &request, &refused));
    MUST(ibv_destroy_ah(request.wr.ud.ah) == 0);
}

/* The CQ holds one completion, and a move to ERR flushes two receives into it. */
static void overflow_cq(void)
{
    struct ibv_qp_attr attributes = {.qp_state = IBV_QPS_RESET};
    struct ibv_wc completions[2];
    MUST(ibv_modify_qp(qp, &attributes, IBV_QP_STATE) == 0 && ibv_resize_cq(cq, 1) == 0);
    move_up_to(qp, usual_attributes(ABSENT_QP), IBV_QPS_INIT + below(3));
    post_receive();
    post_receive();
    attributes.qp_state = IBV_QPS_ERR;
    step("overflow_cq %s", type_name(qp->qp_type));
    result(ibv_modify_qp(qp, &attributes, IBV_QP_STATE));
    AWAIT(has_async_event(IBV_EVENT_CQ_ERR));
    printf(" %s", state_name(state_of(qp)));
    printf(" polled=%d", ibv_poll_cq(cq, LENGTH(completions), completions));
    print_async_events();
}

void run_transitions(void)
{
    struct ibv_pd *pd = ibv_alloc_pd(device);
    cq = ibv_create_cq(device, STEPS, NULL, NULL, 0);
    MUST(pd && cq);
    struct ibv_qp_init_attr init = {.send_cq = cq,
                                    .recv_cq = cq,
                                    .cap = {2, 2, 1, 1, 0},
                                    .qp_type = PICK(IBV_QPT_RC, IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD)};
    qp = ibv_create_qp(pd, &init);
    MUST(qp);
    defined_mask = posted_receives = 0;
    for (int i = 0; i < STEPS; i++) {
        modify();
        if (one_in(3))
            query();
        if (one_in(5))
            post_receive();
    }
    if (one_in(5))
        overflow_cq();
    if (state_of(qp) < IBV_QPS_RTS)
        post_early_send(pd);
    MUST(ibv_destroy_qp(qp) == 0 && ibv_destroy_cq(cq) == 0 && ibv_dealloc_pd(pd) == 0);
}

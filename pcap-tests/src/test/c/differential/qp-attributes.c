/* The attributes of a QP: what each transition needs, and how they are printed. */
#include "differential.h"

int required_mask(enum ibv_qp_type type, enum ibv_qp_state from, enum ibv_qp_state to)
{
    int mask = IBV_QP_STATE;
    if (from == IBV_QPS_RESET && to == IBV_QPS_INIT)
        mask |= IBV_QP_PKEY_INDEX | IBV_QP_PORT | (type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS);
    if (from == IBV_QPS_INIT && to == IBV_QPS_RTR && type != IBV_QPT_UD)
        mask |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
    if (from == IBV_QPS_INIT && to == IBV_QPS_RTR && type == IBV_QPT_RC)
        mask |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    if (from == IBV_QPS_RTR && to == IBV_QPS_RTS)
        mask |= IBV_QP_SQ_PSN;
    if (from == IBV_QPS_RTR && to == IBV_QPS_RTS && type == IBV_QPT_RC)
        mask |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
    return mask;
}

/* The ACK timeout is 4 s, so that a slow machine resends nothing. */
struct ibv_qp_attr usual_attributes(uint32_t peer)
{
    return (struct ibv_qp_attr) {
        .path_mtu = IBV_MTU_1024,
        .qkey = QKEY,
        .dest_qp_num = peer,
        .qp_access_flags = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC,
        .ah_attr = route_to_self(),
        .alt_ah_attr = route_to_self(),
        .max_rd_atomic = 2,
        .max_dest_rd_atomic = 2,
        .min_rnr_timer = 1,
        .port_num = PORT,
        .alt_port_num = PORT,
        .timeout = 20,
        .retry_cnt = 2,
        .rnr_retry = 1,
    };
}

void move_up_to(struct ibv_qp *qp, struct ibv_qp_attr attributes, enum ibv_qp_state last)
{
    for (enum ibv_qp_state to = IBV_QPS_INIT; to <= last; to++) {
        attributes.qp_state = to;
        MUST(ibv_modify_qp(qp, &attributes, required_mask(qp->qp_type, to - 1, to)) == 0);
    }
}

static void print_route(const struct ibv_ah_attr *route)
{
    struct ibv_ah_attr own = route_to_self();
    printf(" av=(global=%d port=%d sgid=%s dgid=%s hops=%d class=%d label=%#x sl=%d)", route->is_global,
           route->port_num, route->grh.sgid_index == gid_index ? "own" : "other",
           memcmp(&route->grh.dgid, &own.grh.dgid, sizeof own.grh.dgid) == 0 ? "own" : "other", route->grh.hop_limit,
           route->grh.traffic_class, route->grh.flow_label, route->sl);
}

void print_attributes(const struct ibv_qp_attr *attributes, int mask)
{
    const struct {
        const char *name;
        int bit;
        uint32_t value;
    } numbers[] = {
        {"notify", IBV_QP_EN_SQD_ASYNC_NOTIFY, attributes->en_sqd_async_notify},
        {"access", IBV_QP_ACCESS_FLAGS, attributes->qp_access_flags},
        {"pkey_index", IBV_QP_PKEY_INDEX, attributes->pkey_index},
        {"port", IBV_QP_PORT, attributes->port_num},
        {"qkey", IBV_QP_QKEY, attributes->qkey},
        {"mtu", IBV_QP_PATH_MTU, attributes->path_mtu},
        {"timeout", IBV_QP_TIMEOUT, attributes->timeout},
        {"retry", IBV_QP_RETRY_CNT, attributes->retry_cnt},
        {"rnr_retry", IBV_QP_RNR_RETRY, attributes->rnr_retry},
        {"rq_psn", IBV_QP_RQ_PSN, attributes->rq_psn},
        {"rd_atomic", IBV_QP_MAX_QP_RD_ATOMIC, attributes->max_rd_atomic},
        {"alt_port", IBV_QP_ALT_PATH, attributes->alt_port_num},
        {"rnr_timer", IBV_QP_MIN_RNR_TIMER, attributes->min_rnr_timer},
        {"sq_psn", IBV_QP_SQ_PSN, attributes->sq_psn},
        {"dest_rd_atomic", IBV_QP_MAX_DEST_RD_ATOMIC, attributes->max_dest_rd_atomic},
        {"mig_state", IBV_QP_PATH_MIG_STATE, attributes->path_mig_state},
        {"send_depth", IBV_QP_CAP, attributes->cap.max_send_wr},
        {"dest_qp", IBV_QP_DEST_QPN, attributes->dest_qp_num},
        {"rate_limit", IBV_QP_RATE_LIMIT, attributes->rate_limit},
    };
    if (mask & IBV_QP_STATE)
        printf(" state=%s", state_name(attributes->qp_state));
    if (mask & IBV_QP_CUR_STATE)
        printf(" cur_state=%s", state_name(attributes->cur_qp_state));
    for (int i = 0; i < LENGTH(numbers); i++)
        if (mask & numbers[i].bit)
            printf(" %s=%u", numbers[i].name, numbers[i].value);
    if (mask & IBV_QP_AV)
        print_route(&attributes->ah_attr);
}

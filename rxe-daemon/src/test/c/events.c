/* When completion events and asynchronous events are raised, and what destroying their object does to them. */
#include "endpoint.h"
#include "scenario.h"

static bool has_cq_event(const struct endpoint *end)
{
    return is_readable(end->channel->fd, 0);
}

static bool has_async_event(const struct endpoint *end)
{
    return is_readable(end->context->async_fd, 0);
}

static void send_with(enum ibv_wr_opcode opcode, unsigned flags)
{
    struct ibv_sge sge = sge_in(requester.mr, 0, 8);
    struct ibv_send_wr request = rdma_request(opcode, &sge, requester.peer.buffer);
    request.send_flags = flags;
    post_receive(&responder, 0, sge_in(responder.mr, 0, 8));
    CHECK_EQUAL(perform(&requester, request), IBV_WC_SUCCESS);
    next_success(responder.cq);
}

/* ---- Completion events ---- */

SCENARIO(one_arming_gives_one_event)
{
    connect_pair();
    send_with(IBV_WR_SEND, 0);
    CHECK(!has_cq_event(&responder));
    CHECK(ibv_req_notify_cq(responder.cq, 0) == 0 && ibv_req_notify_cq(responder.cq, 0) == 0);
    send_with(IBV_WR_SEND, 0);
    send_with(IBV_WR_SEND, 0);
    take_cq_event(responder.channel);
    CHECK(!has_cq_event(&responder));
}

SCENARIO(arming_raises_nothing_for_a_completion_that_is_already_there)
{
    connect_pair();
    CHECK(ibv_req_notify_cq(responder.cq, 0) == 0);
    post_receive(&responder, 0, sge_in(responder.mr, 0, 8));
    post_send(&requester, 0, sge_in(requester.mr, 0, 8));
    take_cq_event(responder.channel);
    CHECK(ibv_req_notify_cq(responder.cq, 0) == 0);
    next_success(requester.cq);
    CHECK(!has_cq_event(&responder) && !is_empty(responder.cq));
}

SCENARIO(solicited_only_waits_for_a_solicited_message)
{
    const enum ibv_wr_opcode opcodes[] = {IBV_WR_SEND, IBV_WR_SEND_WITH_IMM, IBV_WR_RDMA_WRITE_WITH_IMM};
    connect_pair();
    CHECK(ibv_req_notify_cq(requester.cq, 1) == 0);
    for (int i = 0; i < LENGTH(opcodes); i++) {
        CHECK(ibv_req_notify_cq(responder.cq, 1) == 0);
        send_with(opcodes[i], 0);
        send_with(opcodes[i], 0);
        CHECK(!has_cq_event(&responder));
        send_with(opcodes[i], IBV_SEND_SOLICITED);
        take_cq_event(responder.channel);
    }
    CHECK(!has_cq_event(&requester));
}

SCENARIO(solicited_only_does_not_narrow_an_earlier_arming)
{
    connect_pair();
    CHECK(ibv_req_notify_cq(responder.cq, 0) == 0 && ibv_req_notify_cq(responder.cq, 1) == 0);
    send_with(IBV_WR_SEND, 0);
    take_cq_event(responder.channel);
}

/* Nothing is lost between the last poll and the sleep, however the completion races with the arming. */
SCENARIO(no_event_is_missed_by_a_program_that_arms_polls_and_sleeps)
{
    connect_pair();
    for (int i = 0; i < 2000; i++) {
        post(&requester, (struct ibv_send_wr) {.wr_id = i, .opcode = IBV_WR_RDMA_WRITE});
        CHECK_EQUAL(sleep_for_completion(requester.cq).wr_id, i);
    }
}

SCENARIO(queues_that_share_a_channel_are_told_apart)
{
    struct endpoint ends[3] = {open_endpoint()};
    for (int i = 1; i < LENGTH(ends); i++) {
        ends[i] = ends[0];
        CHECK(ends[i].cq = ibv_create_cq(ends[0].context, 4, &ends[i], ends[0].channel, 0));
        create_qp(&ends[i]);
        connect_to(&ends[i], contact_of(&ends[i]));
        CHECK(ibv_req_notify_cq(ends[i].cq, 0) == 0);
        CHECK_EQUAL(write_pattern(&ends[i], target_in(ends[0].mr, 8), 8, 1), IBV_WC_SUCCESS);
    }
    for (int i = 1; i < LENGTH(ends); i++) {
        struct ibv_cq *cq;
        void *owner;
        CHECK(ibv_get_cq_event(ends[0].channel, &cq, &owner) == 0 && cq == ends[i].cq && owner == &ends[i]);
    }
}

SCENARIO(destroying_a_cq_withdraws_its_unread_events)
{
    connect_pair();
    exchange(&requester, &responder, 1);
    for (int i = 0; i < 3; i++) {
        CHECK(ibv_req_notify_cq(responder.cq, 0) == 0);
        send_with(IBV_WR_SEND, 0);
    }
    CHECK(is_readable(responder.channel->fd, PATIENCE_MILLIS) && ibv_destroy_cq(responder.cq) == EBUSY);
    CHECK(ibv_destroy_qp(responder.qp) == 0 && ibv_destroy_cq(responder.cq) == 0 && !has_cq_event(&responder));
}

static atomic_int destroyer;
static atomic_bool is_acknowledged;

static void *destroy_cq(void *cq)
{
    destroyer = gettid();
    CHECK(ibv_destroy_cq(cq) == 0 && is_acknowledged);
    return NULL;
}

SCENARIO(destroying_a_cq_waits_for_its_acknowledgements)
{
    struct ibv_cq *cq;
    connect_pair();
    for (int i = 0; i < 2; i++) {
        CHECK(ibv_req_notify_cq(responder.cq, 0) == 0);
        send_with(IBV_WR_SEND, 0);
    }
    CHECK(ibv_get_cq_event(responder.channel, &cq, &(void *) {NULL}) == 0 && ibv_destroy_qp(responder.qp) == 0);
    CHECK(is_readable(responder.channel->fd, PATIENCE_MILLIS));

    pthread_t thread = start_thread(destroy_cq, cq);
    AWAIT(!has_cq_event(&responder) && thread_state(destroyer) == 'S');
    is_acknowledged = true;
    ibv_ack_cq_events(cq, 1);
    join_thread(thread);
}

/* ---- Asynchronous events ---- */

static void set_srq_limit(uint32_t limit)
{
    CHECK(ibv_modify_srq(responder.srq, &(struct ibv_srq_attr) {.srq_limit = limit}, IBV_SRQ_LIMIT) == 0);
}

static uint32_t srq_limit(void)
{
    struct ibv_srq_attr attributes;
    CHECK(ibv_query_srq(responder.srq, &attributes) == 0);
    return attributes.srq_limit;
}

SCENARIO(an_srq_that_falls_below_its_limit_says_so_once)
{
    connect_pair(.srq_depth = 8);
    for (int i = 0; i < 6; i++)
        post_receive(&responder, i, sge_in(responder.mr, 0, 8));
    set_srq_limit(4);
    for (int left = 5; left >= 0; left--) {
        post_send(&requester, 0, sge_in(requester.mr, 0, 8));
        next_success(requester.cq);
        next_success(responder.cq);
        if (left == 3) {
            struct ibv_async_event event = next_async_event(responder.context);
            CHECK(event.event_type == IBV_EVENT_SRQ_LIMIT_REACHED && event.element.srq == responder.srq);
        }
        CHECK_EQUAL(srq_limit(), left > 3 ? 4 : 0);
        CHECK(!has_async_event(&responder) && !has_async_event(&requester));
    }
    close_endpoint(&responder);
}

SCENARIO(destroying_an_srq_withdraws_its_unread_events)
{
    connect_pair(.srq_depth = 8);
    set_srq_limit(1);
    send_with(IBV_WR_SEND, 0);
    CHECK(is_readable(responder.context->async_fd, PATIENCE_MILLIS) && ibv_destroy_srq(responder.srq) == EBUSY);
    CHECK(ibv_destroy_qp(responder.qp) == 0 && ibv_destroy_srq(responder.srq) == 0 && !has_async_event(&responder));
}

SCENARIO(a_cq_that_overflows_says_so_and_keeps_what_it_held)
{
    connect_pair(.cq_depth = 3);
    for (int i = 0; i <= requester.cq->cqe; i++)
        post(&requester, (struct ibv_send_wr) {.wr_id = i, .opcode = IBV_WR_RDMA_WRITE});
    struct ibv_async_event event = next_async_event(requester.context);
    CHECK(event.event_type == IBV_EVENT_CQ_ERR && event.element.cq == requester.cq);
    for (int i = 0; i < requester.cq->cqe; i++)
        CHECK_EQUAL(next_success(requester.cq).wr_id, i);
    close_endpoint(&requester);
}

SCENARIO(a_send_queue_drains_and_resumes)
{
    connect_pair();
    /* With no receive for it, the SEND stays in progress. The WRITE before it shows that it has begun. */
    struct ibv_sge sge = sge_in(requester.mr, 0, 8);
    struct ibv_send_wr send = {
        .wr_id = 1, .sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED};
    CHECK_EQUAL(perform(&requester, (struct ibv_send_wr) {.next = &send, .opcode = IBV_WR_RDMA_WRITE}), IBV_WC_SUCCESS);
    struct ibv_qp_attr drain = {.qp_state = IBV_QPS_SQD, .en_sqd_async_notify = 1};
    CHECK(ibv_modify_qp(requester.qp, &drain, IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY) == 0);
    post_receive(&responder, 0, sge_in(responder.mr, 0, 8));
    post(&requester, (struct ibv_send_wr) {.wr_id = 2, .opcode = IBV_WR_RDMA_WRITE});

    struct ibv_async_event event = next_async_event(requester.context);
    CHECK(event.event_type == IBV_EVENT_SQ_DRAINED && event.element.qp == requester.qp);
    CHECK_EQUAL(state_of(requester.qp), IBV_QPS_SQD);
    move_to(requester.qp, IBV_QPS_RTS);
    post(&requester, (struct ibv_send_wr) {.wr_id = 3, .opcode = IBV_WR_RDMA_WRITE});
    for (int id = 1; id <= 3; id++)
        CHECK_EQUAL(next_success(requester.cq).wr_id, id);
    close_endpoint(&requester);
}

SCENARIO(a_queue_pair_in_error_leaves_its_srq_alone)
{
    connect_pair(.srq_depth = 8);
    post_receive(&responder, 7, sge_in(responder.mr, 0, 8));
    move_to(responder.qp, IBV_QPS_ERR);
    struct ibv_async_event event = next_async_event(responder.context);
    CHECK(event.event_type == IBV_EVENT_QP_LAST_WQE_REACHED && event.element.qp == responder.qp);
    CHECK(is_empty(responder.cq));

    reconnect_pair();
    post_send(&requester, 0, sge_in(requester.mr, 0, 8));
    CHECK_EQUAL(next_success(responder.cq).wr_id, 7);
    close_endpoint(&responder);
}

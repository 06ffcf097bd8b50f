/* The size of queues, when their slots are free, and what becomes of requests in each state. */
#include "endpoint.h"
#include "scenario.h"

/* A WRITE of no bytes needs no memory at either end. */
static struct ibv_send_wr empty_write(uint64_t id)
{
    return (struct ibv_send_wr) {.wr_id = id, .opcode = IBV_WR_RDMA_WRITE};
}

static void post_receives(int first_id, int count)
{
    for (int id = first_id; id < first_id + count; id++)
        post_receive(&responder, id, sge_in(responder.mr, 0, 8));
}

static void send_into_receives(int first_id, int count)
{
    for (int id = first_id; id < first_id + count; id++) {
        post_send(&requester, id, sge_in(requester.mr, 0, 8));
        next_success(requester.cq);
        CHECK_EQUAL(next_success(responder.cq).wr_id, id);
    }
}

static void expect_completions(const struct endpoint *end, int first_id, int count, enum ibv_wc_status status)
{
    for (int id = first_id; id < first_id + count; id++) {
        struct ibv_wc completion = next_completion(end->cq);
        CHECK_EQUAL(completion.status, status);
        CHECK_EQUAL(completion.wr_id, id);
        CHECK_EQUAL(completion.qp_num, end->qp->qp_num);
    }
}

/* ---- Capacity ---- */

SCENARIO(capacity_is_one_less_than_a_power_of_two)
{
    const int sizes[][2] = {{1, 1}, {2, 3}, {3, 3}, {15, 15}, {16, 31}, {100, 127}, {1024, 2047}};
    for (int i = 0; i < LENGTH(sizes); i++) {
        int asked = sizes[i][0], granted = sizes[i][1];
        struct endpoint end = open_endpoint(.depth = asked, .cq_depth = asked);
        CHECK_EQUAL(end.cq->cqe, granted);
        CHECK_EQUAL(end.granted.max_send_wr, granted);
        CHECK_EQUAL(end.granted.max_recv_wr, granted);

        struct ibv_qp_attr attributes;
        CHECK(ibv_query_qp(end.qp, &attributes, IBV_QP_CAP, &(struct ibv_qp_init_attr) {0}) == 0);
        CHECK(memcmp(&attributes.cap, &end.granted, sizeof end.granted) == 0);

        struct ibv_srq_init_attr init = {.attr = {asked, 1, 0}};
        struct ibv_srq_attr queried;
        CHECK((end.srq = ibv_create_srq(end.pd, &init)) && ibv_query_srq(end.srq, &queried) == 0);
        CHECK_EQUAL(init.attr.max_wr, granted);
        CHECK_EQUAL(queried.max_wr, granted);
        close_endpoint(&end);
    }
}

SCENARIO(inline_data_and_sges_share_their_room)
{
    struct ibv_qp_cap granted = open_endpoint(.sges = 4).granted;
    CHECK(granted.max_send_sge == 4 && granted.max_inline_data == 64 && granted.max_recv_sge == 4);
    granted = open_endpoint(.sges = 1, .inline_bytes = 100).granted;
    CHECK(granted.max_send_sge == 6 && granted.max_inline_data == 100 && granted.max_recv_sge == 1);
}

SCENARIO(sizes_beyond_the_devices_limits_give_einval)
{
    struct endpoint end = open_endpoint();
    struct ibv_device_attr limits;
    CHECK(ibv_query_device(end.context, &limits) == 0);
    CHECK_FAILS(ibv_create_cq(end.context, 0, NULL, NULL, 0), NULL, EINVAL);
    CHECK_FAILS(ibv_create_cq(end.context, limits.max_cqe + 1, NULL, NULL, 0), NULL, EINVAL);
    CHECK_FAILS(ibv_create_cq(end.context, 1, NULL, NULL, end.context->num_comp_vectors), NULL, EINVAL);
    CHECK_FAILS(ibv_create_srq(end.pd, &(struct ibv_srq_init_attr) {.attr = {0, 1, 0}}), NULL, EINVAL);

    uint32_t requests = limits.max_qp_wr + 1, sges = limits.max_sge + 1;
    const struct ibv_qp_cap excesses[] = {
        {requests, 1, 1, 1, 0}, {1, requests, 1, 1, 0}, {1, 1, sges, 1, 0}, {1, 1, 1, sges, 0}, {1, 1, 1, 1, MIB}};
    for (int i = 0; i < LENGTH(excesses); i++) {
        struct ibv_qp_init_attr init = {
            .send_cq = end.cq, .recv_cq = end.cq, .cap = excesses[i], .qp_type = IBV_QPT_RC};
        CHECK_FAILS(ibv_create_qp(end.pd, &init), NULL, EINVAL);
    }
}

SCENARIO(queues_hold_all_that_was_granted_and_no_more)
{
    enum { GRANTED = 31 };
    connect_pair(.depth = 16, .cq_depth = 16);
    for (int id = 0; id < GRANTED; id++) {
        post_receive(&requester, id, sge_in(requester.mr, 0, 8));
        post_send(&requester, id, sge_in(requester.mr, 0, 8));
    }
    CHECK_EQUAL(try_post_receive(&requester, 0, sge_in(requester.mr, 0, 8)), ENOMEM);
    CHECK_EQUAL(try_post(&requester, empty_write(0)), ENOMEM);
    post_receives(0, GRANTED);
    expect_completions(&requester, 0, GRANTED, IBV_WC_SUCCESS);
    expect_completions(&responder, 0, GRANTED, IBV_WC_SUCCESS);
}

/* Spins, so as to post as soon as the completion shows. */
static void spin_for_success(struct ibv_cq *cq)
{
    struct ibv_wc completion;
    for (int64_t deadline = now_millis() + PATIENCE_MILLIS; ibv_poll_cq(cq, 1, &completion) == 0; sched_yield())
        CHECK(now_millis() < deadline);
    CHECK_EQUAL(completion.status, IBV_WC_SUCCESS);
}

SCENARIO(a_slot_is_free_once_its_completion_is_seen)
{
    connect_pair(.depth = 1, .cq_depth = 1);
    post_receives(0, 1);
    for (int i = 0; i < 300; i++) {
        post_send(&requester, i, sge_in(requester.mr, 0, 8));
        spin_for_success(responder.cq);
        post_receives(i, 1);
        spin_for_success(requester.cq);
    }
}

SCENARIO(a_signaled_completion_frees_the_unsignaled_slots_before_it)
{
    connect_pair(.depth = 15);
    for (int round = 0; round < 20; round++) {
        struct ibv_send_wr unsignaled = empty_write(99), *refused;
        for (int i = 0; i < 14; i++)
            CHECK_EQUAL(ibv_post_send(requester.qp, &unsignaled, &refused), 0);
        post(&requester, empty_write(round));
        expect_completions(&requester, round, 1, IBV_WC_SUCCESS);
    }
}

SCENARIO(a_queue_holds_8192_outstanding_requests)
{
    enum { DEPTH = 8192 };
    connect_pair(.depth = DEPTH, .bytes = DEPTH * 8);
    fill(requester.buffer, DEPTH * 8, 1);
    for (int i = 0; i < DEPTH; i++)
        post_send(&requester, i, sge_in(requester.mr, i * 8, 8));
    for (int i = 0; i < DEPTH; i++)
        post_receive(&responder, i, sge_in(responder.mr, i * 8, 8));
    expect_completions(&requester, 0, DEPTH, IBV_WC_SUCCESS);
    expect_completions(&responder, 0, DEPTH, IBV_WC_SUCCESS);
    CHECK(holds(responder.buffer, DEPTH * 8, 1));
}

/* ---- Resizing ---- */

SCENARIO(a_resized_cq_keeps_its_completions)
{
    connect_pair(.cq_depth = 7);
    post_receives(0, 5);
    send_into_receives(0, 5); /* so that the content wraps around the ring's end */
    post_receives(0, 6);
    for (int i = 0; i < 6; i++) {
        post_send(&requester, i, sge_in(requester.mr, 0, 8));
        next_success(requester.cq);
    }
    CHECK_EQUAL(perform(&requester, empty_write(0)), IBV_WC_SUCCESS);

    CHECK_EQUAL(ibv_resize_cq(responder.cq, 5), EINVAL);
    CHECK(ibv_resize_cq(responder.cq, 100) == 0 && responder.cq->cqe == 127);
    expect_completions(&responder, 0, 3, IBV_WC_SUCCESS);
    CHECK(ibv_resize_cq(responder.cq, 3) == 0 && responder.cq->cqe == 3);
    expect_completions(&responder, 3, 3, IBV_WC_SUCCESS);
    exchange(&requester, &responder, 1);
}

SCENARIO(a_resized_srq_keeps_its_receives)
{
    struct ibv_srq_attr attributes = {.max_wr = 3};
    connect_pair(.srq_depth = 7);
    post_receives(0, 5);
    send_into_receives(0, 5);
    post_receives(0, 7);
    CHECK_EQUAL(try_post_receive(&responder, 0, sge_in(responder.mr, 0, 8)), ENOMEM);
    CHECK_EQUAL(ibv_modify_srq(responder.srq, &attributes, IBV_SRQ_MAX_WR), EINVAL);

    attributes.max_wr = 20;
    CHECK_EQUAL(ibv_modify_srq(responder.srq, &attributes, IBV_SRQ_MAX_WR), 0);
    CHECK(ibv_query_srq(responder.srq, &attributes) == 0 && attributes.max_wr == 31);
    post_receives(7, 24);
    send_into_receives(0, 31);
}

/* ---- States ---- */

/* Linux leaves such a request in the ring, and carries it out later. The daemon discards it. */
SCENARIO(a_send_before_rts_gives_einval)
{
    requester = open_endpoint();
    responder = open_endpoint();
    connect_to(&responder, contact_of(&requester));
    CHECK_EQUAL(try_post(&requester, empty_write(0)), EINVAL);
    move_to_rtr(requester.qp, contact_of(&responder));
    CHECK_EQUAL(try_post(&requester, empty_write(1)), EINVAL);
    CHECK(is_empty(requester.cq));
    move_to_rts(requester.qp, requester.shape);
    post(&requester, empty_write(2));
    int first = (int) linux_or_daemon(0, 2);
    expect_completions(&requester, first, 3 - first, IBV_WC_SUCCESS);
}

SCENARIO(receives_posted_in_init_serve_in_rtr)
{
    requester = open_endpoint();
    responder = open_endpoint();
    post_receives(0, 3);
    move_to_rtr(responder.qp, contact_of(&requester));
    connect_to(&requester, contact_of(&responder));
    send_into_receives(0, 3);
}

SCENARIO(a_send_waits_for_its_receive)
{
    connect_pair();
    post_send(&requester, 0, sge_in(requester.mr, 0, 8));
    CHECK_EQUAL(perform(&responder, empty_write(0)), IBV_WC_SUCCESS);
    CHECK(is_empty(requester.cq));
    post_receives(0, 1);
    expect_completions(&requester, 0, 1, IBV_WC_SUCCESS);
}

SCENARIO(the_error_state_flushes_receives_in_order)
{
    const enum ibv_qp_type types[] = {IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD};
    for (int i = 0; i < LENGTH(types); i++) {
        connect_pair(.type = types[i]);
        post_receives(0, 10);
        CHECK(ibv_req_notify_cq(responder.cq, 0) == 0);
        move_to(responder.qp, IBV_QPS_ERR);
        take_cq_event(responder.channel);
        expect_completions(&responder, 0, 10, IBV_WC_WR_FLUSH_ERR);
    }
}

SCENARIO(the_error_state_flushes_sends_whether_signaled_or_not)
{
    struct ibv_send_wr *refused;
    connect_pair();
    for (int id = 0; id < 5; id++)
        CHECK(ibv_post_send(requester.qp, &(struct ibv_send_wr) {.wr_id = id, .opcode = IBV_WR_SEND}, &refused) == 0);
    move_to(requester.qp, IBV_QPS_ERR);
    expect_completions(&requester, 0, 5, IBV_WC_WR_FLUSH_ERR);
    post(&requester, empty_write(5));
    expect_completions(&requester, 5, 1, IBV_WC_WR_FLUSH_ERR);
}

SCENARIO(a_reset_drops_requests_without_completions)
{
    connect_pair();
    exchange(&requester, &responder, 1);
    post_receives(50, 5);
    post_send(&responder, 60, sge_in(responder.mr, 0, 8));
    move_to(responder.qp, IBV_QPS_RESET);
    move_to(requester.qp, IBV_QPS_RESET);
    move_to_init(responder.qp, 0);
    move_to_init(requester.qp, 0);
    connect_to(&responder, contact_of(&requester));
    connect_to(&requester, contact_of(&responder));
    exchange(&requester, &responder, 2);
    exchange(&responder, &requester, 3);
    CHECK(is_empty(responder.cq));
}

SCENARIO(objects_in_use_cannot_be_destroyed)
{
    connect_pair();
    CHECK_EQUAL(ibv_destroy_cq(requester.cq), EBUSY);
    CHECK_EQUAL(ibv_dealloc_pd(requester.pd), EBUSY);
    exchange(&requester, &responder, 1);
    close_endpoint(&requester);
}

/* ---- Requests that cannot be carried out ---- */

/* The request fails though it is not signaled, and takes its queue pair and the next request with it. */
static void check_request_fails(struct ibv_send_wr request, enum ibv_wc_status status)
{
    struct ibv_send_wr next = empty_write(1), *refused;
    request.next = &next;
    CHECK_EQUAL(ibv_post_send(requester.qp, &request, &refused), 0);
    expect_completions(&requester, 0, 1, status);
    expect_completions(&requester, 1, 1, IBV_WC_WR_FLUSH_ERR);
    CHECK_EQUAL(state_of(requester.qp),
                requester.qp->qp_type == IBV_QPT_RC ? IBV_QPS_ERR : linux_or_daemon(IBV_QPS_ERR, IBV_QPS_SQE));
}

static void check_transfer_fails(enum ibv_wr_opcode opcode, struct ibv_sge sge, struct target target,
                                 enum ibv_wc_status status)
{
    check_request_fails(rdma_request(opcode, &sge, target), status);
    reconnect_pair();
}

SCENARIO(bad_local_memory_gives_a_protection_error)
{
    connect_pair();
    struct target target = requester.peer.buffer;
    struct ibv_sge wrong_key = sge_in(requester.mr, 0, 8), too_far = sge_in(requester.mr, requester.shape.bytes - 4, 8);
    struct ibv_mr *read_only = register_memory(requester.pd, requester.buffer, 8, 0);
    struct ibv_mr *foreign = register_memory(ibv_alloc_pd(requester.context), requester.buffer, 8, FULL_ACCESS);
    enum ibv_wc_status refusal = local_error(&requester, IBV_WC_LOC_PROT_ERR);
    wrong_key.lkey ^= 1;
    check_transfer_fails(IBV_WR_RDMA_WRITE, wrong_key, target, refusal);
    check_transfer_fails(IBV_WR_RDMA_WRITE, too_far, target, refusal);
    check_transfer_fails(IBV_WR_RDMA_WRITE, sge_in(foreign, 0, 8), target, refusal);
    check_transfer_fails(IBV_WR_RDMA_READ, sge_in(read_only, 0, 8), target, IBV_WC_LOC_PROT_ERR);
}

SCENARIO(the_key_of_another_context_is_no_local_key)
{
    connect_pair();
    enum ibv_wc_status refusal = local_error(&requester, IBV_WC_LOC_PROT_ERR);
    check_transfer_fails(IBV_WR_RDMA_WRITE, sge_in(responder.mr, 0, 8), requester.peer.buffer, refusal);
}

SCENARIO(bad_remote_memory_gives_an_access_error)
{
    connect_pair();
    struct ibv_sge sge = sge_in(requester.mr, 0, 8);
    struct target wrong_key = {requester.peer.buffer.address, requester.peer.buffer.rkey ^ 1};
    struct target local_only = target_in(register_memory(responder.pd, responder.buffer, 8, IBV_ACCESS_LOCAL_WRITE), 0);
    fill(requester.buffer, 8, 1);
    check_transfer_fails(IBV_WR_RDMA_WRITE, sge, wrong_key, IBV_WC_REM_ACCESS_ERR);
    check_transfer_fails(IBV_WR_RDMA_WRITE, sge, target_in(responder.mr, responder.shape.bytes - 4),
                         IBV_WC_REM_ACCESS_ERR);
    check_transfer_fails(IBV_WR_RDMA_WRITE, sge, local_only, IBV_WC_REM_ACCESS_ERR);
    check_transfer_fails(IBV_WR_RDMA_READ, sge, local_only, IBV_WC_REM_ACCESS_ERR);
    check_transfer_fails(IBV_WR_RDMA_READ, sge, target_in(requester.mr, 0), IBV_WC_REM_ACCESS_ERR);
    CHECK(is_zero(responder.buffer, responder.shape.bytes));
}

SCENARIO(an_opcode_that_the_queue_pair_lacks_gives_an_operation_error)
{
    connect_pair();
    check_request_fails((struct ibv_send_wr) {.opcode = IBV_WR_TSO}, local_error(&requester, IBV_WC_LOC_QP_OP_ERR));
    connect_pair(.type = IBV_QPT_UC);
    struct ibv_sge sge = sge_in(requester.mr, 0, 8);
    check_request_fails(rdma_request(IBV_WR_RDMA_READ, &sge, requester.peer.buffer),
                        local_error(&requester, IBV_WC_LOC_QP_OP_ERR));
}

/* Linux reports every receive that it cannot fill as malformed. The daemon names the cause, as hardware does. */
static void check_receive_fails(struct ibv_sge receive, enum ibv_wc_status at_sender, enum ibv_wc_status at_receiver)
{
    bool is_linux = is_kernel_device(responder.context);
    struct ibv_sge sge = sge_in(requester.mr, 0, 8);
    post_receive(&responder, 0, receive);
    post_receives(1, 1);
    check_request_fails((struct ibv_send_wr) {.sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_SEND},
                        is_linux ? IBV_WC_REM_OP_ERR : at_sender);
    expect_completions(&responder, 0, 1, is_linux ? IBV_WC_LOC_QP_OP_ERR : at_receiver);
    expect_completions(&responder, 1, 1, IBV_WC_WR_FLUSH_ERR);
}

SCENARIO(a_receive_that_is_too_short_fails_both_ends)
{
    connect_pair();
    check_receive_fails(sge_in(responder.mr, 0, 7), IBV_WC_REM_INV_REQ_ERR, IBV_WC_LOC_LEN_ERR);
}

SCENARIO(a_receive_with_a_wrong_key_fails_both_ends)
{
    connect_pair();
    struct ibv_sge wrong_key = sge_in(responder.mr, 0, 8);
    wrong_key.lkey ^= 1;
    check_receive_fails(wrong_key, IBV_WC_REM_OP_ERR, IBV_WC_LOC_PROT_ERR);
}

/* Verbs that the stock programs do not reach, on a queue pair that is connected to itself. */
#include "check.h"

#include <arpa/inet.h>
#include <pthread.h>

enum { DEPTH = 4, ACCESS_FLUSH_GLOBAL = 1 << 8, WC_FLUSH = 8 };
enum { RIGHTS = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC | ACCESS_FLUSH_GLOBAL };

static struct ibv_context *context;
static struct ibv_pd *pd;
static struct ibv_comp_channel *channel;
static struct ibv_cq *cq;
static struct ibv_srq *srq;
static struct ibv_qp *qp;
static struct ibv_mr *mr;
static uint64_t memory[8];

static void connect_to_itself(void)
{
    struct ibv_qp_attr attributes = {
        .qp_state = IBV_QPS_INIT, .port_num = 1, .qp_access_flags = RIGHTS, .path_mtu = IBV_MTU_1024,
        .dest_qp_num = qp->qp_num, .max_dest_rd_atomic = 1, .max_rd_atomic = 1, .min_rnr_timer = 1, .timeout = 14,
        .retry_cnt = 7, .rnr_retry = 7, .ah_attr = {.is_global = 1, .port_num = 1}};
    CHECK(ibv_query_gid(context, 1, 0, &attributes.ah_attr.grh.dgid) == 0);
    CHECK(ibv_modify_qp(qp, &attributes, IBV_QP_STATE | IBV_QP_ACCESS_FLAGS) == EINVAL);
    CHECK(!ibv_modify_qp(qp, &attributes, IBV_QP_STATE | IBV_QP_ACCESS_FLAGS | IBV_QP_PORT | IBV_QP_PKEY_INDEX));
    attributes.qp_state = IBV_QPS_RTR;
    CHECK(!ibv_modify_qp(qp, &attributes, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN
                         | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
    attributes.qp_state = IBV_QPS_RTS;
    CHECK(!ibv_modify_qp(qp, &attributes, IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT
                         | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC));
    CHECK(qp->state == IBV_QPS_RTS);
}

static void set_up(void)
{
    context = open_device();
    CHECK(pd = ibv_alloc_pd(context));
    CHECK(channel = ibv_create_comp_channel(context));
    CHECK(cq = ibv_create_cq(context, 64, &cq, channel, 0));
    CHECK(srq = ibv_create_srq(pd, &(struct ibv_srq_init_attr) {.attr = {.max_wr = DEPTH, .max_sge = 1}}));
    CHECK(mr = ibv_reg_mr(pd, memory, sizeof memory, RIGHTS));
    struct ibv_qp_init_attr_ex init = {
        .send_cq = cq, .recv_cq = cq, .srq = srq, .qp_type = IBV_QPT_RC, .pd = pd,
        .cap = {.max_send_wr = DEPTH, .max_send_sge = 2, .max_inline_data = 16},
        .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
        .send_ops_flags = IBV_QP_EX_WITH_RDMA_WRITE};
    CHECK(qp = ibv_create_qp_ex(context, &init));
    connect_to_itself();
}

static struct ibv_sge word(int index)
{
    return (struct ibv_sge) {(uintptr_t) &memory[index], 8, mr->lkey};
}

static void post_receive(int index)
{
    struct ibv_sge buffer = word(index);
    struct ibv_recv_wr receive = {.wr_id = index, .sg_list = &buffer, .num_sge = 1}, *bad;
    CHECK(ibv_post_srq_recv(srq, &receive, &bad) == 0);
}

static void post(struct ibv_send_wr request)
{
    struct ibv_send_wr *bad;
    CHECK(ibv_post_send(qp, &request, &bad) == 0);
}

SCENARIO(immediates_and_atomics_keep_their_byte_order)
{
    set_up();
    struct ibv_sge source = word(0), result = word(2);
    memory[0] = 40;
    post_receive(1);
    post((struct ibv_send_wr) {.opcode = IBV_WR_SEND_WITH_IMM, .imm_data = htonl(0x01020304), .sg_list = &source, .num_sge = 1});
    struct ibv_wc received = next_completion(cq);
    CHECK(received.wr_id == 1 && received.opcode == IBV_WC_RECV && received.byte_len == 8 && memory[1] == 40);
    CHECK(received.wc_flags == IBV_WC_WITH_IMM && ntohl(received.imm_data) == 0x01020304);

    post((struct ibv_send_wr) {
        .opcode = IBV_WR_ATOMIC_CMP_AND_SWP, .send_flags = IBV_SEND_SIGNALED, .sg_list = &result, .num_sge = 1,
        .wr.atomic = {.remote_addr = (uintptr_t) &memory[1], .rkey = mr->rkey, .compare_add = 40, .swap = 42}});
    CHECK(next_completion(cq).opcode == IBV_WC_COMP_SWAP && memory[1] == 42 && memory[2] == 40);
}

SCENARIO(a_list_stops_at_its_first_bad_request)
{
    set_up();
    struct ibv_send_wr third = {.wr_id = 3, .opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED};
    struct ibv_send_wr second = third, first = third, *bad = NULL;
    second.num_sge = 1000;
    second.next = &third;
    first.wr_id = 1;
    first.next = &second;
    CHECK(ibv_post_send(qp, &first, &bad) == EINVAL && bad == &second);
    third.wr_id = 4;
    post(third);
    CHECK(next_completion(cq).wr_id == 1 && next_completion(cq).wr_id == 4);

    /* These stay queued, since there is no receive for them. */
    struct ibv_send_wr send = {.opcode = IBV_WR_SEND};
    for (int i = 0; i < DEPTH; i++)
        post(send);
    CHECK(ibv_post_send(qp, &send, &bad) == ENOMEM && bad == &send);
}

static void write_inline(struct ibv_qp_ex *builder, int index, uint64_t value)
{
    builder->wr_id = index;
    builder->wr_flags = IBV_SEND_SIGNALED;
    ibv_wr_rdma_write(builder, mr->rkey, (uintptr_t) &memory[index]);
    struct ibv_data_buf halves[] = {{&value, 4}, {(char *) &value + 4, 4}};
    ibv_wr_set_inline_data_list(builder, 2, halves);
}

SCENARIO(built_requests_are_posted_all_or_none)
{
    set_up();
    struct ibv_qp_ex *builder = ibv_qp_to_qp_ex(qp);
    ibv_wr_start(builder);
    write_inline(builder, 0, 1);
    ibv_wr_abort(builder);

    ibv_wr_start(builder);
    for (int i = 0; i <= DEPTH; i++)
        write_inline(builder, 1, 1);
    CHECK(ibv_wr_complete(builder) == ENOMEM);

    ibv_wr_start(builder);
    write_inline(builder, 2, 0x1122334455667788);
    /* rdma-core 45 put wr_flush behind the last member that older headers have. */
    void (**flush)(struct ibv_qp_ex *, uint32_t, uint64_t, size_t, uint8_t, uint8_t) = (void *) (&builder->wr_atomic_write + 1);
    (*flush)(builder, mr->rkey, (uintptr_t) memory, sizeof memory, 1, 0);
    CHECK(ibv_wr_complete(builder) == 0);

    CHECK(next_completion(cq).wr_id == 2);
    struct ibv_wc flushed = next_completion(cq);
    CHECK(flushed.status == IBV_WC_SUCCESS && (int) flushed.opcode == WC_FLUSH);
    CHECK(memory[0] == 0 && memory[1] == 0 && memory[2] == 0x1122334455667788);
}

SCENARIO(a_region_can_have_another_address)
{
    set_up();
    struct ibv_mr *moved = ibv_reg_mr_iova(pd, memory, sizeof memory, 0x5000, RIGHTS);
    struct ibv_sge source = {0x5000, 8, moved->lkey};
    memory[0] = 9;
    post((struct ibv_send_wr) {.opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED, .sg_list = &source,
                               .num_sge = 1, .wr.rdma = {0x5018, moved->rkey}});
    CHECK(next_completion(cq).status == IBV_WC_SUCCESS && memory[3] == 9 && moved->addr == memory);
}

static void raise_completion_event(void)
{
    CHECK(ibv_req_notify_cq(cq, 0) == 0 && !is_readable(channel->fd, 0));
    post((struct ibv_send_wr) {.opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED});
    CHECK(is_readable(channel->fd, PATIENCE_MILLIS));
}

static void *destroy_cq(void *unused)
{
    CHECK(ibv_destroy_cq(cq) == 0);
    return unused;
}

SCENARIO(destroying_withdraws_events_and_waits_for_acknowledgements)
{
    set_up();
    struct ibv_cq *source;
    void *cookie;
    pthread_t destroyer;
    raise_completion_event();
    CHECK(ibv_get_cq_event(channel, &source, &cookie) == 0 && source == cq && cookie == &cq);
    raise_completion_event();
    CHECK(ibv_destroy_qp(qp) == 0 && ibv_destroy_comp_channel(channel) == EBUSY);

    pthread_create(&destroyer, NULL, destroy_cq, NULL);
    while (is_readable(channel->fd, 0))
        usleep(100);
    usleep(20000);
    CHECK(pthread_tryjoin_np(destroyer, NULL) == EBUSY);
    ibv_ack_cq_events(cq, 1);
    pthread_join(destroyer, NULL);
    CHECK(ibv_destroy_comp_channel(channel) == 0);
}

SCENARIO(asynchronous_events_reach_their_own_context)
{
    set_up();
    struct ibv_context *other = open_device();
    struct ibv_async_event event;
    struct ibv_srq_attr attributes = {.max_wr = 2 * DEPTH, .srq_limit = 1};
    post_receive(1);
    CHECK(ibv_modify_srq(srq, &attributes, IBV_SRQ_MAX_WR | IBV_SRQ_LIMIT) == 0);
    post((struct ibv_send_wr) {.opcode = IBV_WR_SEND});

    CHECK(is_readable(context->async_fd, PATIENCE_MILLIS) && ibv_get_async_event(context, &event) == 0);
    CHECK(event.event_type == IBV_EVENT_SRQ_LIMIT_REACHED && event.element.srq == srq);
    ibv_ack_async_event(&event);
    CHECK(!is_readable(context->async_fd, 0) && !is_readable(other->async_fd, 0));
    CHECK(ibv_query_srq(srq, &attributes) == 0 && attributes.max_wr == 2 * DEPTH && attributes.srq_limit == 0);
    CHECK(ibv_destroy_qp(qp) == 0 && ibv_destroy_srq(srq) == 0);
}

/* Prints how a WRITE ends, under whatever settings the test has made. */
SCENARIO(write_and_print_the_status)
{
    set_up();
    post((struct ibv_send_wr) {.opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED});
    printf("%s in process %d\n", ibv_wc_status_str(next_completion(cq).status), getpid());
}

SCENARIO(the_device_announces_the_operations_that_it_has)
{
    const uint64_t flush_global = 1ULL << 38, flush_persistent = 1ULL << 39, atomic_write = 1ULL << 40;
    struct ibv_device_attr_ex device;
    CHECK(ibv_query_device_ex(open_device(), NULL, &device) == 0);
    CHECK(device.orig_attr.atomic_cap == IBV_ATOMIC_HCA);
    CHECK(device.orig_attr.device_cap_flags & IBV_DEVICE_MEM_MGT_EXTENSIONS);
    CHECK((device.device_cap_flags_ex & flush_global) && (device.device_cap_flags_ex & atomic_write));
    CHECK(!(device.device_cap_flags_ex & flush_persistent));
}

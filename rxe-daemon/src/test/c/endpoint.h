/* Queue pairs that are connected by hand, each with a context, a completion queue and a buffer of its own. */
#pragma once
#include "check.h"

#include <infiniband/verbs.h>
#include <sys/stat.h>
#include <sys/syscall.h>

enum {
    PORT = 1,
    QKEY = 0x1234,
    GRH_BYTES = 40,
    REMOTE_ACCESS = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC,
    FULL_ACCESS = IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS,
};

/* What to create. A member that is 0 takes the default. */
struct shape {
    enum ibv_qp_type type; /* RC */
    uint32_t depth;        /* 16 */
    uint32_t sges;         /* 1 */
    uint32_t inline_bytes;
    uint32_t srq_depth; /* no SRQ */
    int cq_depth;       /* room for both queues */
    size_t bytes;       /* 64 KiB */
    uint8_t timeout;    /* 18, about a second */
    uint8_t retries;    /* 7, which rdma_rxe takes to mean for ever */
    int more_access;    /* for the queue pair, beyond REMOTE_ACCESS */
    uint64_t send_ops;  /* for ibv_wr_* */
};

/* Memory as a requester names it. */
struct target {
    uint64_t address;
    uint32_t rkey;
};

/* What an endpoint tells its peer. */
struct contact {
    union ibv_gid gid;
    uint32_t qp_number;
    struct target buffer;
};

struct endpoint {
    struct shape shape;
    struct ibv_context *context;
    struct ibv_pd *pd;
    struct ibv_comp_channel *channel;
    struct ibv_cq *cq;
    struct ibv_srq *srq;
    struct ibv_qp *qp;
    struct ibv_qp_cap granted;
    struct ibv_mr *mr;
    uint8_t *buffer;
    struct contact peer;
    struct ibv_ah *ah; /* to the peer, on UD */
};

/* The two ends that connect_pair makes. */
static struct endpoint requester, responder;

#define open_endpoint(...) open_shaped((struct shape) {__VA_ARGS__})
#define connect_pair(...) connect_shaped(&requester, &responder, (struct shape) {__VA_ARGS__})

/* ---- Setting up ---- */

static inline int gid_index(void)
{
    return (int) parse_number(getenv("TEST_GID") ?: "1");
}

static inline struct ibv_context *open_device(void)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    CHECK(devices && devices[0]);
    struct ibv_context *context = ibv_open_device(devices[0]);
    CHECK(context);
    ibv_free_device_list(devices);
    return context;
}

/* The shim cannot disguise a descriptor from a raw system call. */
static inline bool is_kernel_device(const struct ibv_context *context)
{
    struct stat status;
    CHECK(syscall(SYS_fstat, context->cmd_fd, &status) == 0);
    return S_ISCHR(status.st_mode);
}

/* Picks what is expected where the daemon differs from Linux on purpose. */
static inline long linux_or_daemon(long on_linux, long on_daemon)
{
    struct ibv_context *context = open_device();
    bool is_linux = is_kernel_device(context);
    CHECK(ibv_close_device(context) == 0);
    return is_linux ? on_linux : on_daemon;
}

static inline union ibv_gid own_gid(struct ibv_context *context)
{
    union ibv_gid gid;
    CHECK(ibv_query_gid(context, PORT, gid_index(), &gid) == 0);
    return gid;
}

static inline struct ibv_mr *register_memory(struct ibv_pd *pd, void *memory, size_t bytes, int access)
{
    struct ibv_mr *mr = ibv_reg_mr(pd, memory, bytes, access);
    CHECK(mr);
    return mr;
}

static inline void move_to(struct ibv_qp *qp, enum ibv_qp_state state)
{
    CHECK_EQUAL(ibv_modify_qp(qp, &(struct ibv_qp_attr) {.qp_state = state}, IBV_QP_STATE), 0);
}

static inline enum ibv_qp_state state_of(struct ibv_qp *qp)
{
    struct ibv_qp_attr attributes;
    CHECK(ibv_query_qp(qp, &attributes, IBV_QP_STATE, &(struct ibv_qp_init_attr) {0}) == 0);
    return attributes.qp_state;
}

static inline void move_to_init(struct ibv_qp *qp, int more_access)
{
    struct ibv_qp_attr attributes = {
        .qp_state = IBV_QPS_INIT, .port_num = PORT, .qkey = QKEY, .qp_access_flags = REMOTE_ACCESS | more_access};
    int mask = IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX;
    CHECK(ibv_modify_qp(qp, &attributes, mask | (qp->qp_type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS)) == 0);
}

static inline struct ibv_ah_attr path_to(union ibv_gid gid)
{
    return (struct ibv_ah_attr) {
        .grh = {.dgid = gid, .sgid_index = gid_index(), .hop_limit = 64}, .is_global = 1, .port_num = PORT};
}

static inline void move_to_rtr(struct ibv_qp *qp, struct contact peer)
{
    struct ibv_qp_attr attributes = {.qp_state = IBV_QPS_RTR,
                                     .path_mtu = IBV_MTU_1024,
                                     .dest_qp_num = peer.qp_number,
                                     .ah_attr = path_to(peer.gid),
                                     .max_dest_rd_atomic = 16,
                                     .min_rnr_timer = 12};
    int mask = IBV_QP_STATE;
    if (qp->qp_type != IBV_QPT_UD)
        mask |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
    if (qp->qp_type == IBV_QPT_RC)
        mask |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    CHECK_EQUAL(ibv_modify_qp(qp, &attributes, mask), 0);
}

static inline void move_to_rts(struct ibv_qp *qp, struct shape shape)
{
    struct ibv_qp_attr attributes = {.qp_state = IBV_QPS_RTS,
                                     .timeout = shape.timeout ?: 18,
                                     .retry_cnt = shape.retries ?: 7,
                                     .rnr_retry = 7,
                                     .max_rd_atomic = 16};
    int mask = IBV_QP_STATE | IBV_QP_SQ_PSN;
    if (qp->qp_type == IBV_QPT_RC)
        mask |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
    CHECK_EQUAL(ibv_modify_qp(qp, &attributes, mask), 0);
}

/* Gives the endpoint a new queue pair, in INIT. */
static inline void create_qp(struct endpoint *end)
{
    struct shape shape = end->shape;
    struct ibv_qp_init_attr_ex init = {.send_cq = end->cq,
                                       .recv_cq = end->cq,
                                       .srq = end->srq,
                                       .cap = {shape.depth, shape.depth, shape.sges, shape.sges, shape.inline_bytes},
                                       .qp_type = shape.type,
                                       .comp_mask =
                                           IBV_QP_INIT_ATTR_PD | (shape.send_ops ? IBV_QP_INIT_ATTR_SEND_OPS_FLAGS : 0),
                                       .pd = end->pd,
                                       .send_ops_flags = shape.send_ops};
    CHECK(end->qp = ibv_create_qp_ex(end->context, &init));
    end->granted = init.cap;
    move_to_init(end->qp, shape.more_access);
}

static inline struct endpoint open_shaped(struct shape shape)
{
    shape.type = shape.type ?: IBV_QPT_RC;
    shape.depth = shape.depth ?: 16;
    shape.sges = shape.sges ?: 1;
    shape.cq_depth = shape.cq_depth ?: 2 * (int) shape.depth;
    shape.bytes = shape.bytes ?: 64 * KIB;

    struct endpoint end = {.shape = shape, .context = open_device(), .buffer = map_private(shape.bytes)};
    CHECK(end.pd = ibv_alloc_pd(end.context));
    CHECK(end.channel = ibv_create_comp_channel(end.context));
    CHECK(end.cq = ibv_create_cq(end.context, shape.cq_depth, NULL, end.channel, 0));
    if (shape.srq_depth)
        CHECK(end.srq = ibv_create_srq(end.pd, &(struct ibv_srq_init_attr) {.attr = {shape.srq_depth, 1, 0}}));
    end.mr = register_memory(end.pd, end.buffer, shape.bytes, FULL_ACCESS);
    create_qp(&end);
    return end;
}

static inline void close_endpoint(struct endpoint *end)
{
    CHECK(ibv_destroy_qp(end->qp) == 0 && ibv_dereg_mr(end->mr) == 0);
    CHECK(!end->srq || ibv_destroy_srq(end->srq) == 0);
    CHECK(!end->ah || ibv_destroy_ah(end->ah) == 0);
    CHECK(ibv_destroy_cq(end->cq) == 0 && ibv_destroy_comp_channel(end->channel) == 0);
    CHECK(ibv_dealloc_pd(end->pd) == 0 && ibv_close_device(end->context) == 0);
    CHECK(munmap(end->buffer, end->shape.bytes) == 0);
}

static inline struct target target_in(const struct ibv_mr *mr, size_t offset)
{
    return (struct target) {(uintptr_t) mr->addr + offset, mr->rkey};
}

static inline struct contact contact_of(const struct endpoint *end)
{
    return (struct contact) {own_gid(end->context), end->qp->qp_num, target_in(end->mr, 0)};
}

static inline void connect_to(struct endpoint *end, struct contact peer)
{
    end->peer = peer;
    move_to_rtr(end->qp, peer);
    move_to_rts(end->qp, end->shape);
    if (end->shape.type == IBV_QPT_UD) {
        struct ibv_ah_attr path = path_to(peer.gid);
        CHECK(end->ah = ibv_create_ah(end->pd, &path));
    }
}

static inline void connect_shaped(struct endpoint *one, struct endpoint *other, struct shape shape)
{
    *one = open_shaped(shape);
    *other = open_shaped(shape);
    connect_to(one, contact_of(other));
    connect_to(other, contact_of(one));
}

/* Connects to the process at the other end of the line, which calls this too. */
static inline void connect_over(int line, struct endpoint *end)
{
    struct contact own = contact_of(end), peer;
    tell(line, &own, sizeof own);
    hear(line, &peer, sizeof peer);
    connect_to(end, peer);
    meet(line);
}

/* Replaces the queue pairs of connect_pair, as is needed after an error. */
static inline void reconnect_pair(void)
{
    CHECK(ibv_destroy_qp(requester.qp) == 0 && ibv_destroy_qp(responder.qp) == 0);
    create_qp(&requester);
    create_qp(&responder);
    connect_to(&requester, contact_of(&responder));
    connect_to(&responder, contact_of(&requester));
}

/* ---- Work requests ---- */

static inline struct ibv_sge sge_in(const struct ibv_mr *mr, size_t offset, size_t bytes)
{
    return (struct ibv_sge) {(uintptr_t) mr->addr + offset, bytes, mr->lkey};
}

/* Posts one signaled request. On UD it goes to the endpoint's peer. */
static inline int try_post(const struct endpoint *end, struct ibv_send_wr request)
{
    struct ibv_send_wr *refused;
    request.send_flags |= IBV_SEND_SIGNALED;
    if (end->ah) {
        request.wr.ud.ah = end->ah;
        request.wr.ud.remote_qpn = end->peer.qp_number;
        request.wr.ud.remote_qkey = QKEY;
    }
    return ibv_post_send(end->qp, &request, &refused);
}

static inline void post(const struct endpoint *end, struct ibv_send_wr request)
{
    CHECK_EQUAL(try_post(end, request), 0);
}

static inline void post_send(const struct endpoint *end, uint64_t id, struct ibv_sge sge)
{
    post(end, (struct ibv_send_wr) {.wr_id = id, .sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_SEND});
}

static inline struct ibv_send_wr rdma_request(enum ibv_wr_opcode opcode, struct ibv_sge *sge, struct target target)
{
    return (struct ibv_send_wr) {
        .sg_list = sge, .num_sge = 1, .opcode = opcode, .wr.rdma = {target.address, target.rkey}};
}

static inline struct ibv_send_wr fetch_and_add(struct ibv_sge *sge, struct target target, uint64_t addend)
{
    return (struct ibv_send_wr) {
        .sg_list = sge,
        .num_sge = 1,
        .opcode = IBV_WR_ATOMIC_FETCH_AND_ADD,
        .wr.atomic = {.remote_addr = target.address, .compare_add = addend, .rkey = target.rkey}};
}

static inline int try_post_receive(const struct endpoint *end, uint64_t id, struct ibv_sge sge)
{
    struct ibv_recv_wr request = {.wr_id = id, .sg_list = &sge, .num_sge = 1}, *refused;
    return end->srq ? ibv_post_srq_recv(end->srq, &request, &refused) : ibv_post_recv(end->qp, &request, &refused);
}

static inline void post_receive(const struct endpoint *end, uint64_t id, struct ibv_sge sge)
{
    CHECK_EQUAL(try_post_receive(end, id, sge), 0);
}

/* ---- Completions and events ---- */

static inline struct ibv_wc next_completion(struct ibv_cq *cq)
{
    struct ibv_wc completion;
    int count;
    AWAIT((count = ibv_poll_cq(cq, 1, &completion)) != 0);
    CHECK_EQUAL(count, 1);
    return completion;
}

static inline struct ibv_wc next_success(struct ibv_cq *cq)
{
    struct ibv_wc completion = next_completion(cq);
    CHECK_EQUAL(completion.status, IBV_WC_SUCCESS);
    return completion;
}

static inline bool is_empty(struct ibv_cq *cq)
{
    return ibv_poll_cq(cq, 1, &(struct ibv_wc) {0}) == 0;
}

static inline void take_cq_event(struct ibv_comp_channel *channel)
{
    struct ibv_cq *cq;
    CHECK(is_readable(channel->fd, PATIENCE_MILLIS) && ibv_get_cq_event(channel, &cq, &(void *) {NULL}) == 0);
    ibv_ack_cq_events(cq, 1);
}

/* As next_completion, but sleeps on the channel. An event may be left over from an earlier call. */
static inline struct ibv_wc sleep_for_completion(struct ibv_cq *cq)
{
    struct ibv_wc completion;
    for (int64_t deadline = now_millis() + PATIENCE_MILLIS; ibv_poll_cq(cq, 1, &completion) != 1;) {
        CHECK(now_millis() < deadline && ibv_req_notify_cq(cq, 0) == 0);
        if (ibv_poll_cq(cq, 1, &completion) == 1)
            break;
        take_cq_event(cq->channel);
    }
    return completion;
}

/* Returns the next asynchronous event, acknowledged. */
static inline struct ibv_async_event next_async_event(struct ibv_context *context)
{
    struct ibv_async_event event;
    CHECK(is_readable(context->async_fd, PATIENCE_MILLIS) && ibv_get_async_event(context, &event) == 0);
    ibv_ack_async_event(&event);
    return event;
}

/* ---- Whole transfers ---- */

/* Linux 6.12 finds a request's local error, and then flushes the request with the rest of its queue. */
static inline enum ibv_wc_status local_error(const struct endpoint *end, enum ibv_wc_status status)
{
    return is_kernel_device(end->context) ? IBV_WC_WR_FLUSH_ERR : status;
}

static inline enum ibv_wc_status perform(const struct endpoint *end, struct ibv_send_wr request)
{
    post(end, request);
    return next_completion(end->cq).status;
}

/* Fills the start of the endpoint's buffer with the pattern, and WRITEs it. */
static inline enum ibv_wc_status write_pattern(const struct endpoint *end, struct target target, size_t bytes,
                                               uint32_t pattern)
{
    struct ibv_sge sge = sge_in(end->mr, 0, bytes);
    fill(end->buffer, bytes, pattern);
    return perform(end, rdma_request(IBV_WR_RDMA_WRITE, &sge, target));
}

/* Clears the start of the endpoint's buffer, and READs into it. */
static inline enum ibv_wc_status read_from(const struct endpoint *end, struct target target, size_t bytes)
{
    struct ibv_sge sge = sge_in(end->mr, 0, bytes);
    memset(end->buffer, 0, bytes);
    return perform(end, rdma_request(IBV_WR_RDMA_READ, &sge, target));
}

static inline void write_and_read_back(const struct endpoint *end, struct target target, size_t bytes, uint32_t pattern)
{
    CHECK_EQUAL(write_pattern(end, target, bytes, pattern), IBV_WC_SUCCESS);
    CHECK_EQUAL(read_from(end, target, bytes), IBV_WC_SUCCESS);
    CHECK(holds(end->buffer, bytes, pattern));
}

static inline void send_pattern(const struct endpoint *from, const struct endpoint *to, size_t bytes, uint32_t pattern)
{
    size_t header = to->ah ? GRH_BYTES : 0;
    fill(from->buffer, bytes, pattern);
    post_receive(to, pattern, sge_in(to->mr, 0, header + bytes));
    post_send(from, pattern, sge_in(from->mr, 0, bytes));
    CHECK_EQUAL(next_success(from->cq).wr_id, pattern);
    CHECK_EQUAL(next_success(to->cq).byte_len, header + bytes);
    CHECK(holds(to->buffer + header, bytes, pattern));
}

/* Shows that a connection works: a WRITE, a READ, and a SEND that raises a completion event. */
static inline void exchange(const struct endpoint *from, const struct endpoint *to, uint32_t pattern)
{
    write_and_read_back(from, from->peer.buffer, 3000, pattern);
    CHECK(ibv_req_notify_cq(to->cq, 0) == 0);
    send_pattern(from, to, 3000, ~pattern);
    take_cq_event(to->channel);
}

/* Opens the device, moves data, and closes it. */
static inline void use_verbs(void)
{
    struct endpoint one, other;
    connect_shaped(&one, &other, (struct shape) {0});
    exchange(&one, &other, 1);
    close_endpoint(&one);
    close_endpoint(&other);
}

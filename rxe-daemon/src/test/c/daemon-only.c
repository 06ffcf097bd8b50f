/* What the daemon offers beyond Linux 6.12's rdma_rxe, such as on-demand paging and re-registration. */
#include "cm.h"
#include "rings.h"
#include "scenario.h"

#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <sys/ioctl.h>

#define BYTES (4 * PAGE)

enum { ON_DEMAND_ACCESS = FULL_ACCESS | IBV_ACCESS_ON_DEMAND };

/* ---- On-demand paging ---- */

static uint8_t *memory;
static struct ibv_mr *region;

static void register_explicitly(void)
{
    connect_pair();
    memory = unmapped_range();
    region = register_memory(responder.pd, memory, BYTES, ON_DEMAND_ACCESS);
}

static void register_implicitly(void)
{
    connect_pair();
    memory = unmapped_range();
    region = register_memory(responder.pd, NULL, SIZE_MAX, ON_DEMAND_ACCESS);
}

/* Defines a scenario for each kind of region. It starts with the region registered, and its memory not mapped. */
#define FOR_BOTH_KINDS(name) \
    static void name(void); \
    SCENARIO(name##_explicit) \
    { \
        register_explicitly(); \
        name(); \
    } \
    SCENARIO(name##_implicit) \
    { \
        register_implicitly(); \
        name(); \
    } \
    static void name(void)

static struct target remote_memory(void)
{
    return (struct target) {(uintptr_t) memory, region->rkey};
}

static struct ibv_sge local_memory(void)
{
    return (struct ibv_sge) {(uintptr_t) memory, BYTES, region->lkey};
}

static void check_memory_serves(uint32_t pattern)
{
    write_and_read_back(&requester, remote_memory(), BYTES, pattern);
    CHECK(holds(memory, BYTES, pattern));
}

SCENARIO(the_device_reports_on_demand_paging)
{
    uint32_t on_rc = IBV_ODP_SUPPORT_SEND | IBV_ODP_SUPPORT_RECV | IBV_ODP_SUPPORT_WRITE | IBV_ODP_SUPPORT_READ
        | IBV_ODP_SUPPORT_ATOMIC;
    struct ibv_device_attr_ex device;
    CHECK(ibv_query_device_ex(open_device(), NULL, &device) == 0);
    CHECK((device.odp_caps.general_caps & IBV_ODP_SUPPORT)
          && (device.odp_caps.general_caps & IBV_ODP_SUPPORT_IMPLICIT));
    CHECK_EQUAL(device.odp_caps.per_transport_caps.rc_odp_caps & on_rc, on_rc);
    CHECK(device.odp_caps.per_transport_caps.ud_odp_caps & IBV_ODP_SUPPORT_SEND);
}

FOR_BOTH_KINDS(memory_mapped_after_registration_serves_every_operation)
{
    struct ibv_sge original = sge_in(requester.mr, 0, 8);
    map_over(memory, BYTES);
    CHECK(perform(&requester, fetch_and_add(&original, remote_memory(), 5)) == IBV_WC_SUCCESS
          && *(uint64_t *) memory == 5);
    check_memory_serves(1);

    fill(requester.buffer, BYTES, 2);
    post_receive(&responder, 0, local_memory());
    post_send(&requester, 0, sge_in(requester.mr, 0, BYTES));
    next_success(requester.cq);
    CHECK(next_success(responder.cq).byte_len == BYTES && holds(memory, BYTES, 2));

    struct ibv_sge source = local_memory();
    fill(memory, BYTES, 3);
    CHECK_EQUAL(perform(&responder, rdma_request(IBV_WR_RDMA_WRITE, &source, responder.peer.buffer)), IBV_WC_SUCCESS);
    CHECK(holds(requester.buffer, BYTES, 3));
}

FOR_BOTH_KINDS(a_region_follows_new_mappings)
{
    map_over(memory, BYTES);
    check_memory_serves(1);
    map_over(memory + PAGE, PAGE);
    check_memory_serves(2);
    CHECK(munmap(memory, BYTES) == 0);
    map_over(memory, BYTES);
    CHECK(read_from(&requester, remote_memory(), BYTES) == IBV_WC_SUCCESS && is_zero(requester.buffer, BYTES));
    check_memory_serves(3);
}

static void check_remote_error(enum ibv_wc_status status)
{
    CHECK(status == IBV_WC_REM_ACCESS_ERR || status == IBV_WC_REM_OP_ERR);
    reconnect_pair();
}

FOR_BOTH_KINDS(unmapped_memory_gives_an_error_completion)
{
    struct ibv_sge original = sge_in(requester.mr, 0, 8), source = local_memory();
    check_remote_error(write_pattern(&requester, remote_memory(), BYTES, 1));
    check_remote_error(read_from(&requester, remote_memory(), BYTES));
    check_remote_error(perform(&requester, fetch_and_add(&original, remote_memory(), 1)));
    CHECK_EQUAL(perform(&responder, rdma_request(IBV_WR_RDMA_WRITE, &source, responder.peer.buffer)),
                IBV_WC_LOC_PROT_ERR);
    reconnect_pair();

    map_over(memory, BYTES);
    check_memory_serves(2);
    CHECK(munmap(memory + BYTES - PAGE, PAGE) == 0);
    check_remote_error(write_pattern(&requester, remote_memory(), BYTES, 3));
}

/* ---- Re-registration ---- */

SCENARIO(reregistration_changes_the_access)
{
    connect_pair();
    int read_only = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ;
    CHECK_EQUAL(ibv_rereg_mr(responder.mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, read_only), 0);
    CHECK_EQUAL(read_from(&requester, target_in(responder.mr, 0), 8), IBV_WC_SUCCESS);
    CHECK_EQUAL(write_pattern(&requester, target_in(responder.mr, 0), 8, 1), IBV_WC_REM_ACCESS_ERR);
    CHECK_EQUAL(ibv_rereg_mr(responder.mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, FULL_ACCESS), 0);
    reconnect_pair();
    exchange(&requester, &responder, 2);
}

SCENARIO(reregistration_changes_the_memory)
{
    connect_pair();
    memory = map_private(BYTES);
    region = responder.mr;
    CHECK_EQUAL(ibv_rereg_mr(region, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, memory, BYTES, 0), 0);
    CHECK(region->addr == memory && region->length == BYTES);
    check_memory_serves(1);
    CHECK_EQUAL(write_pattern(&requester, (struct target) {(uintptr_t) responder.buffer, region->rkey}, 8, 2),
                IBV_WC_REM_ACCESS_ERR);
    CHECK(ibv_rereg_mr(region, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, unmapped_range(), BYTES, 0) != 0);
}

SCENARIO(reregistration_changes_the_protection_domain)
{
    connect_pair();
    struct ibv_pd *other = ibv_alloc_pd(responder.context);
    CHECK_EQUAL(ibv_rereg_mr(responder.mr, IBV_REREG_MR_CHANGE_PD, other, NULL, 0, 0), 0);
    CHECK(responder.mr->pd == other && ibv_dealloc_pd(other) == EBUSY);
    CHECK_EQUAL(write_pattern(&requester, target_in(responder.mr, 0), 8, 1), IBV_WC_REM_ACCESS_ERR);

    struct ibv_pd *first = responder.pd;
    responder.pd = other;
    reconnect_pair();
    exchange(&requester, &responder, 2);
    CHECK(ibv_dealloc_pd(first) == 0);
}

/* ---- Persistent FLUSH ---- */

SCENARIO(a_persistent_flush_of_a_mapped_file_succeeds)
{
    struct ring ring = connect_for_flush();
    char *path;
    CHECK(asprintf(&path, "%s/flush-XXXXXX", getenv("TMPDIR") ?: "/tmp") > 0);
    int file = mkstemp(path);
    CHECK(file >= 0 && ftruncate(file, (off_t) BYTES) == 0);
    CHECK((memory = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)) != MAP_FAILED);
    region = ibv_reg_mr(responder.pd, memory, BYTES, FULL_ACCESS | ACCESS_FLUSH_PERSISTENT);
    CHECK(unlink(path) == 0 && region);

    check_memory_serves(1);
    struct ibv_wc completion = flush(ring, remote_memory(), BYTES, FLUSH_PERSISTENT, FLUSH_RANGE);
    CHECK_EQUAL(completion.status, IBV_WC_SUCCESS);
    CHECK_EQUAL(completion.opcode, WC_FLUSH);
    CHECK_EQUAL(atomic_write(ring, remote_memory(), 42).status, IBV_WC_SUCCESS);
    CHECK_EQUAL(flush(ring, remote_memory(), 8, FLUSH_PERSISTENT, FLUSH_REGION).status, IBV_WC_SUCCESS);

    uint64_t stored;
    CHECK(pread(file, &stored, sizeof stored, 0) == sizeof stored && stored == 42);
    CHECK_EQUAL(flush(ring, requester.peer.buffer, 8, FLUSH_PERSISTENT, FLUSH_RANGE).status, IBV_WC_REM_ACCESS_ERR);
}

SCENARIO(anonymous_memory_cannot_be_registered_for_persistent_flush)
{
    struct endpoint end = open_endpoint();
    CHECK_FAILS(ibv_reg_mr(end.pd, end.buffer, PAGE, FULL_ACCESS | ACCESS_FLUSH_PERSISTENT), NULL, EINVAL);
}

/* ---- Receives, which have no doorbell ---- */

/* Programs drain a queue pair this way. Linux flushes such a receive only when something else wakes the responder. */
SCENARIO(a_receive_posted_in_the_error_state_is_flushed)
{
    connect_pair();
    move_to(responder.qp, IBV_QPS_ERR);
    for (int id = 0; id < 3; id++) {
        CHECK(ibv_req_notify_cq(responder.cq, 0) == 0);
        post_receive(&responder, id, sge_in(responder.mr, 0, 8));
        take_cq_event(responder.channel);
        struct ibv_wc completion = next_completion(responder.cq);
        CHECK_EQUAL(completion.status, IBV_WC_WR_FLUSH_ERR);
        CHECK_EQUAL(completion.wr_id, id);
    }
}

/* ---- The connection manager ---- */

/* On Linux the RTU waits for the client to read its event. The in-process library does not, and programs rely on it. */
SCENARIO(a_client_that_reads_no_event_is_still_connected)
{
    struct rdma_cm_id *listener = new_listener(), *client = start_connecting(new_client(rdma_get_src_port(listener)));
    struct rdma_cm_id *server = accept_request(next_request(listener));
    await_established(server);
    check_data_flows(client->qp, server->qp);
    struct event reply = expect(client->channel, RDMA_CM_EVENT_ESTABLISHED);
    CHECK_EQUAL(reply.cm.param.conn.qp_num, server->qp->qp_num);
    check_data_flows(client->qp, server->qp);
}

static int rnr_timer_of(struct rdma_cm_id *id)
{
    struct ibv_qp_attr attributes;
    CHECK(ibv_query_qp(id->qp, &attributes, IBV_QP_MIN_RNR_TIMER, &(struct ibv_qp_init_attr) {0}) == 0);
    return attributes.min_rnr_timer;
}

SCENARIO(unlimited_rnr_retries_get_the_short_rnr_timer)
{
    struct connection connection = connect_through(new_listener());
    CHECK_EQUAL(rnr_timer_of(connection.client), 12);
    CHECK_EQUAL(rnr_timer_of(connection.server), 12);
}

/* ---- Advice ---- */

/* Makes the ioctl of ibv_advise_mr, which the rxe provider of rdma-core 44 lacks. */
static int advise(struct ibv_pd *pd, struct ibv_sge sge)
{
    struct {
        struct ib_uverbs_ioctl_hdr header;
        struct ib_uverbs_attr attributes[3];
    } command = {
        {.length = sizeof command, .object_id = UVERBS_OBJECT_MR, .method_id = UVERBS_METHOD_ADVISE_MR, .num_attrs = 3},
        {{.attr_id = UVERBS_ATTR_ADVISE_MR_PD_HANDLE, .data = pd->handle},
         {.attr_id = UVERBS_ATTR_ADVISE_MR_ADVICE, .len = 8, .data = IBV_ADVISE_MR_ADVICE_PREFETCH_WRITE},
         {.attr_id = UVERBS_ATTR_ADVISE_MR_SGE_LIST, .len = sizeof sge, .data = (uintptr_t) &sge}}};
    return ioctl(pd->context->cmd_fd, RDMA_VERBS_IOCTL, &command) == 0 ? 0 : errno;
}

SCENARIO(advice_is_taken_only_within_an_on_demand_region)
{
    register_explicitly();
    CHECK_EQUAL(advise(responder.pd, sge_in(region, 0, BYTES)), 0);
    CHECK_EQUAL(advise(responder.pd, sge_in(region, 1, BYTES)), EFAULT);
    CHECK_EQUAL(advise(responder.pd, sge_in(responder.mr, 0, 8)), EINVAL);
}

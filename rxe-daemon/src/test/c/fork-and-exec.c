/* What a child inherits, and what is left of a process after it has called exec or exit. */
#include "cm.h"
#include "scenario.h"

#include <sys/personality.h>

/* ---- Fork ---- */

static void use_own_device(int line)
{
    use_verbs();
}

SCENARIO(a_child_opens_the_device_after_its_parent_listed_it)
{
    ibv_free_device_list(ibv_get_device_list(NULL));
    join(spawn(use_own_device));
}

static void use_own_device_in_two_generations(int line)
{
    use_verbs();
    join(spawn(use_own_device));
}

SCENARIO(children_open_the_device_while_their_parent_uses_it)
{
    struct child children[4];
    connect_pair();
    exchange(&requester, &responder, 1);
    for (int i = 0; i < LENGTH(children); i++)
        children[i] = spawn(use_own_device_in_two_generations);
    for (int i = 0; i < LENGTH(children); i++) {
        exchange(&requester, &responder, i);
        join(children[i]);
    }
    exchange(&requester, &responder, 2);
}

static atomic_bool forking_is_over;

static void *query_until_forking_is_over(void *unused)
{
    for (int64_t deadline = now_millis() + PATIENCE_MILLIS; !forking_is_over;)
        CHECK(now_millis() < deadline && state_of(requester.qp) == IBV_QPS_RTS);
    return unused;
}

static void query_the_parents_qp(int line)
{
    CHECK_EQUAL(state_of(responder.qp), IBV_QPS_RTS);
}

SCENARIO(a_fork_in_the_middle_of_another_threads_call_is_harmless)
{
    connect_pair();
    pthread_t caller = start_thread(query_until_forking_is_over, NULL);
    for (int i = 0; i < 20; i++)
        join(spawn(query_the_parents_qp));
    forking_is_over = true;
    join_thread(caller);
}

static void register_on_the_parents_context(int line)
{
    struct ibv_mr *mr = register_memory(responder.pd, responder.buffer, PAGE, FULL_ACCESS);
    struct target target = target_in(mr, 0);
    tell(line, &target, sizeof target);
    hear_ready(line);
    CHECK(holds(responder.buffer, PAGE, 1) && ibv_dereg_mr(mr) == 0);
}

SCENARIO(a_region_that_a_child_registers_on_its_parents_context_is_the_childs_memory)
{
    struct target target;
    connect_pair();
    struct child child = spawn(register_on_the_parents_context);
    hear(child.line, &target, sizeof target);
    write_and_read_back(&requester, target, PAGE, 1);
    CHECK(is_zero(responder.buffer, PAGE));
    tell_ready(child.line);
    join(child);
}

static void check_buffer_stays_zero(int line)
{
    hear_ready(line);
    CHECK(is_zero(responder.buffer, PAGE));
}

SCENARIO(a_region_stays_the_parents_memory_after_a_fork)
{
    connect_pair();
    struct child child = spawn(check_buffer_stays_zero);
    responder.buffer[0] = 1; /* would end the sharing of a page that was copied on write */
    CHECK_EQUAL(write_pattern(&requester, requester.peer.buffer, PAGE, 1), IBV_WC_SUCCESS);
    CHECK(holds(responder.buffer, PAGE, 1));
    tell_ready(child.line);
    join(child);
}

static void unmap_the_inherited_buffer(int line)
{
    CHECK(munmap(responder.buffer, responder.shape.bytes) == 0);
    CHECK(close(responder.context->cmd_fd) == 0 && close(responder.channel->fd) == 0);
}

SCENARIO(a_child_that_unmaps_and_closes_takes_nothing_from_its_parent)
{
    connect_pair();
    join(spawn(unmap_the_inherited_buffer));
    exchange(&requester, &responder, 1);
}

static void receive_on_the_parents_qp(int line)
{
    CHECK(ibv_req_notify_cq(responder.cq, 0) == 0);
    post_receive(&responder, 7, sge_in(responder.mr, 0, 100));
    tell_ready(line);
    take_cq_event(responder.channel);
    CHECK_EQUAL(next_success(responder.cq).wr_id, 7);
    CHECK(is_zero(responder.buffer, 100));
}

SCENARIO(a_child_shares_its_parents_rings_and_channels)
{
    connect_pair();
    struct child child = spawn(receive_on_the_parents_qp);
    hear_ready(child.line);
    fill(requester.buffer, 100, 1);
    post_send(&requester, 0, sge_in(requester.mr, 0, 100));
    next_success(requester.cq);
    join(child);
    CHECK(holds(responder.buffer, 100, 1) && is_empty(responder.cq));
}

/* Linux refuses the doorbell, a write() on a device that another process opened. The request is in the ring by then. */
static void post_on_the_parents_qp(int line)
{
    struct ibv_sge sge = sge_in(requester.mr, 0, 100);
    fill(requester.buffer, 100, 2);
    int error = try_post(&requester, rdma_request(IBV_WR_RDMA_WRITE, &sge, requester.peer.buffer));
    CHECK(error == EACCES || error == 0);
}

SCENARIO(a_childs_request_on_its_parents_region_sends_the_parents_bytes)
{
    connect_pair();
    fill(requester.buffer, 100, 1);
    join(spawn(post_on_the_parents_qp));
    post(&requester, (struct ibv_send_wr) {.opcode = IBV_WR_RDMA_WRITE});
    next_success(requester.cq);
    next_success(requester.cq);
    CHECK(holds(responder.buffer, 100, 1));
}

static struct rdma_cm_id *listener;

static void idle(int line)
{
    meet(line);
    wait_to_be_killed();
}

SCENARIO(a_child_holds_no_port_after_its_parent_destroys_the_listener)
{
    listener = new_listener();
    in_port_t port = rdma_get_src_port(listener);
    meet(spawn(idle).line);
    CHECK(rdma_destroy_id(listener) == 0);
    connect_through(listen_with(plain_id(), test_address(), port));
}

static void destroy_the_parents_listener(int line)
{
    CHECK_FAILS(rdma_destroy_id(listener), -1, EACCES);
}

/* An atexit handler that cleans up runs in forked helpers too. */
SCENARIO(a_child_cannot_destroy_its_parents_id)
{
    listener = new_listener();
    join(spawn(destroy_the_parents_listener));
    connect_through(listener);
}

static void connect_to_the_parent(int line)
{
    await_established(start_connecting(new_client(rdma_get_src_port(listener))));
    hear_ready(line);
}

/* librdmacm gives the child the context that it opened in the parent. */
SCENARIO(a_child_connects_to_its_parent_on_a_channel_of_its_own)
{
    listener = new_listener();
    struct child child = spawn(connect_to_the_parent);
    await_established(accept_request(next_request(listener)));
    tell_ready(child.line);
    join(child);
    expect(listener->channel, RDMA_CM_EVENT_DISCONNECTED);
}

/* ---- Exec and exit ---- */

/* With no randomisation, this has one address in every image of the program. */
static uint8_t landing[16 * KIB];

enum { LINE_AFTER_EXEC = 100 };

/* Starts the program anew in this process. It runs the stage in place of main. */
static _Noreturn void exec_stage(const char *stage, int line)
{
    CHECK(personality(ADDR_NO_RANDOMIZE) >= 0 && setenv("TEST_STAGE", stage, 1) == 0);
    CHECK(dup2(line, LINE_AFTER_EXEC) == LINE_AFTER_EXEC);
    execl("/proc/self/exe", "fork-and-exec", NULL);
    fail(__FILE__, __LINE__, "execl");
}

static void offer_landing(int line)
{
    responder = open_endpoint();
    responder.mr = register_memory(responder.pd, landing, sizeof landing, FULL_ACCESS);
    connect_over(line, &responder);
}

static void check_landing(int line)
{
    uintptr_t address = (uintptr_t) landing;
    tell(line, &address, sizeof address);
    hear_ready(line);
    CHECK(is_zero(landing, sizeof landing));
}

__attribute__((constructor)) static void run_stage(void)
{
    const char *stage = getenv("TEST_STAGE");
    if (!stage)
        return;
    if (strcmp(stage, "check") == 0) {
        check_landing(LINE_AFTER_EXEC);
        exit(0);
    }
    offer_landing(LINE_AFTER_EXEC);
    if (strcmp(stage, "offer and keep the device open") == 0)
        CHECK(fcntl(responder.context->cmd_fd, F_SETFD, 0) == 0);
    AWAIT(((volatile uint8_t *) landing)[0]);
    exec_stage("check", LINE_AFTER_EXEC);
}

static void offer_then_exec(int line)
{
    exec_stage("offer", line);
}

static void offer_then_exec_with_the_device_open(int line)
{
    exec_stage("offer and keep the device open", line);
}

static struct child connect_to_child(void (*body)(int))
{
    struct child child = spawn(body);
    requester = open_endpoint(.timeout = 15, .retries = 2);
    connect_over(child.line, &requester);
    return child;
}

static enum ibv_wc_status write_landing(void)
{
    return write_pattern(&requester, requester.peer.buffer, sizeof landing, 1);
}

static void write_until_the_peer_is_gone(void)
{
    enum ibv_wc_status status;
    AWAIT((status = write_landing()) != IBV_WC_SUCCESS);
    /* Its region may go before its queue pair does. */
    CHECK(status == IBV_WC_RETRY_EXC_ERR || status == IBV_WC_REM_ACCESS_ERR);
}

static void await_new_image(struct child child)
{
    uintptr_t address;
    hear(child.line, &address, sizeof address);
    CHECK_EQUAL(address, requester.peer.buffer.address);
}

SCENARIO(writes_during_an_exec_never_land_in_the_new_image)
{
    struct child child = connect_to_child(offer_then_exec);
    write_until_the_peer_is_gone();
    await_new_image(child);
    tell_ready(child.line);
    join(child);
}

SCENARIO(writes_never_land_in_the_new_image_though_the_device_stays_open)
{
    struct child child = connect_to_child(offer_then_exec_with_the_device_open);
    CHECK_EQUAL(write_landing(), IBV_WC_SUCCESS);
    await_new_image(child);
    CHECK_EQUAL(write_landing(), IBV_WC_SUCCESS);
    tell_ready(child.line);
    join(child);
}

static uint8_t *shared_memory;

static void offer_shared_memory(int line)
{
    responder = open_endpoint();
    responder.mr = register_memory(responder.pd, shared_memory, sizeof landing, FULL_ACCESS);
    connect_over(line, &responder);
    hear_ready(line);
}

SCENARIO(memory_that_a_process_shared_is_not_written_after_its_exit)
{
    shared_memory = map_shared(sizeof landing);
    struct child child = connect_to_child(offer_shared_memory);
    write_and_read_back(&requester, requester.peer.buffer, sizeof landing, 2);
    tell_ready(child.line);
    join(child);
    write_until_the_peer_is_gone();
    CHECK(holds(shared_memory, sizeof landing, 2));
}

static void register_landing_and_exit(int line)
{
    struct target target = target_in(register_memory(responder.pd, landing, sizeof landing, FULL_ACCESS), 0);
    tell(line, &target, sizeof target);
}

SCENARIO(the_region_of_a_child_that_has_exited_is_nobodys_memory)
{
    struct target target;
    connect_pair();
    struct child child = spawn(register_landing_and_exit);
    hear(child.line, &target, sizeof target);
    join(child);
    CHECK_EQUAL(write_pattern(&requester, target, sizeof landing, 1), IBV_WC_SUCCESS);
    CHECK(is_zero(landing, sizeof landing));
}

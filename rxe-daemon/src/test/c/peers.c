/* The device outlasts a process, and serves its memory whether or not it runs. */
#include "cm.h"
#include "scenario.h"

/* ---- A peer that ends ---- */

static void (*ending)(void);

static in_port_t hear_port(int line)
{
    in_port_t port;
    hear(line, &port, sizeof port);
    return port;
}

static struct rdma_cm_id *listen_and_tell_port(int line)
{
    struct rdma_cm_id *listener = new_listener();
    in_port_t port = rdma_get_src_port(listener);
    tell(line, &port, sizeof port);
    return listener;
}

static void connect_and_end(int line)
{
    await_established(start_connecting(new_client(hear_port(line))));
    hear_ready(line);
    ending();
}

static void check_disconnected_after(void (*end)(void))
{
    ending = end;
    struct child child = spawn(connect_and_end);
    struct rdma_cm_id *server = accept_request(next_request(listen_and_tell_port(child.line)));
    await_established(server);
    tell_ready(child.line);
    struct event event = expect(server->channel, RDMA_CM_EVENT_DISCONNECTED);
    CHECK(event.cm.id == server && event.cm.status == 0);
    CHECK_EQUAL(state_of(server->qp), IBV_QPS_RTS);
    CHECK(rdma_disconnect(server) == 0);
    CHECK_EQUAL(state_of(server->qp), IBV_QPS_ERR);
}

static void end_by_sigkill(void)
{
    raise(SIGKILL);
}

static void end_by_sigterm(void)
{
    raise(SIGTERM);
}

static void end_at_once(void)
{
    _exit(0);
}

static void end_by_exec(void)
{
    execl("/bin/sleep", "sleep", "300", NULL);
    fail(__FILE__, __LINE__, "execl");
}

SCENARIO(sigkill_disconnects)
{
    check_disconnected_after(end_by_sigkill);
}

SCENARIO(sigterm_disconnects)
{
    check_disconnected_after(end_by_sigterm);
}

SCENARIO(an_exit_that_runs_no_handler_disconnects)
{
    check_disconnected_after(end_at_once);
}

SCENARIO(exec_disconnects)
{
    check_disconnected_after(end_by_exec);
}

static void accept_one(int line)
{
    await_established(accept_request(next_request(listen_and_tell_port(line))));
    tell_ready(line);
    wait_to_be_killed();
}

SCENARIO(a_killed_server_disconnects_and_frees_its_port)
{
    struct child child = spawn(accept_one);
    in_port_t port = hear_port(child.line);
    struct rdma_cm_id *client = start_connecting(new_client(port));
    await_established(client);
    hear_ready(child.line);
    kill_child(child, SIGKILL);
    CHECK_EQUAL(try_bind(new_id(client->channel, RDMA_PS_TCP), test_address(), port), 0);
    expect(client->channel, RDMA_CM_EVENT_DISCONNECTED);
}

static void take_request_and_hesitate(int line)
{
    next_request(listen_and_tell_port(line));
    tell_ready(line);
    wait_to_be_killed();
}

SCENARIO(a_server_that_is_killed_before_it_accepts_rejects)
{
    struct child child = spawn(take_request_and_hesitate);
    struct rdma_cm_id *client = start_connecting(new_client(hear_port(child.line)));
    hear_ready(child.line);
    kill_child(child, SIGKILL);
    CHECK_EQUAL(expect(client->channel, RDMA_CM_EVENT_REJECTED).cm.status, CONSUMER_REJECT);
}

static void connect_and_hesitate(int line)
{
    start_connecting(new_client(hear_port(line)));
    wait_to_be_killed();
}

/* An ID gets no event before it is accepted, as librdmacm could not yet tell whose the event is. */
SCENARIO(a_request_whose_client_was_killed_cannot_be_accepted_and_gets_no_event)
{
    struct child child = spawn(connect_and_hesitate);
    struct rdma_cm_id *listener = listen_and_tell_port(child.line), *server = next_request(listener);
    add_qp(server);
    kill_child(child, SIGKILL);
    connect_through(listener); /* its messages follow the dead client's REJ */
    CHECK_FAILS(rdma_accept(server, NULL), -1, EINVAL);
    CHECK(!is_readable(listener->channel->fd, 0) && rdma_destroy_id(server) == 0);
}

enum { CONNECTIONS = 2000 };

static void add_small_qp(struct rdma_cm_id *id)
{
    static struct ibv_cq *cq;
    CHECK(cq || (cq = ibv_create_cq(id->verbs, 8, NULL, NULL, 0)));
    struct ibv_qp_init_attr init = {.send_cq = cq, .recv_cq = cq, .cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_RC};
    CHECK(rdma_create_qp(id, NULL, &init) == 0);
}

static void connect_many_times(int line)
{
    in_port_t port = hear_port(line);
    struct rdma_event_channel *channel = new_channel();
    for (int i = 0; i < CONNECTIONS; i++) {
        struct rdma_cm_id *client = resolve_with(new_id(channel, RDMA_PS_TCP), test_address(), port);
        add_small_qp(client);
        CHECK(rdma_connect(client, NULL) == 0);
        await_established(client);
    }
    hear_ready(line);
}

SCENARIO(an_exit_disconnects_each_of_2000_connections)
{
    struct child child = spawn(connect_many_times);
    struct rdma_cm_id *listener = listen_and_tell_port(child.line);
    for (int i = 0; i < 2 * CONNECTIONS; i++) {
        struct event event = next_event(listener->channel);
        if (event.cm.event == RDMA_CM_EVENT_ESTABLISHED)
            continue;
        CHECK_EQUAL(event.cm.event, RDMA_CM_EVENT_CONNECT_REQUEST);
        add_small_qp(event.cm.id);
        CHECK(rdma_accept(event.cm.id, NULL) == 0);
    }
    tell_ready(child.line);
    for (int i = 0; i < CONNECTIONS; i++) {
        struct rdma_cm_id *server = expect(listener->channel, RDMA_CM_EVENT_DISCONNECTED).cm.id;
        CHECK(!server->context);
        server->context = server; /* marks it as seen */
    }
    join(child);
}

/* ---- A peer that does not run ---- */

static void stop(struct child child)
{
    int status;
    CHECK(kill(child.pid, SIGSTOP) == 0 && waitpid(child.pid, &status, WUNTRACED) == child.pid && WIFSTOPPED(status));
}

enum { MESSAGE_OFFSET = 32 * KIB, COUNTER_OFFSET = 48 * KIB };

static void offer_memory_and_a_receive(int line)
{
    responder = open_endpoint();
    post_receive(&responder, 0, sge_in(responder.mr, MESSAGE_OFFSET, 5000));
    connect_over(line, &responder);
    hear_ready(line);
    next_success(responder.cq);
    CHECK(holds(responder.buffer, 5000, 1) && holds(responder.buffer + MESSAGE_OFFSET, 5000, 1));
    CHECK_EQUAL(*(uint64_t *) (responder.buffer + COUNTER_OFFSET), 5);
}

SCENARIO(a_stopped_peer_is_served)
{
    struct child child = spawn(offer_memory_and_a_receive);
    requester = open_endpoint(.timeout = 14);
    connect_over(child.line, &requester);
    stop(child);

    struct target counter = {requester.peer.buffer.address + COUNTER_OFFSET, requester.peer.buffer.rkey};
    struct ibv_sge original = sge_in(requester.mr, 0, 8);
    write_and_read_back(&requester, requester.peer.buffer, 5000, 1);
    post_send(&requester, 0, sge_in(requester.mr, 0, 5000));
    next_success(requester.cq);
    CHECK_EQUAL(perform(&requester, fetch_and_add(&original, counter, 5)), IBV_WC_SUCCESS);

    CHECK(kill(child.pid, SIGCONT) == 0);
    tell_ready(child.line);
    join(child);
}

static void send_and_stop(int line)
{
    requester = open_endpoint();
    connect_over(line, &requester);
    fill(requester.buffer, 5000, 1);
    post_send(&requester, 0, sge_in(requester.mr, 0, 5000));
    tell_ready(line);
    wait_to_be_killed();
}

SCENARIO(a_stopped_peers_send_is_retried)
{
    struct child child = spawn(send_and_stop);
    responder = open_endpoint();
    connect_over(child.line, &responder);
    hear_ready(child.line);
    stop(child);
    post_receive(&responder, 0, sge_in(responder.mr, 0, 5000));
    next_success(responder.cq);
    CHECK(holds(responder.buffer, 5000, 1));
}

static void offer_memory(int line)
{
    responder = open_endpoint();
    connect_over(line, &responder);
    wait_to_be_killed();
}

/* Timeout 8 is about a millisecond for each try. */
SCENARIO(a_new_process_answers_within_ack_timeout_8)
{
    struct child child = spawn(offer_memory);
    requester = open_endpoint(.timeout = 8);
    connect_over(child.line, &requester);
    for (int round = 0; round < 50; round++)
        write_and_read_back(&requester, requester.peer.buffer, 64 * KIB, round);
}

static void receive_and_exit(int line)
{
    responder = open_endpoint();
    post_receive(&responder, 0, sge_in(responder.mr, 0, 100));
    connect_over(line, &responder);
    CHECK_EQUAL(sleep_for_completion(responder.cq).status, IBV_WC_SUCCESS);
    _exit(0);
}

SCENARIO(a_send_succeeds_though_its_receiver_exits_at_once)
{
    struct child child = spawn(receive_and_exit);
    requester = open_endpoint(.timeout = 14);
    connect_over(child.line, &requester);
    post_send(&requester, 0, sge_in(requester.mr, 0, 100));
    next_success(requester.cq);
    join(child);
}

/* ---- Peers on one address ---- */

SCENARIO(two_processes_listen_on_one_address)
{
    struct child servers[] = {spawn(accept_one), spawn(accept_one)};
    in_port_t ports[] = {hear_port(servers[0].line), hear_port(servers[1].line)};
    CHECK(ports[0] != ports[1]);
    for (int i = 0; i < LENGTH(servers); i++) {
        CHECK(try_bind(plain_id(), test_address(), ports[i]) != 0);
        await_established(start_connecting(new_client(ports[i])));
        hear_ready(servers[i].line);
    }
}

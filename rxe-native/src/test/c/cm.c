/* Calls of librdmacm that the stock programs do not reach, with both ends in one process. */
#include "check.h"

#include <arpa/inet.h>
#include <rdma/rsocket.h>

static struct rdma_event_channel *servers, *clients;
static struct rdma_cm_id *listener;
static struct sockaddr_in address = {.sin_family = AF_INET};

static struct rdma_cm_event *expect(struct rdma_event_channel *channel, enum rdma_cm_event_type type)
{
    struct rdma_cm_event *event;
    CHECK(rpoll(&(struct pollfd) {channel->fd, POLLIN, 0}, 1, PATIENCE_MILLIS) == 1);
    CHECK(rdma_get_cm_event(channel, &event) == 0);
    CHECK(event->event == type || !fprintf(stderr, "got %s\n", rdma_event_str(event->event)));
    return event;
}

static void listen_on_a_free_port(void)
{
    CHECK((servers = rdma_create_event_channel()) && (clients = rdma_create_event_channel()));
    CHECK(rdma_create_id(servers, &listener, &listener, RDMA_PS_TCP) == 0);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    CHECK(rdma_bind_addr(listener, (struct sockaddr *) &address) == 0 && rdma_listen(listener, 0) == 0);
    CHECK(address.sin_port = rdma_get_src_port(listener));
}

static void create_qp(struct rdma_cm_id *id)
{
    struct ibv_qp_init_attr init = {.qp_type = IBV_QPT_RC, .cap = {2, 2, 1, 1, 0}};
    CHECK(rdma_create_qp(id, NULL, &init) == 0 && id->qp->state == IBV_QPS_INIT);
}

static struct rdma_cm_id *resolve(void)
{
    struct rdma_cm_id *id;
    CHECK(rdma_create_id(clients, &id, NULL, RDMA_PS_TCP) == 0);
    CHECK_FAILS(rdma_resolve_route(id, 1000), -1, EINVAL);
    CHECK(rdma_resolve_addr(id, NULL, (struct sockaddr *) &address, 1000) == 0);
    rdma_ack_cm_event(expect(clients, RDMA_CM_EVENT_ADDR_RESOLVED));
    CHECK(rdma_resolve_route(id, 1000) == 0);
    rdma_ack_cm_event(expect(clients, RDMA_CM_EVENT_ROUTE_RESOLVED));
    CHECK(id->verbs && id->route.num_paths == 1 && rdma_get_dst_port(id) == address.sin_port);
    return id;
}

static struct rdma_cm_id *start_connecting(struct rdma_cm_id *id)
{
    struct rdma_conn_param params = {.private_data = "hello", .private_data_len = 6, .initiator_depth = 3};
    create_qp(id);
    CHECK(rdma_connect(id, &params) == 0);
    return id;
}

static struct rdma_cm_id *take_request(struct rdma_event_channel *channel)
{
    struct rdma_cm_event *request = expect(channel, RDMA_CM_EVENT_CONNECT_REQUEST);
    struct rdma_cm_id *id = request->id;
    CHECK(request->listen_id == listener && id->context == &listener && id->channel == channel);
    CHECK(strcmp(request->param.conn.private_data, "hello") == 0 && request->param.conn.responder_resources == 3);
    rdma_ack_cm_event(request);
    return id;
}

SCENARIO(a_rejection_carries_its_reason_and_data)
{
    listen_on_a_free_port();
    start_connecting(resolve());
    CHECK(rdma_reject(take_request(servers), "busy", 5) == 0);
    struct rdma_cm_event *rejection = expect(clients, RDMA_CM_EVENT_REJECTED);
    CHECK(rejection->status == 28 && strcmp(rejection->param.conn.private_data, "busy") == 0);
    CHECK(rdma_ack_cm_event(rejection) == 0);
    CHECK_FAILS(rdma_ack_cm_event(rejection), -1, EINVAL);
}

SCENARIO(destroying_a_listener_refuses_the_requests_that_wait)
{
    listen_on_a_free_port();
    start_connecting(resolve());
    CHECK(is_readable(servers->fd, PATIENCE_MILLIS));
    CHECK(rdma_destroy_id(listener) == 0 && !is_readable(servers->fd, 0));
    expect(clients, RDMA_CM_EVENT_REJECTED);
}

SCENARIO(waiting_events_migrate_with_their_id)
{
    listen_on_a_free_port();
    struct rdma_event_channel *other = rdma_create_event_channel();
    start_connecting(resolve());
    CHECK(is_readable(servers->fd, PATIENCE_MILLIS));
    CHECK(rdma_migrate_id(listener, other) == 0 && !is_readable(servers->fd, 0));
    take_request(other);
}

SCENARIO(options_and_a_shared_queue_reach_the_queue_pair)
{
    listen_on_a_free_port();
    struct rdma_cm_id *client = resolve(), *server;
    struct ibv_qp_attr attributes;
    struct ibv_qp_init_attr init;
    uint8_t tos = 32, timeout = 11;
    CHECK(rdma_set_option(client, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &tos, 1) == 0);
    CHECK(rdma_set_option(client, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, &timeout, 1) == 0);
    CHECK_FAILS(rdma_set_option(client, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &tos, 4), -1, EINVAL);
    CHECK(rdma_create_srq(client, NULL, &(struct ibv_srq_init_attr) {.attr = {2, 1, 0}}) == 0);
    start_connecting(client);
    create_qp(server = take_request(servers));
    CHECK(rdma_accept(server, NULL) == 0);
    rdma_ack_cm_event(expect(clients, RDMA_CM_EVENT_ESTABLISHED));

    CHECK(client->qp->state == IBV_QPS_RTS && ibv_query_qp(client->qp, &attributes, IBV_QP_AV, &init) == 0);
    CHECK(attributes.ah_attr.grh.traffic_class == tos && attributes.timeout == timeout && init.srq == client->srq);
    CHECK(attributes.dest_qp_num == server->qp->qp_num);
    rdma_destroy_ep(client);
    expect(servers, RDMA_CM_EVENT_ESTABLISHED);
    expect(servers, RDMA_CM_EVENT_DISCONNECTED);
}

SCENARIO(synchronous_calls_fail_with_an_errno)
{
    listen_on_a_free_port();
    struct rdma_cm_id *id;
    struct rdma_addrinfo hints = {.ai_flags = RAI_NUMERICHOST}, *found;
    char port[8];
    CHECK(rdma_create_id(NULL, &id, NULL, RDMA_PS_TCP) == 0);
    CHECK_FAILS(rdma_bind_addr(id, (struct sockaddr *) &address), -1, EADDRINUSE);
    CHECK(rdma_destroy_id(id) == 0 && rdma_destroy_id(listener) == 0);

    snprintf(port, sizeof port, "%d", ntohs(address.sin_port));
    CHECK(rdma_getaddrinfo("not a number", port, &hints, &found) != 0);
    CHECK(rdma_getaddrinfo("127.0.0.1", port, &hints, &found) == 0 && found->ai_qp_type == IBV_QPT_RC);
    CHECK(rdma_create_ep(&id, found, NULL, &(struct ibv_qp_init_attr) {.cap = {1, 1, 1, 1, 0}}) == 0);
    CHECK_FAILS(rdma_connect(id, NULL), -1, ECONNREFUSED);
    CHECK(id->event->event == RDMA_CM_EVENT_REJECTED && id->event->status == 8);
    CHECK(rdma_disconnect(id) == 0);
}

SCENARIO(disconnecting_an_id_that_never_connected_gives_einval)
{
    listen_on_a_free_port();
    struct rdma_cm_id *synchronous;
    CHECK(rdma_create_id(NULL, &synchronous, NULL, RDMA_PS_TCP) == 0);
    CHECK_FAILS(rdma_disconnect(synchronous), -1, EINVAL);
    CHECK(rdma_resolve_addr(synchronous, NULL, (struct sockaddr *) &address, 1000) == 0);
    CHECK_FAILS(rdma_disconnect(synchronous), -1, EINVAL);
    CHECK_FAILS(rdma_disconnect(listener), -1, EINVAL);
}

/* The client is a process of its own, which ends without destroying anything. */
SCENARIO(a_process_that_exits_disconnects_its_peers)
{
    int port_pipe[2];
    CHECK(pipe(port_pipe) == 0);
    if (fork() == 0) {
        CHECK((clients = rdma_create_event_channel()) && read(port_pipe[0], &address, sizeof address) > 0);
        start_connecting(resolve());
        expect(clients, RDMA_CM_EVENT_ESTABLISHED);
        exit(0);
    }
    listen_on_a_free_port();
    CHECK(write(port_pipe[1], &address, sizeof address) > 0);
    struct rdma_cm_id *server = take_request(servers);
    create_qp(server);
    CHECK(rdma_accept(server, NULL) == 0);
    expect(servers, RDMA_CM_EVENT_ESTABLISHED);
    expect(servers, RDMA_CM_EVENT_DISCONNECTED);
}

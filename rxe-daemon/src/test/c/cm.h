/* Connections that librdmacm makes. Every port is chosen by the device, so that scenarios can run at once. */
#pragma once
#include "endpoint.h"

#include <arpa/inet.h>
#include <rdma/rdma_cma.h>

/* The statuses of REJECTED. The first comes only when no ID listens on the port, whatever its address. */
enum { NO_LISTENER = 8, CONSUMER_REJECT = 28 };

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* An event that has been acknowledged, with a copy of its private data. */
struct event {
    struct rdma_cm_event cm;
    uint8_t data[256];
};

struct connection {
    struct rdma_cm_id *listener, *client, *server;
};

/* Here and below, a port is in network order. */
static inline union address address_of(const char *text, in_port_t port)
{
    union address address = {.v6 = {.sin6_family = strchr(text, ':') ? AF_INET6 : AF_INET, .sin6_port = port}};
    void *host = address.any.sa_family == AF_INET ? (void *) &address.v4.sin_addr : (void *) &address.v6.sin6_addr;
    CHECK(inet_pton(address.any.sa_family, text, host) == 1);
    return address;
}

static inline const char *test_address(void)
{
    return getenv("TEST_ADDRESS") ?: "127.0.0.1";
}

static inline struct rdma_event_channel *new_channel(void)
{
    struct rdma_event_channel *channel = rdma_create_event_channel();
    CHECK(channel);
    return channel;
}

static inline struct rdma_cm_id *new_id(struct rdma_event_channel *channel, enum rdma_port_space space)
{
    struct rdma_cm_id *id;
    CHECK(rdma_create_id(channel, &id, NULL, space) == 0);
    return id;
}

/* An ID for connections, on a channel of its own. */
static inline struct rdma_cm_id *plain_id(void)
{
    return new_id(new_channel(), RDMA_PS_TCP);
}

static inline struct event next_event(struct rdma_event_channel *channel)
{
    struct rdma_cm_event *taken;
    CHECK(is_readable(channel->fd, PATIENCE_MILLIS) && rdma_get_cm_event(channel, &taken) == 0);
    struct event event = {.cm = *taken};
    if (taken->param.conn.private_data)
        memcpy(event.data, taken->param.conn.private_data, taken->param.conn.private_data_len);
    CHECK(rdma_ack_cm_event(taken) == 0);
    return event;
}

static inline struct event expect(struct rdma_event_channel *channel, enum rdma_cm_event_type type)
{
    struct event event = next_event(channel);
    if (event.cm.event != type)
        fprintf(stderr, "Got %s with status %d.\n", rdma_event_str(event.cm.event), event.cm.status);
    CHECK_EQUAL(event.cm.event, type);
    return event;
}

/* Returns 0, or the errno. */
static inline int try_bind(struct rdma_cm_id *id, const char *host, in_port_t port)
{
    union address address = address_of(host, port);
    return rdma_bind_addr(id, &address.any) == 0 ? 0 : errno;
}

static inline struct rdma_cm_id *listen_with(struct rdma_cm_id *id, const char *host, in_port_t port)
{
    CHECK_EQUAL(try_bind(id, host, port), 0);
    CHECK(rdma_listen(id, 0) == 0 && rdma_get_src_port(id));
    return id;
}

static inline struct rdma_cm_id *new_listener(void)
{
    return listen_with(plain_id(), test_address(), 0);
}

static inline void start_resolving(struct rdma_cm_id *id, const char *host, in_port_t port)
{
    union address address = address_of(host, port);
    CHECK(rdma_resolve_addr(id, NULL, &address.any, PATIENCE_MILLIS) == 0);
}

static inline struct rdma_cm_id *resolve_with(struct rdma_cm_id *id, const char *host, in_port_t port)
{
    start_resolving(id, host, port);
    expect(id->channel, RDMA_CM_EVENT_ADDR_RESOLVED);
    CHECK(rdma_resolve_route(id, PATIENCE_MILLIS) == 0);
    expect(id->channel, RDMA_CM_EVENT_ROUTE_RESOLVED);
    return id;
}

static inline struct rdma_cm_id *new_client(in_port_t port)
{
    return resolve_with(plain_id(), test_address(), port);
}

/* The queue pair gets one completion queue, which is id->qp->send_cq. */
static inline void add_qp(struct rdma_cm_id *id)
{
    struct ibv_cq *cq = ibv_create_cq(id->verbs, 8, NULL, NULL, 0);
    struct ibv_qp_init_attr init = {.send_cq = cq, .recv_cq = cq, .cap = {4, 4, 1, 1, 0}, .qp_type = id->qp_type};
    CHECK(cq && rdma_create_qp(id, NULL, &init) == 0);
}

static inline struct rdma_conn_param usual_parameters(void)
{
    return (struct rdma_conn_param) {
        .responder_resources = 1, .initiator_depth = 1, .retry_count = 7, .rnr_retry_count = 7};
}

static inline struct rdma_cm_id *start_connecting(struct rdma_cm_id *client)
{
    struct rdma_conn_param parameters = usual_parameters();
    add_qp(client);
    CHECK(rdma_connect(client, &parameters) == 0);
    return client;
}

static inline struct rdma_cm_id *next_request(struct rdma_cm_id *listener)
{
    struct event request = expect(listener->channel, RDMA_CM_EVENT_CONNECT_REQUEST);
    CHECK(request.cm.listen_id == listener);
    return request.cm.id;
}

static inline struct rdma_cm_id *accept_request(struct rdma_cm_id *server)
{
    struct rdma_conn_param parameters = usual_parameters();
    add_qp(server);
    CHECK(rdma_accept(server, &parameters) == 0);
    return server;
}

static inline void await_established(struct rdma_cm_id *id)
{
    CHECK(expect(id->channel, RDMA_CM_EVENT_ESTABLISHED).cm.id == id);
}

static inline struct connection establish(struct rdma_cm_id *listener, struct rdma_cm_id *client)
{
    start_connecting(client);
    struct rdma_cm_id *server = accept_request(next_request(listener));
    await_established(client);
    await_established(server);
    return (struct connection) {listener, client, server};
}

static inline struct connection connect_through(struct rdma_cm_id *listener)
{
    return establish(listener, new_client(rdma_get_src_port(listener)));
}

/* Lets the helpers of endpoint.h post on a queue pair that has one completion queue. */
static inline struct endpoint endpoint_on(struct ibv_qp *qp)
{
    struct endpoint end = {
        .context = qp->context, .pd = qp->pd, .cq = qp->send_cq, .qp = qp, .buffer = map_private(PAGE)};
    end.mr = register_memory(qp->pd, end.buffer, PAGE, FULL_ACCESS);
    return end;
}

static inline void check_data_flows(struct ibv_qp *one, struct ibv_qp *other)
{
    struct endpoint from = endpoint_on(one), to = endpoint_on(other);
    send_pattern(&from, &to, 2000, 1);
    send_pattern(&to, &from, 2000, 2);
}

/* Connects through librdmacm, moves data, and disconnects. */
static inline void use_cm(void)
{
    struct connection connection = connect_through(new_listener());
    check_data_flows(connection.client->qp, connection.server->qp);
    CHECK(rdma_disconnect(connection.client) == 0);
    expect(connection.server->channel, RDMA_CM_EVENT_DISCONNECTED);
}

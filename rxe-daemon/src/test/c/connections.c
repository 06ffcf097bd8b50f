/* The events of librdmacm and what they carry, for connections, SIDR and multicast. */
#include "cm.h"
#include "scenario.h"

/* Private data arrives padded with zeros to the room that its message has. */
enum { REQUEST_DATA = 56, REPLY_DATA = 196, REJECT_DATA = 148, SIDR_REQUEST_DATA = 180, SIDR_REPLY_DATA = 136 };

static void check_data(const struct event *event, const char *text, size_t padded_bytes)
{
    CHECK_EQUAL(event->cm.param.conn.private_data_len, padded_bytes);
    CHECK(memcmp(event->data, text, strlen(text)) == 0
          && is_zero(event->data + strlen(text), padded_bytes - strlen(text)));
}

static void check_is_bare(struct event event)
{
    CHECK(event.cm.status == 0 && !event.cm.listen_id && is_zero(&event.cm.param, sizeof event.cm.param));
}

static struct ibv_qp_attr attributes_of(struct ibv_qp *qp)
{
    struct ibv_qp_attr attributes;
    CHECK(ibv_query_qp(qp, &attributes, IBV_QP_STATE | IBV_QP_AV, &(struct ibv_qp_init_attr) {0}) == 0);
    return attributes;
}

/* ---- Connecting ---- */

SCENARIO(each_event_carries_the_peers_data_and_parameters)
{
    struct rdma_cm_id *listener = new_listener(), *client = new_client(rdma_get_src_port(listener));
    struct rdma_conn_param asked = {.private_data = "hello",
                                    .private_data_len = 5,
                                    .responder_resources = 3,
                                    .initiator_depth = 5,
                                    .flow_control = 1,
                                    .retry_count = 6,
                                    .rnr_retry_count = 4};
    add_qp(client);
    CHECK(rdma_connect(client, &asked) == 0);

    struct event request = expect(listener->channel, RDMA_CM_EVENT_CONNECT_REQUEST);
    struct rdma_conn_param seen = request.cm.param.conn;
    check_data(&request, "hello", REQUEST_DATA);
    CHECK(seen.responder_resources == 5 && seen.initiator_depth == 3 && seen.flow_control == 1);
    CHECK(seen.retry_count == 6 && seen.rnr_retry_count == 4 && seen.srq == 0 && seen.qp_num == client->qp->qp_num);

    struct rdma_cm_id *server = request.cm.id;
    struct rdma_conn_param granted = {.private_data = "welcome",
                                      .private_data_len = 7,
                                      .responder_resources = 4,
                                      .initiator_depth = 2,
                                      .flow_control = 1,
                                      .retry_count = 1,
                                      .rnr_retry_count = 3};
    add_qp(server);
    CHECK(rdma_accept(server, &granted) == 0);

    struct event reply = expect(client->channel, RDMA_CM_EVENT_ESTABLISHED);
    seen = reply.cm.param.conn;
    check_data(&reply, "welcome", REPLY_DATA);
    CHECK(seen.responder_resources == 2 && seen.initiator_depth == 4 && seen.flow_control == 1);
    CHECK(seen.retry_count == 0 && seen.rnr_retry_count == 3 && seen.srq == 0 && seen.qp_num == server->qp->qp_num);
    check_is_bare(expect(server->channel, RDMA_CM_EVENT_ESTABLISHED));

    /* The client's retry count serves both ends, and each end gets the RNR retry count that the other gave. */
    struct ibv_qp_attr near = attributes_of(client->qp), far = attributes_of(server->qp);
    CHECK(near.retry_cnt == 6 && far.retry_cnt == 6 && near.rnr_retry == 3 && far.rnr_retry == 4);
    CHECK(near.min_rnr_timer == 0 && far.min_rnr_timer == 0); /* 655 ms for each of those retries */
    CHECK(near.max_rd_atomic == 4 && near.max_dest_rd_atomic == 2 && far.max_rd_atomic == 2
          && far.max_dest_rd_atomic == 4);
}

SCENARIO(each_end_knows_both_addresses)
{
    struct rdma_cm_id *listener = listen_with(plain_id(), "0.0.0.0", 0);
    listener->context = &listener;
    struct connection connection = connect_through(listener);
    union address server = address_of(test_address(), rdma_get_src_port(listener));
    union address client = address_of(test_address(), rdma_get_src_port(connection.client));
    CHECK(client.v4.sin_port && connection.server->context == &listener && connection.server->verbs);
    CHECK(memcmp(rdma_get_local_addr(connection.client), &client, sizeof client.v4) == 0);
    CHECK(memcmp(rdma_get_peer_addr(connection.server), &client, sizeof client.v4) == 0);
    CHECK(memcmp(rdma_get_local_addr(connection.server), &server, sizeof server.v4) == 0);
    CHECK(memcmp(rdma_get_peer_addr(connection.client), &server, sizeof server.v4) == 0);
}

SCENARIO(options_reach_the_queue_pair)
{
    struct rdma_cm_id *listener = new_listener(), *client = plain_id();
    uint8_t tos = 32, timeout = 16;
    CHECK(rdma_set_option(client, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &tos, 1) == 0);
    CHECK(rdma_set_option(client, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, &timeout, 1) == 0);
    struct connection connection =
        establish(listener, resolve_with(client, test_address(), rdma_get_src_port(listener)));
    struct ibv_qp_attr near = attributes_of(client->qp), far = attributes_of(connection.server->qp);
    CHECK(near.ah_attr.grh.traffic_class == tos && far.ah_attr.grh.traffic_class == tos);
    CHECK_EQUAL(near.timeout, timeout);
}

SCENARIO(private_data_that_does_not_fit_is_refused)
{
    static const uint8_t data[255];
    struct rdma_cm_id *listener = new_listener(), *client = new_client(rdma_get_src_port(listener));
    add_qp(client);
    struct rdma_conn_param parameters = {.private_data = data, .private_data_len = REQUEST_DATA + 1};
    CHECK_FAILS(rdma_connect(client, &parameters), -1, EINVAL);
    parameters.private_data_len = REQUEST_DATA;
    CHECK(rdma_connect(client, &parameters) == 0);

    struct rdma_cm_id *server = next_request(listener);
    CHECK_FAILS(rdma_reject(server, data, REJECT_DATA + 1), -1, EINVAL);
    add_qp(server);
    parameters.private_data_len = REPLY_DATA + 1;
    CHECK_FAILS(rdma_accept(server, &parameters), -1, EINVAL);
    CHECK_EQUAL(expect(client->channel, RDMA_CM_EVENT_REJECTED).cm.status, CONSUMER_REJECT);
}

SCENARIO(calls_out_of_order_give_einval)
{
    struct rdma_cm_id *id = plain_id();
    CHECK_FAILS(rdma_reject(id, NULL, 0), -1, EINVAL);
    start_resolving(id, test_address(), htons(1));
    expect(id->channel, RDMA_CM_EVENT_ADDR_RESOLVED);
    add_qp(id);
    CHECK_FAILS(rdma_connect(id, NULL), -1, EINVAL);
    CHECK_FAILS(rdma_listen(id, 1), -1, EINVAL);
    CHECK_FAILS(rdma_notify(id, IBV_EVENT_COMM_EST), -1, EINVAL);
}

SCENARIO(a_rejection_carries_its_reason_and_data)
{
    struct rdma_cm_id *listener = new_listener(), *client = start_connecting(new_client(rdma_get_src_port(listener)));
    CHECK(rdma_reject(next_request(listener), "busy", 4) == 0);
    struct event rejection = expect(client->channel, RDMA_CM_EVENT_REJECTED);
    CHECK_EQUAL(rejection.cm.status, CONSUMER_REJECT);
    check_data(&rejection, "busy", REJECT_DATA);
    CHECK(state_of(client->qp) == IBV_QPS_ERR && !is_readable(listener->channel->fd, 0));
}

SCENARIO(a_port_with_no_listener_rejects)
{
    struct rdma_cm_id *holder = plain_id();
    CHECK_EQUAL(try_bind(holder, test_address(), 0), 0);
    struct rdma_cm_id *client = start_connecting(new_client(rdma_get_src_port(holder)));
    struct event rejection = expect(client->channel, RDMA_CM_EVENT_REJECTED);
    CHECK_EQUAL(rejection.cm.status, NO_LISTENER);
    check_data(&rejection, "", REJECT_DATA);
}

static void *serve_synchronously(void *listener)
{
    struct rdma_cm_id *server;
    CHECK(rdma_get_request(listener, &server) == 0);
    return accept_request(server);
}

static void *disconnect(void *id)
{
    CHECK(rdma_disconnect(id) == 0);
    return NULL;
}

SCENARIO(ids_with_no_channel_wait_in_each_call)
{
    struct rdma_cm_id *listener = listen_with(new_id(NULL, RDMA_PS_TCP), test_address(), 0),
                      *client = new_id(NULL, RDMA_PS_TCP);
    pthread_t serving = start_thread(serve_synchronously, listener);
    start_resolving(client, test_address(), rdma_get_src_port(listener));
    CHECK(rdma_resolve_route(client, PATIENCE_MILLIS) == 0);
    start_connecting(client);
    struct rdma_cm_id *server = join_thread(serving);
    check_data_flows(client->qp, server->qp);

    /* Linux answers a DREQ only when the program disconnects too. */
    pthread_t disconnecting = start_thread(disconnect, server);
    disconnect(client);
    join_thread(disconnecting);
}

/* ---- Queue pairs of the program's own ---- */

static void move_as_told(struct rdma_cm_id *id, struct ibv_qp *qp, enum ibv_qp_state state)
{
    struct ibv_qp_attr attributes = {.qp_state = state};
    int mask;
    CHECK(rdma_init_qp_attr(id, &attributes, &mask) == 0 && ibv_modify_qp(qp, &attributes, mask) == 0);
}

static struct ibv_qp *own_qp(struct rdma_cm_id *id)
{
    struct ibv_pd *pd = ibv_alloc_pd(id->verbs);
    struct ibv_cq *cq = ibv_create_cq(id->verbs, 8, NULL, NULL, 0);
    CHECK(pd && cq);
    struct ibv_qp_init_attr init = {.send_cq = cq, .recv_cq = cq, .cap = {4, 4, 1, 1, 0}, .qp_type = IBV_QPT_RC};
    struct ibv_qp *qp = ibv_create_qp(pd, &init);
    CHECK(qp);
    move_as_told(id, qp, IBV_QPS_INIT);
    return qp;
}

static void make_ready(struct rdma_cm_id *id, struct ibv_qp *qp)
{
    for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++)
        move_as_told(id, qp, state);
}

SCENARIO(a_queue_pair_stored_in_the_id_is_connected)
{
    struct rdma_cm_id *listener = new_listener(), *client = new_client(rdma_get_src_port(listener));
    client->qp = own_qp(client);
    CHECK(rdma_connect(client, NULL) == 0);
    struct rdma_cm_id *server = next_request(listener);
    server->qp = own_qp(server);
    CHECK(rdma_accept(server, NULL) == 0);
    await_established(client);
    await_established(server);
    check_data_flows(client->qp, server->qp);
}

static struct ibv_qp *client_qp, *server_qp;

/* Goes as far as the reply, so that both queue pairs are ready and the client has sent no RTU. */
static struct connection connect_own_qps(void)
{
    struct rdma_conn_param parameters = usual_parameters();
    struct rdma_cm_id *listener = new_listener(), *client = new_client(rdma_get_src_port(listener));
    client_qp = own_qp(client);
    parameters.qp_num = client_qp->qp_num;
    CHECK(rdma_connect(client, &parameters) == 0);

    struct rdma_cm_id *server = next_request(listener);
    server_qp = own_qp(server);
    make_ready(server, server_qp);
    parameters.qp_num = server_qp->qp_num;
    CHECK(rdma_accept(server, &parameters) == 0);

    struct event reply = expect(client->channel, RDMA_CM_EVENT_CONNECT_RESPONSE);
    CHECK_EQUAL(reply.cm.param.conn.qp_num, server_qp->qp_num);
    make_ready(client, client_qp);
    check_data_flows(client_qp, server_qp);
    CHECK(!is_readable(server->channel->fd, 0));
    return (struct connection) {listener, client, server};
}

SCENARIO(rdma_establish_tells_only_the_server)
{
    struct connection connection = connect_own_qps();
    CHECK(rdma_establish(connection.client) == 0);
    await_established(connection.server);
    CHECK_FAILS(rdma_notify(connection.server, IBV_EVENT_COMM_EST), -1, EISCONN);

    CHECK(rdma_disconnect(connection.client) == 0);
    expect(connection.server->channel, RDMA_CM_EVENT_DISCONNECTED);
    CHECK(rdma_disconnect(connection.server) == 0);
    expect(connection.client->channel, RDMA_CM_EVENT_DISCONNECTED);
    check_data_flows(client_qp, server_qp);
}

SCENARIO(rdma_notify_establishes_without_the_rtu)
{
    struct connection connection = connect_own_qps();
    CHECK(rdma_notify(connection.server, IBV_EVENT_COMM_EST) == 0);
    check_is_bare(expect(connection.server->channel, RDMA_CM_EVENT_ESTABLISHED));
    CHECK(rdma_establish(connection.client) == 0 && rdma_disconnect(connection.client) == 0);
    expect(connection.server->channel, RDMA_CM_EVENT_DISCONNECTED);
}

SCENARIO(a_client_may_reject_the_reply)
{
    struct connection connection = connect_own_qps();
    CHECK(rdma_reject(connection.client, "no", 2) == 0);
    struct event rejection = expect(connection.server->channel, RDMA_CM_EVENT_REJECTED);
    CHECK_EQUAL(rejection.cm.status, CONSUMER_REJECT);
    check_data(&rejection, "no", REJECT_DATA);
}

/* ---- Disconnecting ---- */

SCENARIO(both_ends_hear_of_a_disconnect_once)
{
    struct connection connection = connect_through(new_listener());
    CHECK(rdma_disconnect(connection.client) == 0 && state_of(connection.client->qp) == IBV_QPS_ERR);
    check_is_bare(expect(connection.server->channel, RDMA_CM_EVENT_DISCONNECTED));
    CHECK(state_of(connection.server->qp) == IBV_QPS_RTS && rdma_disconnect(connection.server) == 0);
    check_is_bare(expect(connection.client->channel, RDMA_CM_EVENT_DISCONNECTED));
    CHECK(rdma_disconnect(connection.client) == 0 && rdma_disconnect(connection.server) == 0);
    CHECK(!is_readable(connection.client->channel->fd, 0) && !is_readable(connection.server->channel->fd, 0));
}

SCENARIO(destroying_an_id_disconnects_and_leaves_its_queue_pair_alone)
{
    struct connection connection = connect_through(new_listener());
    struct ibv_qp *qp = connection.client->qp;
    CHECK(rdma_destroy_id(connection.client) == 0);
    expect(connection.server->channel, RDMA_CM_EVENT_DISCONNECTED);
    check_data_flows(qp, connection.server->qp);
}

SCENARIO(disconnecting_an_id_that_never_connected_gives_einval)
{
    struct rdma_cm_id *synchronous = new_id(NULL, RDMA_PS_TCP);
    start_resolving(synchronous, test_address(), htons(1));
    CHECK_FAILS(rdma_disconnect(synchronous), -1, EINVAL);
    CHECK_FAILS(rdma_disconnect(new_client(htons(1))), -1, EINVAL);
}

/* ---- Destroying and migrating ---- */

SCENARIO(destroying_an_id_withdraws_its_unread_events)
{
    struct rdma_event_channel *channel = new_channel();
    struct rdma_cm_id *ids[] = {new_id(channel, RDMA_PS_TCP), new_id(channel, RDMA_PS_TCP)};
    start_resolving(ids[0], test_address(), htons(1));
    CHECK(is_readable(channel->fd, PATIENCE_MILLIS));
    start_resolving(ids[1], test_address(), htons(1));
    CHECK(rdma_destroy_id(ids[0]) == 0);
    CHECK(expect(channel, RDMA_CM_EVENT_ADDR_RESOLVED).cm.id == ids[1]);

    CHECK(rdma_resolve_route(ids[1], PATIENCE_MILLIS) == 0 && is_readable(channel->fd, PATIENCE_MILLIS));
    CHECK(rdma_destroy_id(ids[1]) == 0 && !is_readable(channel->fd, 0));
}

SCENARIO(destroying_a_listener_rejects_its_unread_requests)
{
    struct rdma_cm_id *listener = new_listener(), *client = start_connecting(new_client(rdma_get_src_port(listener)));
    int descriptor = listener->channel->fd;
    CHECK(is_readable(descriptor, PATIENCE_MILLIS));
    CHECK(rdma_destroy_id(listener) == 0 && !is_readable(descriptor, 0));
    CHECK_EQUAL(expect(client->channel, RDMA_CM_EVENT_REJECTED).cm.status,
                linux_or_daemon(CONSUMER_REJECT, NO_LISTENER));
}

static atomic_int destroyer;
static atomic_bool is_acknowledged;

static void *destroy_id(void *id)
{
    destroyer = gettid();
    CHECK(rdma_destroy_id(id) == 0 && is_acknowledged);
    return NULL;
}

/* A connect request counts as an event of its listener. */
SCENARIO(destroying_an_id_waits_for_its_acknowledgements)
{
    struct rdma_cm_event *request;
    struct rdma_cm_id *listener = new_listener(), *successor = plain_id();
    in_port_t port = rdma_get_src_port(listener);
    start_connecting(new_client(port));
    CHECK(is_readable(listener->channel->fd, PATIENCE_MILLIS) && rdma_get_cm_event(listener->channel, &request) == 0);

    pthread_t thread = start_thread(destroy_id, listener);
    AWAIT(try_bind(successor, test_address(), port) == 0);
    AWAIT(thread_state(destroyer) == 'S');
    is_acknowledged = true;
    CHECK(rdma_ack_cm_event(request) == 0);
    join_thread(thread);
}

SCENARIO(unread_events_migrate_with_their_id)
{
    struct rdma_event_channel *old = new_channel(), *new = new_channel();
    struct rdma_cm_id *id = new_id(old, RDMA_PS_TCP);
    start_resolving(id, test_address(), htons(1));
    CHECK(is_readable(old->fd, PATIENCE_MILLIS));
    CHECK(rdma_migrate_id(id, new) == 0 && !is_readable(old->fd, 0) && is_readable(new->fd, 0));
    rdma_destroy_event_channel(old);
    expect(new, RDMA_CM_EVENT_ADDR_RESOLVED);
    CHECK(rdma_resolve_route(id, PATIENCE_MILLIS) == 0);
    expect(new, RDMA_CM_EVENT_ROUTE_RESOLVED);
    CHECK(rdma_destroy_id(id) == 0);
}

SCENARIO(a_connection_migrates_away_from_its_listener)
{
    struct connection connection = connect_through(new_listener());
    CHECK(rdma_migrate_id(connection.server, new_channel()) == 0 && rdma_disconnect(connection.client) == 0);
    expect(connection.server->channel, RDMA_CM_EVENT_DISCONNECTED);
    CHECK(!is_readable(connection.listener->channel->fd, 0));
    CHECK(rdma_destroy_id(connection.server) == 0 && rdma_destroy_id(connection.listener) == 0);
}

SCENARIO(a_migrated_listener_takes_requests_on_its_new_channel)
{
    struct rdma_cm_id *listener = new_listener();
    struct rdma_event_channel *old = listener->channel;
    CHECK(rdma_migrate_id(listener, new_channel()) == 0);
    rdma_destroy_event_channel(old);
    connect_through(listener);
}

/* ---- Datagrams ---- */

static void send_datagram(struct rdma_cm_id *from, struct rdma_ud_param to, struct rdma_cm_id *receiver)
{
    struct endpoint near = endpoint_on(from->qp), far = endpoint_on(receiver->qp);
    struct ibv_sge sge = sge_in(near.mr, 0, 100);
    struct ibv_ah *ah = ibv_create_ah(near.pd, &to.ah_attr);
    CHECK(ah);
    fill(near.buffer, 100, 1);
    post_receive(&far, 0, sge_in(far.mr, 0, GRH_BYTES + 100));
    struct ibv_send_wr request = {
        .sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_SEND, .wr.ud = {ah, to.qp_num, to.qkey}};
    CHECK_EQUAL(perform(&near, request), IBV_WC_SUCCESS);
    CHECK(next_success(far.cq).src_qp == from->qp->qp_num && holds(far.buffer + GRH_BYTES, 100, 1));
}

static struct rdma_cm_id *start_sidr(in_port_t port)
{
    struct rdma_cm_id *client = resolve_with(new_id(new_channel(), RDMA_PS_UDP), test_address(), port);
    add_qp(client);
    CHECK(rdma_connect(client, &(struct rdma_conn_param) {.private_data = "who", .private_data_len = 3}) == 0);
    return client;
}

SCENARIO(sidr_finds_a_datagram_queue_pair)
{
    struct rdma_cm_id *listener = listen_with(new_id(new_channel(), RDMA_PS_UDP), test_address(), 0);
    struct rdma_cm_id *client = start_sidr(rdma_get_src_port(listener));
    struct event request = expect(listener->channel, RDMA_CM_EVENT_CONNECT_REQUEST);
    struct rdma_cm_id *server = request.cm.id;
    check_data(&request, "who", SIDR_REQUEST_DATA);
    add_qp(server);
    CHECK(rdma_accept(server, &(struct rdma_conn_param) {.private_data = "me", .private_data_len = 2}) == 0);

    struct event reply = expect(client->channel, RDMA_CM_EVENT_ESTABLISHED);
    check_data(&reply, "me", SIDR_REPLY_DATA);
    CHECK(reply.cm.param.ud.qp_num == server->qp->qp_num && reply.cm.param.ud.qkey == RDMA_UDP_QKEY);
    send_datagram(client, reply.cm.param.ud, server);
    CHECK(!is_readable(server->channel->fd, 0));
}

SCENARIO(a_refused_sidr_request_is_unreachable)
{
    enum { UNSUPPORTED = 1, REJECTED = 2 };
    struct rdma_cm_id *listener = listen_with(new_id(new_channel(), RDMA_PS_UDP), test_address(), 0);
    in_port_t port = rdma_get_src_port(listener);
    struct rdma_cm_id *client = start_sidr(port);
    CHECK(rdma_reject(next_request(listener), "no", 2) == 0);
    struct event refusal = expect(client->channel, RDMA_CM_EVENT_UNREACHABLE);
    CHECK_EQUAL(refusal.cm.status, REJECTED);
    check_data(&refusal, "no", SIDR_REPLY_DATA);

    CHECK(rdma_destroy_id(listener) == 0);
    CHECK_EQUAL(expect(start_sidr(port)->channel, RDMA_CM_EVENT_UNREACHABLE).cm.status, UNSUPPORTED);
}

static struct rdma_cm_id *join_group(union address *group, struct rdma_ud_param *destination)
{
    /* Resolving an address picks the device, which a bind to loopback would not. */
    struct rdma_cm_id *id = new_id(new_channel(), RDMA_PS_UDP);
    start_resolving(id, test_address(), 0);
    expect(id->channel, RDMA_CM_EVENT_ADDR_RESOLVED);
    add_qp(id);
    CHECK(rdma_join_multicast(id, &group->any, group) == 0);
    struct rdma_cm_event *event;
    CHECK(is_readable(id->channel->fd, PATIENCE_MILLIS) && rdma_get_cm_event(id->channel, &event) == 0);
    CHECK_EQUAL(event->event, RDMA_CM_EVENT_MULTICAST_JOIN);
    *destination = event->param.ud;
    CHECK(rdma_ack_cm_event(event) == 0);
    return id;
}

SCENARIO(a_multicast_join_says_where_to_send)
{
    struct rdma_ud_param destination;
    union address group = address_of("239.1.2.3", 0), gid = address_of("::ffff:239.1.2.3", 0);
    struct rdma_cm_id *id = join_group(&group, &destination);
    CHECK(destination.private_data == &group && destination.qp_num == 0xffffff && destination.qkey == RDMA_UDP_QKEY);
    CHECK(destination.ah_attr.is_global && memcmp(destination.ah_attr.grh.dgid.raw, &gid.v6.sin6_addr, 16) == 0);
    CHECK_EQUAL(ibv_destroy_qp(id->qp), EBUSY);
    CHECK(rdma_leave_multicast(id, &group.any) == 0);
    CHECK_FAILS(rdma_leave_multicast(id, &group.any), -1, EADDRNOTAVAIL);
    rdma_destroy_qp(id);
    CHECK(rdma_destroy_id(id) == 0);
}

SCENARIO(a_multicast_datagram_reaches_a_member_on_this_host)
{
    struct rdma_ud_param destination;
    union address group = address_of("239.1.2.4", 0);
    struct rdma_cm_id *sender = join_group(&group, &destination), *member = join_group(&group, &destination);
    send_datagram(sender, destination, member);
}

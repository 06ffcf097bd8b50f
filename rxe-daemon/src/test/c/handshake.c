/* What the two sides of a connection agree on, and what each waits for. */
#include "scenario.h"

#include "cm.h"

static struct ibv_qp_attr attributes_of(struct rdma_cm_id *id)
{
    struct ibv_qp_attr attributes;
    int mask = IBV_QP_ACCESS_FLAGS | IBV_QP_TIMEOUT | IBV_QP_AV | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_MAX_DEST_RD_ATOMIC;
    CHECK(ibv_query_qp(id->qp, &attributes, mask, &(struct ibv_qp_init_attr) {0}) == 0);
    return attributes;
}

static void set_byte_option(struct rdma_cm_id *id, int name, uint8_t value)
{
    CHECK(rdma_set_option(id, RDMA_OPTION_ID, name, &value, 1) == 0);
}

/* Port 1 has no listener. The answer comes after those to all earlier messages. */
static struct event be_refused(void)
{
    return expect(start_connecting(new_client(htons(1)))->channel, RDMA_CM_EVENT_REJECTED);
}

SCENARIO(a_server_can_read_from_a_client_that_offered_no_resources)
{
    struct rdma_cm_id *listener = new_listener(), *client = new_client(rdma_get_src_port(listener));
    add_qp(client);
    CHECK(rdma_connect(client, &(struct rdma_conn_param) {.retry_count = 7}) == 0);
    struct rdma_cm_id *server = accept_request(next_request(listener));
    await_established(client);
    await_established(server);

    CHECK_EQUAL(attributes_of(client).max_dest_rd_atomic, 1);
    struct endpoint from = endpoint_on(client->qp), to = endpoint_on(server->qp);
    CHECK_EQUAL(read_from(&to, target_in(from.mr, 0), 100), IBV_WC_SUCCESS);
    /* The server's rights follow the request, which announced no READs. */
    CHECK_EQUAL(attributes_of(server).qp_access_flags, IBV_ACCESS_REMOTE_WRITE);
}

SCENARIO(a_request_that_has_been_read_leaves_the_backlog)
{
    struct rdma_cm_id *listener = plain_id();
    CHECK(try_bind(listener, test_address(), 0) == 0 && rdma_listen(listener, 1) == 0);
    for (int i = 0; i < 3; i++) {
        start_connecting(new_client(rdma_get_src_port(listener)));
        next_request(listener);
    }
}

SCENARIO(a_disconnect_ends_when_the_peer_disconnects_too)
{
    struct connection connection = connect_through(new_listener());
    CHECK(rdma_disconnect(connection.client) == 0);
    expect(connection.server->channel, RDMA_CM_EVENT_DISCONNECTED);
    be_refused();
    CHECK(!is_readable(connection.client->channel->fd, 0));

    CHECK(rdma_disconnect(connection.server) == 0);
    expect(connection.client->channel, RDMA_CM_EVENT_DISCONNECTED);
    expect(connection.server->channel, RDMA_CM_EVENT_TIMEWAIT_EXIT);
}

SCENARIO(the_request_and_not_the_listener_decides_the_path)
{
    struct rdma_cm_id *listener = plain_id(), *client = plain_id();
    set_byte_option(listener, RDMA_OPTION_ID_TOS, 104);
    set_byte_option(listener, RDMA_OPTION_ID_ACK_TIMEOUT, 20);
    set_byte_option(client, RDMA_OPTION_ID_ACK_TIMEOUT, 14);
    listen_with(listener, test_address(), 0);
    struct connection connection =
        establish(listener, resolve_with(client, test_address(), rdma_get_src_port(listener)));

    CHECK_EQUAL(attributes_of(connection.server).ah_attr.grh.traffic_class, 0);
    CHECK_EQUAL(attributes_of(connection.client).timeout, 14);
    CHECK_EQUAL(attributes_of(connection.server).timeout, 16); /* with the client's ACK delay, which is 15 */
}

SCENARIO(the_path_is_fixed_when_the_route_is_resolved)
{
    struct rdma_cm_id *listener = new_listener(), *client = new_client(rdma_get_src_port(listener));
    set_byte_option(client, RDMA_OPTION_ID_TOS, 104);
    set_byte_option(client, RDMA_OPTION_ID_ACK_TIMEOUT, 20);
    struct connection connection = establish(listener, client);

    CHECK_EQUAL(attributes_of(client).ah_attr.grh.traffic_class, 0);
    CHECK_EQUAL(attributes_of(client).timeout, 20);
    CHECK_EQUAL(attributes_of(connection.server).timeout, 17);
}

SCENARIO(only_a_connection_has_an_ack_timeout)
{
    struct rdma_cm_id *id = new_id(new_channel(), RDMA_PS_UDP);
    CHECK_FAILS(rdma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, &(uint8_t) {14}, 1), -1, EINVAL);
}

SCENARIO(only_a_server_that_awaits_its_rtu_can_be_notified)
{
    struct rdma_cm_id *listener = new_listener(), *client = start_connecting(new_client(rdma_get_src_port(listener)));
    struct rdma_cm_id *server = next_request(listener);
    CHECK_FAILS(rdma_notify(client, IBV_EVENT_COMM_EST), -1, EINVAL);
    CHECK_FAILS(rdma_notify(server, IBV_EVENT_COMM_EST), -1, EINVAL);
    accept_request(server);
    await_established(client);
    CHECK_FAILS(rdma_notify(client, IBV_EVENT_COMM_EST), -1, EISCONN);
}

SCENARIO(a_rejection_always_has_its_private_data)
{
    CHECK_EQUAL(be_refused().cm.param.conn.private_data_len, 148);
}

SCENARIO(a_port_that_is_only_bound_rejects)
{
    struct rdma_cm_id *bound = plain_id();
    CHECK_EQUAL(try_bind(bound, test_address(), 0), 0);
    CHECK_EQUAL(rdma_get_peer_addr(bound)->sa_family, AF_INET);
    struct rdma_cm_id *client = start_connecting(new_client(rdma_get_src_port(bound)));
    CHECK_EQUAL(expect(client->channel, RDMA_CM_EVENT_REJECTED).cm.status, NO_LISTENER);
}

/*
 * A server that is slow at each step, and its client. Both exit with 0 if all goes as it does between two Linux hosts.
 *
 *   slow-server server HOST PORT
 *   slow-server client HOST PORT
 * The server has a backlog of 1, and reads the requests of two clients before it accepts either. It answers only after
 * they have been resent, posts its receives late, and READs from a client that offered no responder resources.
 */
#include "../../../../rxe-daemon/src/test/c/cm.h"

enum { CONNECTIONS = 2, BYTES = 100, PATTERN = 7 };

/* Linux resends a request after 4.5 s, and jrxe sooner. */
enum { ACCEPT_DELAY_SECONDS = 5, RECEIVE_DELAY_MICROS = 200 * 1000 };

static const uint8_t RNR_RETRY_COUNTS[CONNECTIONS] = {6, 7};

static void serve(const char *host, in_port_t port)
{
    struct rdma_cm_id *listener = plain_id(), *ids[CONNECTIONS];
    struct target targets[CONNECTIONS];
    CHECK(try_bind(listener, host, port) == 0 && rdma_listen(listener, 1) == 0);
    puts("listening");
    for (int i = 0; i < CONNECTIONS; i++) {
        struct event request = expect(listener->channel, RDMA_CM_EVENT_CONNECT_REQUEST);
        ids[i] = request.cm.id;
        memcpy(&targets[i], request.data, sizeof targets[i]);
        printf("request %d\n", i);
    }
    sleep(ACCEPT_DELAY_SECONDS);

    for (int i = 0; i < CONNECTIONS; i++) {
        struct rdma_conn_param parameters = usual_parameters();
        parameters.rnr_retry_count = RNR_RETRY_COUNTS[i];
        add_qp(ids[i]);
        CHECK(rdma_accept(ids[i], &parameters) == 0);
        CHECK_EQUAL(expect(listener->channel, RDMA_CM_EVENT_ESTABLISHED).cm.param.conn.private_data_len, 0);

        struct endpoint end = endpoint_on(ids[i]->qp);
        usleep(RECEIVE_DELAY_MICROS);
        post_receive(&end, 1, sge_in(end.mr, 0, BYTES));
        CHECK_EQUAL(next_success(end.cq).byte_len, BYTES);
        CHECK_EQUAL(read_from(&end, targets[i], BYTES), IBV_WC_SUCCESS);
        CHECK(holds(end.buffer, BYTES, PATTERN));

        CHECK(rdma_disconnect(ids[i]) == 0);
        expect(listener->channel, RDMA_CM_EVENT_DISCONNECTED);
        CHECK(rdma_migrate_id(ids[i], new_channel()) == 0); /* so that its TIMEWAIT_EXIT goes elsewhere */
    }
}

static void be_client(const char *host, in_port_t port)
{
    struct rdma_cm_id *id = resolve_with(plain_id(), host, port);
    add_qp(id);
    struct endpoint end = endpoint_on(id->qp);
    fill(end.buffer, BYTES, PATTERN);
    struct target target = target_in(end.mr, 0);
    struct rdma_conn_param parameters = {.private_data = &target, .private_data_len = sizeof target, .retry_count = 7};
    CHECK(rdma_connect(id, &parameters) == 0);
    await_established(id);
    post_send(&end, 1, sge_in(end.mr, 0, BYTES));
    next_success(end.cq);
    expect(id->channel, RDMA_CM_EVENT_DISCONNECTED);
    CHECK(rdma_disconnect(id) == 0);
}

int main(int count, char **arguments)
{
    CHECK(count == 4 && setvbuf(stdout, NULL, _IOLBF, 0) == 0);
    (strcmp(arguments[1], "server") == 0 ? serve : be_client)(arguments[2], htons(parse_number(arguments[3])));
    return 0;
}

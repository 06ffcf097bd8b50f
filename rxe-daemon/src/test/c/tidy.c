/*
 * Uses verbs and librdmacm and frees all that it made, so that any report from a checker is jrxe's. Programs in other
 * languages load it as a library.
 */
#include "cm.h"

static void destroy_with_queues(struct rdma_cm_id *id)
{
    struct ibv_cq *cq = id->qp->send_cq;
    rdma_destroy_qp(id);
    CHECK(ibv_destroy_cq(cq) == 0 && rdma_destroy_id(id) == 0);
}

static void connect_and_clean_up(void)
{
    struct connection connection = connect_through(new_listener());
    struct rdma_event_channel *channels[] = {connection.client->channel, connection.listener->channel};
    struct endpoint from = endpoint_on(connection.client->qp), to = endpoint_on(connection.server->qp);
    send_pattern(&from, &to, 2000, 1);
    CHECK(rdma_disconnect(connection.client) == 0);
    expect(connection.server->channel, RDMA_CM_EVENT_DISCONNECTED);

    CHECK(ibv_dereg_mr(from.mr) == 0 && ibv_dereg_mr(to.mr) == 0);
    destroy_with_queues(connection.client);
    destroy_with_queues(connection.server);
    CHECK(rdma_destroy_id(connection.listener) == 0);
    for (int i = 0; i < LENGTH(channels); i++)
        rdma_destroy_event_channel(channels[i]);
}

/* A failure ends the process. */
void use_device(void)
{
    use_verbs();
    connect_and_clean_up();
}

static void *use_device_in_thread(void *unused)
{
    use_device();
    return unused;
}

int main(void)
{
    puts("started"); /* this is still in the buffer when the shim forks, and only this process may flush it */
    use_device();
    pthread_t threads[] = {start_thread(use_device_in_thread, NULL), start_thread(use_device_in_thread, NULL)};
    for (int i = 0; i < LENGTH(threads); i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    puts("done");
    return 0;
}

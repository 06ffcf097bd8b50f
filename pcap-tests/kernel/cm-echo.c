/*
 * Shows the private data that the kernel's connection manager delivers, which no stock program does.
 *
 *   cm-echo ADDRESS PORT        answers one request with its own text: a refusal if that starts with "no"
 *   cm-echo ADDRESS PORT TEXT   connects with TEXT, and prints the outcome
 */
#include <rdma/rdma_cma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require_zero(int result, const char *what) {
    if (result != 0) {
        perror(what);
        exit(1);
    }
}

static void print(const struct rdma_cm_event *event) {
    const struct rdma_conn_param *peer = &event->param.conn;
    printf("%s status=%d reads=%d/%d text=%.*s\n", rdma_event_str(event->event), event->status,
           peer->responder_resources, peer->initiator_depth, peer->private_data_len, (const char *) peer->private_data);
}

int main(int argc, char **argv) {
    int serves = argc == 3;
    struct rdma_addrinfo hints = {.ai_flags = serves ? RAI_PASSIVE : 0, .ai_port_space = RDMA_PS_TCP}, *address;
    struct ibv_qp_init_attr queues = {.cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_RC};
    char text[57] = "";
    struct rdma_conn_param ours = {text, sizeof text - 1, .responder_resources = 2, .initiator_depth = 3};
    struct rdma_cm_id *id;
    require_zero(rdma_getaddrinfo(argv[1], argv[2], &hints, &address), "rdma_getaddrinfo");
    require_zero(rdma_create_ep(&id, address, NULL, &queues), "rdma_create_ep");
    if (!serves) {
        strncpy(text, argv[3], sizeof text - 1);
        if (rdma_connect(id, &ours) != 0) perror("rdma_connect");
        if (id->event) print(id->event);
        return 0;
    }
    require_zero(rdma_listen(id, 1), "rdma_listen");
    require_zero(rdma_get_request(id, &id), "rdma_get_request");
    print(id->event);
    memcpy(text, id->event->param.conn.private_data, sizeof text - 1);
    require_zero(strncmp(text, "no", 2) ? rdma_accept(id, &ours) : rdma_reject(id, text, sizeof text - 1), "answer");
    return 0;
}

/*
 * An echo service on librdmacm's synchronous calls, with inline sends.
 *
 *   lines server PORT CLIENTS   serves that many clients, with a new listening endpoint for each
 *   lines client HOST PORT      sends the lines of standard input, until one is "disconnect"
 */
#include <rdma/rdma_verbs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { LINE_BYTES = 128 };

#define MUST(succeeded) \
    do { \
        if (!(succeeded)) { \
            perror(#succeeded); \
            exit(1); \
        } \
    } while (0)

static char received[LINE_BYTES];

static struct rdma_cm_id *create_endpoint(const char *host, const char *port)
{
    struct rdma_addrinfo hints = {.ai_flags = host ? 0 : RAI_PASSIVE, .ai_port_space = RDMA_PS_TCP}, *address;
    struct ibv_qp_init_attr queues = {
        .cap = {.max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1, .max_inline_data = LINE_BYTES},
        .sq_sig_all = 1};
    struct rdma_cm_id *id;
    MUST(rdma_getaddrinfo(host ? host : "0.0.0.0", port, &hints, &address) == 0);
    MUST(rdma_create_ep(&id, address, NULL, &queues) == 0);
    rdma_freeaddrinfo(address);
    return id;
}

static void expect_line(struct rdma_cm_id *id, struct ibv_mr *region)
{
    MUST(rdma_post_recv(id, NULL, received, sizeof received, region) == 0);
}

static void await_line(struct rdma_cm_id *id, char line[LINE_BYTES])
{
    struct ibv_wc completion;
    MUST(rdma_get_recv_comp(id, &completion) == 1 && completion.status == IBV_WC_SUCCESS);
    snprintf(line, LINE_BYTES, "%.*s", (int) completion.byte_len, received);
}

/* The line is not registered, and is wiped once it is posted: only a true inline send delivers it. */
static void send_line(struct rdma_cm_id *id, char *line)
{
    struct ibv_wc completion;
    MUST(rdma_post_send(id, NULL, line, strlen(line), NULL, IBV_SEND_INLINE) == 0);
    memset(line, '?', strlen(line));
    MUST(rdma_get_send_comp(id, &completion) == 1 && completion.status == IBV_WC_SUCCESS);
}

static bool is_last(const char *line)
{
    return strcmp(line, "disconnect") == 0;
}

static void close_connection(struct rdma_cm_id *id, struct ibv_mr *region)
{
    MUST(rdma_disconnect(id) == 0);
    MUST(rdma_dereg_mr(region) == 0);
    rdma_destroy_ep(id);
}

static void serve_one_client(const char *port, int number)
{
    struct rdma_cm_id *listener = create_endpoint(NULL, port), *id;
    struct ibv_mr *region;
    char line[LINE_BYTES];
    MUST(rdma_listen(listener, 0) == 0);
    printf("waiting for client %d\n", number);
    MUST(rdma_get_request(listener, &id) == 0);
    MUST(region = rdma_reg_msgs(id, received, sizeof received));
    expect_line(id, region);
    MUST(rdma_accept(id, NULL) == 0);
    rdma_destroy_ep(listener);
    for (await_line(id, line); !is_last(line); await_line(id, line)) {
        printf("client %d said: %s\n", number, line);
        expect_line(id, region);
        send_line(id, line);
    }
    /* The client leaves first, once it has our acknowledgement of its last line. */
    struct rdma_cm_event *event;
    MUST(rdma_get_cm_event(id->channel, &event) == 0 && event->event == RDMA_CM_EVENT_DISCONNECTED);
    rdma_ack_cm_event(event);
    MUST(rdma_dereg_mr(region) == 0);
    rdma_destroy_ep(id);
}

static void be_client(const char *host, const char *port)
{
    struct rdma_cm_id *id = create_endpoint(host, port);
    struct ibv_mr *region;
    char line[LINE_BYTES];
    MUST(region = rdma_reg_msgs(id, received, sizeof received));
    MUST(rdma_connect(id, NULL) == 0);
    for (;;) {
        MUST(fgets(line, sizeof line, stdin));
        line[strcspn(line, "\n")] = '\0';
        if (is_last(line))
            break;
        expect_line(id, region);
        send_line(id, line);
        await_line(id, line);
        printf("echo: %s\n", line);
    }
    send_line(id, line);
    close_connection(id, region);
}

int main(int count, char **arguments)
{
    setlinebuf(stdout);
    MUST(count == 4);
    if (strcmp(arguments[1], "client") == 0)
        be_client(arguments[2], arguments[3]);
    else
        for (int number = 1; number <= atoi(arguments[3]); number++)
            serve_one_client(arguments[2], number);
    return 0;
}

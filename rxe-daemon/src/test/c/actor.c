/*
 * Takes a command from each line of its input and answers with a line, so that a test can interleave the steps of
 * several processes. A call that may fail answers "errno N". It exits at the end of its input.
 */
#include "cm.h"

enum { MESSAGE_BYTES = 256 };

static struct ibv_context *context;
static struct rdma_cm_id *listener, *connected;
static struct endpoint connection;

/* The words that follow the command. */
static const char *first, *second;

static void answer_with_errno(int error)
{
    printf(error ? "errno %d\n" : "ok\n", error);
}

/* ---- The device ---- */

static void open_anew(void)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    context = devices && devices[0] ? ibv_open_device(devices[0]) : NULL;
    puts(context ? ibv_get_device_name(context->device) : "no device");
}

static void show_gid(void)
{
    char text[INET6_ADDRSTRLEN];
    union ibv_gid gid;
    CHECK(ibv_query_gid(context, PORT, (int) parse_number(first), &gid) == 0);
    puts(inet_ntop(AF_INET6, gid.raw, text, sizeof text));
}

static void show_guid(void)
{
    printf("%016jx\n", (uintmax_t) be64toh(ibv_get_device_guid(context->device)));
}

static void show_port(void)
{
    struct ibv_port_attr port;
    CHECK(ibv_query_port(context, PORT, &port) == 0);
    printf("%s, MTU %d\n", ibv_port_state_str(port.state), 128 << port.active_mtu);
}

static void await_async_event(void)
{
    puts(ibv_event_type_str(next_async_event(context).event_type));
}

static void allocate_pds(void)
{
    uint64_t count = parse_number(first);
    while (count > 0 && ibv_alloc_pd(context))
        count--;
    answer_with_errno(count ? errno : 0);
}

/* ---- Traffic within the process ---- */

static void exchange_repeatedly(void)
{
    connect_pair();
    for (uint64_t round = parse_number(first); round > 0; round--)
        exchange(&requester, &responder, round);
    puts("ok");
}

/* Its retries run out within a second. */
static void write_impatiently(void)
{
    connect_pair(.timeout = 12);
    puts(ibv_wc_status_str(write_pattern(&requester, requester.peer.buffer, 8, 1)));
}

static void write_out_of_bounds(void)
{
    connect_pair();
    puts(ibv_wc_status_str(write_pattern(&requester, target_in(responder.mr, responder.mr->length), 8, 1)));
}

/* Answers with the sl of a datagram's completion, once a reply that was addressed from it has arrived. */
static void answer_datagram(void)
{
    connect_pair(.type = IBV_QPT_UD);
    post_receive(&responder, 0, sge_in(responder.mr, 0, 100));
    post_send(&requester, 0, sge_in(requester.mr, 0, 8));
    next_success(requester.cq);
    struct ibv_wc received = next_success(responder.cq);
    CHECK(responder.ah = ibv_create_ah_from_wc(responder.pd, &received, (struct ibv_grh *) responder.buffer, PORT));
    send_pattern(&responder, &requester, 100, 1);
    printf("sl %d\n", received.sl);
}

/* ---- Address vectors ---- */

static struct ibv_ah_attr path_to_first_word(void)
{
    union ibv_gid gid;
    CHECK(inet_pton(AF_INET6, first, gid.raw) == 1);
    return path_to(gid);
}

static void create_address_handle(void)
{
    struct ibv_ah_attr path = path_to_first_word();
    answer_with_errno(ibv_create_ah(open_endpoint().pd, &path) ? 0 : errno);
}

static void connect_queue_pair(void)
{
    struct ibv_qp_attr attributes = {
        .qp_state = IBV_QPS_RTR, .path_mtu = IBV_MTU_256, .dest_qp_num = 2, .ah_attr = path_to_first_word()};
    int mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
    answer_with_errno(ibv_modify_qp(open_endpoint(.type = IBV_QPT_UC).qp, &attributes, mask));
}

/* ---- A connection through librdmacm, with room for one message each way ---- */

static void prepare(struct rdma_cm_id *id)
{
    add_qp(connected = id);
    CHECK(id->qp);
    connection = endpoint_on(id->qp);
    post_receive(&connection, 0, sge_in(connection.mr, MESSAGE_BYTES, MESSAGE_BYTES));
}

/* Answers with the port. */
static void start_listening(void)
{
    int error = try_bind(listener = plain_id(), first, 0);
    if (error || rdma_listen(listener, 0) != 0)
        answer_with_errno(error ?: errno);
    else
        printf("%d\n", ntohs(rdma_get_src_port(listener)));
}

static void request_connection(void)
{
    struct rdma_conn_param parameters = usual_parameters();
    prepare(resolve_with(plain_id(), first, htons(parse_number(second))));
    answer_with_errno(rdma_connect(connected, &parameters) ? errno : 0);
}

static void accept_connection(void)
{
    struct rdma_conn_param parameters = usual_parameters();
    prepare(next_request(listener));
    answer_with_errno(rdma_accept(connected, &parameters) ? errno : 0);
}

static void await_cm_event(void)
{
    puts(rdma_event_str(next_event(connected->channel).cm.event) + strlen("RDMA_CM_EVENT_"));
}

static bool has_received;

/* Returns whether the completion is that of a send. */
static bool take_completion(void)
{
    bool is_send = next_success(connection.cq).opcode == IBV_WC_SEND;
    has_received |= !is_send;
    return is_send;
}

static void send_word(void)
{
    struct ibv_sge sge = sge_in(connection.mr, 0, strlen(first));
    memcpy(connection.buffer, first, sge.length);
    int error = try_post(&connection, (struct ibv_send_wr) {.sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_SEND});
    while (!error && !take_completion())
        continue;
    answer_with_errno(error);
}

static void receive_word(void)
{
    while (!has_received)
        take_completion();
    puts((char *) connection.buffer + MESSAGE_BYTES);
}

/* It does not wait for the completion. */
static void post_word(void)
{
    struct ibv_sge sge = sge_in(connection.mr, 0, 1);
    answer_with_errno(
        try_post(&connection, (struct ibv_send_wr) {.sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_SEND}));
}

static void await_completion(void)
{
    puts(ibv_wc_status_str(next_completion(connection.cq).status));
}

/* Later commands about the device are about the connection's. */
static void use_connections_device(void)
{
    context = connected->verbs;
    puts(ibv_get_device_name(context->device));
}

static void destroy_connection(void)
{
    rdma_destroy_qp(connected);
    answer_with_errno(ibv_dereg_mr(connection.mr) ?: (rdma_destroy_id(connected) ? errno : 0));
}

static void echo(void)
{
    puts(first);
}

static const struct {
    const char *usage;
    void (*run)(void);
} COMMANDS[] = {
    {"echo WORD", echo},
    {"open", open_anew},
    {"gid INDEX", show_gid},
    {"guid", show_guid},
    {"port", show_port},
    {"async-event", await_async_event},
    {"pds COUNT", allocate_pds},
    {"exchange ROUNDS", exchange_repeatedly},
    {"write", write_impatiently},
    {"write-out-of-bounds", write_out_of_bounds},
    {"datagram", answer_datagram},
    {"ah GID", create_address_handle},
    {"rtr GID", connect_queue_pair},
    {"listen HOST", start_listening},
    {"connect HOST PORT", request_connection},
    {"accept", accept_connection},
    {"cm-event", await_cm_event},
    {"send WORD", send_word},
    {"receive", receive_word},
    {"post", post_word},
    {"completion", await_completion},
    {"device", use_connections_device},
    {"destroy", destroy_connection},
};

static void obey(const char *name)
{
    for (int i = 0; i < LENGTH(COMMANDS); i++) {
        if (strcspn(COMMANDS[i].usage, " ") == strlen(name) && strncmp(COMMANDS[i].usage, name, strlen(name)) == 0) {
            COMMANDS[i].run();
            return;
        }
    }
    fail(__FILE__, __LINE__, "knowing the command");
}

int main(void)
{
    static char line[MESSAGE_BYTES];
    while (fgets(line, sizeof line, stdin)) {
        const char *name = strtok(line, " \n") ?: "";
        first = strtok(NULL, " \n") ?: "";
        second = strtok(NULL, " \n") ?: "";
        obey(name);
        CHECK(fflush(stdout) == 0);
    }
    return 0;
}

/* The CM calls, with seeded arguments, and their events. */
#include "cm.h"

#include <arpa/inet.h>

enum { MAX_CHANNELS = 64, RESOLVE_MILLIS = 10000, FIRST_ABSENT_QP = 0xa00000 };

static struct rdma_event_channel *channels[MAX_CHANNELS];
static int channel_count;

static struct rdma_event_channel *new_channel(void)
{
    MUST(channel_count < MAX_CHANNELS);
    channels[channel_count] = rdma_create_event_channel();
    MUST(channels[channel_count]);
    return channels[channel_count++];
}

void destroy_channels(void)
{
    while (channel_count > 0)
        rdma_destroy_event_channel(channels[--channel_count]);
}

void create_id(struct cm_id *end, const char *name, enum rdma_port_space space)
{
    *end = (struct cm_id) {.name = name, .stage = "new"};
    MUST(rdma_create_id(new_channel(), &end->id, NULL, space) == 0);
}

void destroy_id(struct cm_id *end)
{
    if (end->id && end->id->qp)
        rdma_destroy_qp(end->id);
    MUST(!end->cq || ibv_destroy_cq(end->cq) == 0);
    MUST(!end->id || rdma_destroy_id(end->id) == 0);
    *end = (struct cm_id) {0};
}

static void begin(const char *call, const struct cm_id *end)
{
    step("%s %s %s %s", call, end->id->ps == RDMA_PS_TCP ? "TCP" : "UDP", end->name, end->stage);
}

void add_qp(struct cm_id *end)
{
    end->cq = ibv_create_cq(end->id->verbs, 2, NULL, NULL, 0);
    MUST(end->cq);
    struct ibv_qp_init_attr init = {
        .send_cq = end->cq, .recv_cq = end->cq, .cap = {1, 1, 1, 1, 0}, .qp_type = end->id->qp_type};
    begin("create_qp", end);
    result(rdma_create_qp(end->id, NULL, &init));
}

bool call_set_option(struct cm_id *end)
{
    int name = PICK(RDMA_OPTION_ID_TOS, RDMA_OPTION_ID_REUSEADDR, RDMA_OPTION_ID_AFONLY, RDMA_OPTION_ID_ACK_TIMEOUT, 9);
    bool is_byte = name == RDMA_OPTION_ID_TOS || name == RDMA_OPTION_ID_ACK_TIMEOUT;
    int value = name == RDMA_OPTION_ID_TOS ? PICK(0, 104) : is_byte ? PICK(14, 18, 18, 40) : below(2);
    size_t bytes = is_byte != one_in(8) ? 1 : sizeof value;
    begin("set_option", end);
    printf(" name=%d value=%d bytes=%zu", name, value, bytes);
    return result(
        rdma_set_option(end->id, RDMA_OPTION_ID, name, bytes == 1 ? (void *) &(uint8_t) {value} : &value, bytes));
}

static struct sockaddr_in address_of(enum host host, in_port_t port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = port};
    MUST(inet_pton(AF_INET,
                   host == OWN            ? own_address
                       : host == WILDCARD ? "0.0.0.0"
                                          : "192.0.2.77",
                   &address.sin_addr));
    return address;
}

static const char *host_name(const struct sockaddr_in *address)
{
    return address->sin_family != AF_INET                                ? "none"
        : address->sin_addr.s_addr == address_of(OWN, 0).sin_addr.s_addr ? "own"
        : address->sin_addr.s_addr == INADDR_ANY                         ? "wildcard"
                                                                         : "foreign";
}

static void print_addresses(struct rdma_cm_id *id)
{
    printf(" local=%s:%s peer=%s device=%d", host_name(&id->route.addr.src_sin), rdma_get_src_port(id) ? "port" : "0",
           host_name(&id->route.addr.dst_sin), id->verbs != NULL);
}

bool call_bind(struct cm_id *end, enum host host, in_port_t port)
{
    struct sockaddr_in address = address_of(host, port);
    begin("bind", end);
    printf(" %s:%s", host_name(&address), port ? "taken" : "0");
    if (!result(rdma_bind_addr(end->id, (struct sockaddr *) &address)))
        return false;
    print_addresses(end->id);
    end->stage = "bound";
    return true;
}

bool call_listen(struct cm_id *end, int backlog)
{
    begin("listen", end);
    printf(" backlog=%d", backlog);
    if (!result(rdma_listen(end->id, backlog)))
        return false;
    print_addresses(end->id);
    end->stage = "listening";
    return true;
}

bool call_resolve_addr(struct cm_id *end, in_port_t port)
{
    struct sockaddr_in address = address_of(OWN, port);
    begin("resolve_addr", end);
    return result(rdma_resolve_addr(end->id, NULL, (struct sockaddr *) &address, RESOLVE_MILLIS));
}

bool call_resolve_route(struct cm_id *end)
{
    begin("resolve_route", end);
    return result(rdma_resolve_route(end->id, RESOLVE_MILLIS));
}

/* `room` is how much private data the message holds. */
static uint8_t choose_private_data(uint8_t *data, int room)
{
    uint8_t bytes = one_in(12) ? room + 1 : PICK(0, 1, 20, room);
    fill(data, bytes);
    printf(" data=%s%d", bytes > room ? "too_long:" : "", bytes);
    return bytes;
}

static struct rdma_conn_param choose_parameters(uint8_t *data, int room)
{
    /* The CM takes a QP number that it has seen lately for a stale connection. */
    static uint32_t absent_qps;
    struct rdma_conn_param parameters = {.private_data = data, .qp_num = FIRST_ABSENT_QP + absent_qps++};
    parameters.private_data_len = choose_private_data(data, room);
    parameters.responder_resources = PICK(0, 1, 2, 4, 16, RDMA_MAX_RESP_RES);
    parameters.initiator_depth = PICK(0, 1, 2, 4, 16, RDMA_MAX_INIT_DEPTH);
    parameters.flow_control = below(2);
    parameters.retry_count = PICK(0, 3, 7, 9);
    parameters.rnr_retry_count = PICK(0, 3, 7, 9);
    parameters.srq = below(2);
    printf(" resources=%d depth=%d flow_control=%d retry=%d rnr_retry=%d srq=%d", parameters.responder_resources,
           parameters.initiator_depth, parameters.flow_control, parameters.retry_count, parameters.rnr_retry_count,
           parameters.srq);
    return parameters;
}

static bool advance(struct cm_id *end, int error, const char *stage)
{
    if (error == 0)
        end->stage = stage;
    return result(error);
}

bool call_connect(struct cm_id *end)
{
    uint8_t data[UINT8_MAX];
    begin("connect", end);
    struct rdma_conn_param parameters = choose_parameters(data, end->id->ps == RDMA_PS_TCP ? 56 : 180);
    return advance(end, rdma_connect(end->id, &parameters), "connecting");
}

bool call_accept(struct cm_id *end)
{
    uint8_t data[UINT8_MAX];
    begin("accept", end);
    struct rdma_conn_param parameters = choose_parameters(data, end->id->ps == RDMA_PS_TCP ? 196 : 136);
    return advance(end, rdma_accept(end->id, &parameters), "accepted");
}

bool call_reject(struct cm_id *end)
{
    uint8_t data[UINT8_MAX];
    begin("reject", end);
    uint8_t bytes = choose_private_data(data, end->id->ps == RDMA_PS_TCP ? 148 : 136);
    return advance(end, rdma_reject(end->id, data, bytes), "rejecting");
}

bool call_establish(struct cm_id *end)
{
    begin("establish", end);
    return advance(end, rdma_establish(end->id), "ESTABLISHED");
}

bool call_notify(struct cm_id *end)
{
    begin("notify", end);
    return result(rdma_notify(end->id, IBV_EVENT_COMM_EST));
}

bool call_disconnect(struct cm_id *end)
{
    begin("disconnect", end);
    return advance(end, rdma_disconnect(end->id), "disconnecting");
}

bool call_migrate(struct cm_id *end)
{
    begin("migrate", end);
    return result(rdma_migrate_id(end->id, new_channel()));
}

static void print_parameters(const struct rdma_cm_event *event)
{
    const struct rdma_conn_param *connection = &event->param.conn;
    const struct rdma_ud_param *datagram = &event->param.ud;
    printf(" data=%d:%08x", connection->private_data_len,
           checksum(connection->private_data, connection->private_data_len));
    if (event->id->ps == RDMA_PS_TCP) {
        printf(" resources=%d depth=%d flow_control=%d retry=%d rnr_retry=%d srq=%d qp=%d",
               connection->responder_resources, connection->initiator_depth, connection->flow_control,
               connection->retry_count, connection->rnr_retry_count, connection->srq, connection->qp_num != 0);
    } else if (event->event == RDMA_CM_EVENT_ESTABLISHED) {
        printf(" qkey=%#x qp=%d", datagram->qkey, datagram->qp_num != 0);
        struct ibv_qp_attr holder = {.ah_attr = datagram->ah_attr};
        holder.ah_attr.grh.flow_label = 0; /* It is a hash of the ports. */
        print_attributes(&holder, IBV_QP_AV);
    }
}

static void print_qp(struct ibv_qp *qp)
{
    struct ibv_qp_attr attributes;
    struct ibv_qp_init_attr init;
    int connected = IBV_QP_ACCESS_FLAGS | IBV_QP_PATH_MTU | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY
        | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER | IBV_QP_AV;
    MUST(ibv_query_qp(qp, &attributes, IBV_QP_STATE | connected, &init) == 0);
    attributes.ah_attr.grh.flow_label = 0; /* It is a hash of the ports. */
    printf(" QP:");
    print_attributes(&attributes,
                     IBV_QP_STATE | (qp->qp_type == IBV_QPT_RC && attributes.qp_state == IBV_QPS_RTS ? connected : 0));
}

int take_event(struct cm_id *end, struct cm_id *accepted)
{
    struct rdma_cm_event *event;
    begin("get_event", end);
    if (!await_readable(end->id->channel->fd, -1) || !result(rdma_get_cm_event(end->id->channel, &event)))
        return -1;
    int type = event->event;
    const char *name = rdma_event_str(type) + strlen("RDMA_CM_EVENT_");
    printf(" %s status=%d", name, event->status);
    print_parameters(event);
    print_addresses(event->id);
    if (event->id->qp)
        print_qp(event->id->qp);
    if (type == RDMA_CM_EVENT_CONNECT_REQUEST) {
        MUST(accepted && event->listen_id == end->id);
        *accepted = (struct cm_id) {.name = "server", .stage = name, .id = event->id};
    } else {
        MUST(event->id == end->id);
        end->stage = name;
    }
    MUST(rdma_ack_cm_event(event) == 0);
    return type;
}

/*
 * Takes CM IDs through their lives, with stray calls at each stage. A function returns false when the sequence cannot
 * go on, because it no longer knows which event to wait for.
 */
#include "cm.h"

static struct cm_id listener, client, server, second_client, second_server;
static enum rdma_port_space space;
static in_port_t port;

/*
 * Whether its REQ or REP is unanswered. Linux goes on resending that after a reject, which a failed accept implies, and
 * rdma_destroy_id then waits a minute.
 */
static bool awaits_peer(const struct cm_id *end)
{
    return strcmp(end->stage, "connecting") == 0 || strcmp(end->stage, "accepted") == 0;
}

/* Makes a call that is probably wrong at this stage. librdmacm itself crashes on some if the ID has no device. */
static bool stray_call(struct cm_id *end)
{
    bool has_device = end->id->verbs;
    switch (below(36)) {
    case 0:
        return !call_bind(end, OWN, 0);
    case 1:
        return !call_listen(end, 1);
    case 2:
        return !call_resolve_addr(end, port);
    case 3:
        return !has_device || !call_resolve_route(end);
    case 4:
        return !has_device || !call_connect(end);
    case 5:
        if (!has_device || awaits_peer(end))
            return true;
        call_accept(end);
        return false; /* Even a failed accept may have rejected the peer. */
    case 6:
        return awaits_peer(end) || !call_reject(end);
    case 7:
        if (has_device)
            call_disconnect(end);
        return !has_device;
    case 8:
        return !call_notify(end);
    case 9:
    case 10:
    case 11:
    case 12:
        call_set_option(end);
        return true;
    case 13:
    case 14:
        return call_migrate(end);
    default:
        return true;
    }
}

static bool expect(struct cm_id *end, enum rdma_cm_event_type type)
{
    return take_event(end, NULL) == (int) type;
}

static void share_port(void)
{
    struct cm_id rival;
    create_id(&rival, "rival", space);
    if (one_in(2))
        call_set_option(&rival);
    if (call_bind(&rival, PICK(OWN, WILDCARD), port))
        call_listen(&rival, 1);
    destroy_id(&rival);
}

static bool prepare_listener(int backlog)
{
    create_id(&listener, "listener", space);
    if (!stray_call(&listener) || (one_in(10) && call_bind(&listener, FOREIGN, 0)))
        return false;
    if (!call_bind(&listener, PICK(OWN, OWN, WILDCARD), 0))
        return false;
    port = rdma_get_src_port(listener.id);
    if (one_in(4))
        share_port();
    if (!stray_call(&listener))
        return false;
    return one_in(20) || (call_listen(&listener, backlog) && stray_call(&listener));
}

static bool start_client(struct cm_id *end, const char *name)
{
    create_id(end, name, space);
    if (one_in(3))
        call_set_option(end);
    if (one_in(5) && !call_bind(end, PICK(OWN, WILDCARD), 0))
        return false;
    if (!call_resolve_addr(end, port) || !expect(end, RDMA_CM_EVENT_ADDR_RESOLVED) || !stray_call(end))
        return false;
    if (!call_resolve_route(end) || !expect(end, RDMA_CM_EVENT_ROUTE_RESOLVED) || !stray_call(end))
        return false;
    if (!one_in(4))
        add_qp(end);
    return call_connect(end);
}

/* The server's ID gets a channel of its own, so that the order of two IDs' events does not matter. */
static bool take_request(struct cm_id *from, struct cm_id *accepted)
{
    if (!await_readable(listener.id->channel->fd, from->id->channel->fd))
        return false;
    if (is_readable(from->id->channel->fd)) {
        take_event(from, NULL);
        return false;
    }
    return take_event(&listener, accepted) == RDMA_CM_EVENT_CONNECT_REQUEST && call_migrate(accepted);
}

/* A marker: a request that is refused goes to the CM and back, behind any message that was sent before it. */
static void pass_marker(void)
{
    struct cm_id marker;
    create_id(&marker, "marker", RDMA_PS_TCP);
    if (call_resolve_addr(&marker, 1) && expect(&marker, RDMA_CM_EVENT_ADDR_RESOLVED) && call_resolve_route(&marker)
        && expect(&marker, RDMA_CM_EVENT_ROUTE_RESOLVED) && call_connect(&marker))
        take_event(&marker, NULL);
    destroy_id(&marker);
}

static void destroy(struct cm_id *end)
{
    step("destroy_id %s %s", end->name, end->stage);
    destroy_id(end);
}

static void end_connection(struct cm_id *first, struct cm_id *second)
{
    if (one_in(4)) {
        destroy(first);
        if (expect(second, RDMA_CM_EVENT_DISCONNECTED))
            stray_call(second);
        return;
    }
    if (!call_disconnect(first) || !expect(second, RDMA_CM_EVENT_DISCONNECTED))
        return;
    if (one_in(2)) {
        pass_marker();
        step("poll %s %s -> readable=%d", first->name, first->stage, is_readable(first->id->channel->fd));
    }
    if (one_in(3))
        destroy(second);
    else
        call_disconnect(second);
    if (!expect(first, RDMA_CM_EVENT_DISCONNECTED))
        return;
    if (one_in(20))
        expect(first, RDMA_CM_EVENT_TIMEWAIT_EXIT);
    else
        stray_call(first);
}

static void accept_request(void)
{
    if (!one_in(4))
        add_qp(&server);
    if (!call_accept(&server))
        return;
    int type = take_event(&client, NULL);
    if (space == RDMA_PS_UDP) {
        stray_call(one_in(2) ? &client : &server);
        return;
    }
    if (type == RDMA_CM_EVENT_CONNECT_RESPONSE) {
        if (!stray_call(&server) || !stray_call(&client))
            return;
        if (one_in(4)) {
            if (one_in(2))
                destroy(&client);
            else if (!call_reject(&client))
                return;
            take_event(&server, NULL);
            return;
        }
        if (!call_establish(&client))
            return;
    } else if (type != RDMA_CM_EVENT_ESTABLISHED) {
        return;
    }
    if (!expect(&server, RDMA_CM_EVENT_ESTABLISHED) || !stray_call(&client) || !stray_call(&server))
        return;
    if (one_in(2))
        end_connection(&client, &server);
    else
        end_connection(&server, &client);
}

static void answer_request(void)
{
    if (one_in(8)) {
        if (call_reject(&server) && take_event(&client, NULL) >= 0)
            stray_call(one_in(2) ? &client : &server);
    } else if (one_in(10)) {
        destroy(&server);
        take_event(&client, NULL);
    } else {
        accept_request();
    }
}

static void run_sequence(void)
{
    if (!prepare_listener(PICK(0, 1, 1, 8)) || !start_client(&client, "client") || !take_request(&client, &server))
        return;
    /* The first request has been read, so it no longer counts against the backlog. */
    if (one_in(6) && start_client(&second_client, "second"))
        take_request(&second_client, &second_server);
    if (one_in(8))
        destroy(&listener);
    if (stray_call(&client) && stray_call(&server))
        answer_request();
}

void run_connections(void)
{
    space = one_in(5) ? RDMA_PS_UDP : RDMA_PS_TCP;
    port = 1;
    run_sequence();
    struct cm_id *all[] = {&second_server, &second_client, &server, &client, &listener};
    for (int i = 0; i < LENGTH(all); i++)
        destroy_id(all[i]);
    destroy_channels();
}

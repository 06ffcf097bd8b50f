/* Sets up a pair of QPs, and observes what a request did to it. */
#include "pair.h"

#include <endian.h>

enum { DEPTH = 8 };

struct pair pair;

struct completions {
    struct ibv_wc list[4 * DEPTH];
    int count;
};

static struct completions of_requester, of_responder;

static void create_end(struct end *end, const char *name, struct ibv_srq *srq, bool signals_all)
{
    end->name = name;
    end->cq = ibv_create_cq(device, 2 * DEPTH, end, pair.channel, 0);
    struct ibv_qp_init_attr init = {.send_cq = end->cq,
                                    .recv_cq = end->cq,
                                    .srq = srq,
                                    .cap = {DEPTH, DEPTH, MAX_ENTRIES, MAX_ENTRIES, MAX_INLINE},
                                    .qp_type = pair.type,
                                    .sq_sig_all = signals_all};
    MUST(end->cq);
    end->qp = ibv_create_qp(pair.pd, &init);
    MUST(end->qp);
}

static void register_memory(void)
{
    static _Alignas(PAGE) struct memory memory;
    int all = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC
        | IBV_ACCESS_MW_BIND;
    pair.memory = &memory;
    fill(memory.local, AREA);
    fill(memory.target, AREA);
    for (enum region region = USUAL; region < REGIONS; region++) {
        pair.mrs[region] = ibv_reg_mr(region == OTHER_PD ? pair.other_pd : pair.pd, &memory, sizeof memory,
                                      region == NO_RIGHTS ? 0 : all);
        MUST(pair.mrs[region]);
    }
    pair.windows[0] = ibv_alloc_mw(pair.pd, IBV_MW_TYPE_1);
    pair.windows[1] = ibv_alloc_mw(pair.pd, IBV_MW_TYPE_2);
    MUST(pair.windows[0] && pair.windows[1]);
}

static void connect_ends(void)
{
    struct ibv_qp_attr attributes = usual_attributes(pair.requester.qp->qp_num);
    enum ibv_qp_state state = pair.type == IBV_QPT_RC && one_in(25) ? IBV_QPS_INIT : IBV_QPS_RTS;
    attributes.path_mtu = PICK(IBV_MTU_256, IBV_MTU_1024, IBV_MTU_4096);
    attributes.rq_psn = attributes.sq_psn = PICK(0, 0x7ffffe, 0xfffffd);
    attributes.rnr_retry = below(3);
    if (one_in(8))
        attributes.qp_access_flags &= ~PICK(IBV_ACCESS_REMOTE_WRITE, IBV_ACCESS_REMOTE_READ, IBV_ACCESS_REMOTE_ATOMIC);
    if (state == IBV_QPS_INIT)
        attributes.timeout = 11; /* 8 ms. rxe never times out if that is less than a tick. */
    printf(" responder=%s", state_name(state));
    print_attributes(&attributes, IBV_QP_PATH_MTU | IBV_QP_SQ_PSN | IBV_QP_RNR_RETRY | IBV_QP_ACCESS_FLAGS);
    move_up_to(pair.responder.qp, attributes, state);
    attributes.dest_qp_num = pair.responder.qp->qp_num;
    move_up_to(pair.requester.qp, attributes, IBV_QPS_RTS);
}

void open_pair(void)
{
    struct ibv_ah_attr route = route_to_self();
    pair = (struct pair) {.type = PICK(IBV_QPT_RC, IBV_QPT_RC, IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD),
                          .pd = ibv_alloc_pd(device),
                          .other_pd = ibv_alloc_pd(device),
                          .channel = ibv_create_comp_channel(device)};
    MUST(pair.pd && pair.other_pd && pair.channel);
    pair.ah = ibv_create_ah(pair.pd, &route);
    MUST(pair.ah);
    if (one_in(4)) {
        pair.srq = ibv_create_srq(pair.pd, &(struct ibv_srq_init_attr) {.attr = {DEPTH, MAX_ENTRIES, 0}});
        MUST(pair.srq);
    }
    bool signals_all = one_in(4);
    step("pair %s srq=%d sig_all=%d", type_name(pair.type), pair.srq != NULL, signals_all);
    register_memory();
    create_end(&pair.requester, "requester", NULL, signals_all);
    create_end(&pair.responder, "responder", pair.srq, false);
    connect_ends();
}

void close_pair(void)
{
    MUST(ibv_dealloc_mw(pair.windows[0]) == 0 && ibv_dealloc_mw(pair.windows[1]) == 0);
    MUST(ibv_destroy_qp(pair.requester.qp) == 0 && ibv_destroy_qp(pair.responder.qp) == 0);
    MUST(ibv_destroy_cq(pair.requester.cq) == 0 && ibv_destroy_cq(pair.responder.cq) == 0);
    MUST(!pair.srq || ibv_destroy_srq(pair.srq) == 0);
    for (enum region region = USUAL; region < REGIONS; region++)
        MUST(ibv_dereg_mr(pair.mrs[region]) == 0);
    MUST(ibv_destroy_ah(pair.ah) == 0 && ibv_destroy_comp_channel(pair.channel) == 0);
    MUST(ibv_dealloc_pd(pair.pd) == 0 && ibv_dealloc_pd(pair.other_pd) == 0);
}

/* A receive's ID is its slot, and every other ID is larger. */
static bool is_receive(const struct ibv_wc *completion)
{
    return completion->wr_id < RECEIVE_SLOTS;
}

static struct completions *collect(const struct end *end)
{
    struct completions *found = end == &pair.requester ? &of_requester : &of_responder;
    while (found->count < LENGTH(found->list) && ibv_poll_cq(end->cq, 1, &found->list[found->count]) == 1)
        pair.receives_completed += is_receive(&found->list[found->count++]);
    return found;
}

static bool has_completed(const struct end *end, uint64_t id)
{
    struct completions *found = collect(end);
    for (int i = 0; i < found->count; i++)
        if (found->list[i].wr_id == id)
            return true;
    return false;
}

static enum ibv_wc_status first_error(const struct completions *found)
{
    for (int i = 0; i < found->count; i++)
        if (found->list[i].status != IBV_WC_SUCCESS)
            return found->list[i].status;
    return IBV_WC_SUCCESS;
}

/* It has arrived, or it never can. */
static bool is_marker_settled(void)
{
    struct completions *found = collect(&pair.responder);
    for (int i = 0; i < found->count; i++)
        if (found->list[i].status == IBV_WC_SUCCESS && found->list[i].wc_flags & IBV_WC_WITH_IMM
            && found->list[i].imm_data == MARKER)
            return true;
    return pair.receives_completed == pair.receives_posted || state_of(pair.responder.qp) == IBV_QPS_ERR;
}

static bool has_no_receives(void)
{
    collect(&pair.responder);
    return pair.receives_completed == pair.receives_posted;
}

static void print_receive(const struct ibv_wc *completion)
{
    char *buffer = pair.memory->received[completion->wr_id];
    printf(" bytes=%u flags=%#x", completion->byte_len, completion->wc_flags);
    if (completion->wc_flags & IBV_WC_WITH_IMM)
        printf(" imm=%#x", be32toh(completion->imm_data));
    if (pair.type == IBV_QPT_UD) {
        printf(" from=%s", completion->src_qp == pair.requester.qp->qp_num ? "requester" : "other");
        memset(buffer, 0, GRH_BYTES); /* It holds addresses. */
    }
    printf(" data=%08x", checksum(buffer, AREA));
}

/* Only the fields that ibv_poll_cq(3) defines for the status and opcode. */
static void print_completions(const struct end *end, const struct completions *found)
{
    for (const struct ibv_wc *each = found->list; each < found->list + found->count; each++) {
        printf(" [%s %s",
               is_receive(each)            ? "receive"
                   : each->wr_id == MARKER ? "marker"
                                           : "request",
               status_name(each->status));
        if (each->qp_num != end->qp->qp_num)
            printf(" of another QP");
        if (each->status == IBV_WC_SUCCESS) {
            printf(" opcode=%d", each->opcode);
            if (is_receive(each))
                print_receive(each);
            else if (each->opcode >= IBV_WC_RDMA_READ && each->opcode <= IBV_WC_FETCH_ADD)
                printf(" bytes=%u", each->byte_len);
        }
        putchar(']');
    }
}

static void print_notifications_of(struct end *end, int count)
{
    static const char *const names[] = {"unarmed", "solicited", "any"};
    if (end->arming != NOT_ARMED || count > 0)
        printf(" %s_cq=%s:%d", end->name, names[end->arming], count);
    if (count > 0)
        end->arming = NOT_ARMED;
}

static void print_notifications(void)
{
    int counts[2] = {0};
    while (is_readable(pair.channel->fd)) {
        struct ibv_cq *cq;
        void *end;
        MUST(ibv_get_cq_event(pair.channel, &cq, &end) == 0);
        ibv_ack_cq_events(cq, 1);
        counts[end == &pair.responder]++;
    }
    print_notifications_of(&pair.requester, counts[0]);
    print_notifications_of(&pair.responder, counts[1]);
}

void settle(struct end *poster, uint64_t last, bool awaits_marker)
{
    of_requester.count = of_responder.count = 0;
    AWAIT(has_completed(poster, last));
    enum ibv_wc_status error = first_error(collect(poster));
    if (error != IBV_WC_SUCCESS)
        AWAIT(state_of(poster->qp) != IBV_QPS_RTS);
    else if (awaits_marker)
        AWAIT(is_marker_settled());
    /* A query is a round trip to the device, after which it has done all that belongs to these completions. */
    enum ibv_qp_state requester = state_of(pair.requester.qp), responder = state_of(pair.responder.qp);
    if (responder == IBV_QPS_ERR && !pair.srq)
        AWAIT(has_no_receives());
    if (responder == IBV_QPS_ERR && pair.srq && !pair.has_failed)
        AWAIT(has_async_event(IBV_EVENT_QP_LAST_WQE_REACHED));
    print_completions(&pair.requester, collect(&pair.requester));
    print_completions(&pair.responder, collect(&pair.responder));
    pair.has_failed = requester != IBV_QPS_RTS || responder != IBV_QPS_RTS;
    printf(" states=%s,%s target=%08x", state_name(requester), state_name(responder),
           checksum(pair.memory->target, AREA));
    if (error == IBV_WC_SUCCESS) /* A failed request leaves its own buffers undefined. */
        printf(" local=%08x", checksum(pair.memory->local, AREA));
    print_notifications();
    print_async_events();
}

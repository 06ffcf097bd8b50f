/* Posts requests of every opcode on a pair of QPs. Each has at most one fault, which its line names. */
#include "pair.h"

#include <endian.h>

enum { STEPS = 14, LONGEST_LIST = 17, REQUEST = 100, WINDOW_OFFSET = 512, WINDOW_BYTES = 2 * PAGE };

#define FAULTS(X) \
    X(none) \
    X(bad_lkey) \
    X(lkey_of_other_pd) \
    X(lkey_without_rights) \
    X(past_local_region) \
    X(bad_rkey) \
    X(rkey_of_other_pd) \
    X(rkey_without_rights) \
    X(past_remote_region) \
    X(misaligned) \
    X(short_atomic) \
    X(no_receive) \
    X(short_receive) \
    X(receive_with_bad_key) \
    X(receive_without_rights) \
    X(too_many_entries) X(foreign_opcode) X(bad_qkey) X(bad_qpn) X(above_mtu) X(cannot_be_inline)
#define AS_CONSTANT(name) fault_##name,
#define AS_TEXT(name) #name,

enum fault { FAULTS(AS_CONSTANT) FAULT_COUNT };
static const char *const fault_names[] = {FAULTS(AS_TEXT)};
static const char *const opcode_names[] = {"WRITE",    "WRITE_IMM", "SEND",      "SEND_IMM", "READ",
                                           "CMP_SWAP", "FETCH_ADD", "LOCAL_INV", "BIND_MW",  "SEND_INV"};

/* Linux 6.12 crashes when a type 2 window that is not bound is invalidated, so this must never be wrongly true. */
static bool is_bound[2];

static uint32_t wrong_key(uint32_t key)
{
    return key ^ PICK(0x55, 0x40000000);
}

static bool is_atomic(enum ibv_wr_opcode opcode)
{
    return opcode == IBV_WR_ATOMIC_CMP_AND_SWP || opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
}

static bool is_send(enum ibv_wr_opcode opcode)
{
    return opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM || opcode == IBV_WR_SEND_WITH_INV;
}

static bool carries_data(enum ibv_wr_opcode opcode)
{
    return opcode != IBV_WR_RDMA_READ && !is_atomic(opcode);
}

static bool takes_receive(enum ibv_wr_opcode opcode)
{
    return is_send(opcode) || opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
}

/* Divides a buffer into entries. The last one takes what is left. */
static void split(struct ibv_sge *list, int count, const char *start, uint32_t bytes, uint32_t key)
{
    for (int i = 0; i < count; i++) {
        uint32_t part = i == count - 1 ? bytes : (uint32_t) below((int) bytes + 1);
        list[i] = (struct ibv_sge) {(uintptr_t) start, part, key};
        start += part;
        bytes -= part;
    }
}

static void post_receive(enum fault fault, uint32_t message_bytes)
{
    int slot = pair.receives_posted++ % RECEIVE_SLOTS;
    uint32_t key = pair.mrs[fault == fault_receive_without_rights ? NO_RIGHTS : USUAL]->lkey;
    uint32_t needed = message_bytes + (pair.type == IBV_QPT_UD ? GRH_BYTES : 0);
    struct ibv_sge list[MAX_ENTRIES];
    struct ibv_recv_wr request = {.wr_id = slot, .sg_list = list, .num_sge = 1 + below(MAX_ENTRIES)}, *refused;
    memset(pair.memory->received[slot], 0, AREA);
    split(list, request.num_sge, pair.memory->received[slot], fault == fault_short_receive ? needed - 1 : AREA,
          fault == fault_receive_with_bad_key ? wrong_key(key) : key);
    MUST((pair.srq ? ibv_post_srq_recv(pair.srq, &request, &refused)
                   : ibv_post_recv(pair.responder.qp, &request, &refused))
         == 0);
}

static int waiting_receives(void)
{
    return pair.receives_posted - pair.receives_completed;
}

static bool applies(enum fault fault, enum ibv_wr_opcode opcode)
{
    bool is_ud = pair.type == IBV_QPT_UD;
    switch (fault) {
    case fault_bad_rkey:
        return !is_send(opcode) || opcode == IBV_WR_SEND_WITH_INV;
    case fault_rkey_of_other_pd:
    case fault_rkey_without_rights:
    case fault_past_remote_region:
        return !is_send(opcode);
    case fault_misaligned:
    case fault_short_atomic:
        return is_atomic(opcode);
    case fault_no_receive: /* On UC and UD, the marker would be lost too. */
        return takes_receive(opcode) && waiting_receives() == 0 && pair.type == IBV_QPT_RC;
    case fault_short_receive:
    case fault_receive_with_bad_key:
    case fault_receive_without_rights:
        return is_send(opcode) && waiting_receives() == 0;
    case fault_foreign_opcode:
        return pair.type != IBV_QPT_RC;
    case fault_bad_qkey:
    case fault_bad_qpn:
    case fault_above_mtu:
        return is_ud;
    default:
        return true;
    }
}

static enum ibv_wr_opcode choose_opcode(void)
{
    if (pair.type == IBV_QPT_UD)
        return PICK(IBV_WR_SEND, IBV_WR_SEND_WITH_IMM);
    if (pair.type == IBV_QPT_RC && is_bound[1] && one_in(4))
        return IBV_WR_SEND_WITH_INV;
    return below(pair.type == IBV_QPT_UC ? IBV_WR_SEND_WITH_IMM + 1 : IBV_WR_ATOMIC_FETCH_AND_ADD + 1);
}

static uint32_t choose_length(enum ibv_wr_opcode opcode, enum fault fault)
{
    if (is_atomic(opcode))
        return fault == fault_short_atomic ? 4 : 8;
    if (fault == fault_cannot_be_inline)
        return carries_data(opcode) ? MAX_INLINE + 1 : 8;
    if (fault == fault_above_mtu)
        return PAGE + 1;
    uint32_t bytes = PICK(0, 1, 7, 64, 65, 255, 256, 257, 1024, 1025, PAGE, pair.type == IBV_QPT_UD ? 3 : PAGE + 99);
    return bytes == 0 && fault == fault_short_receive ? 1 : bytes;
}

static void set_buffers(struct ibv_send_wr *request, uint32_t bytes, enum fault fault)
{
    enum region region = fault == fault_lkey_of_other_pd ? OTHER_PD
        : fault == fault_lkey_without_rights             ? NO_RIGHTS
                                                         : USUAL;
    uint32_t key = pair.mrs[region]->lkey;
    const char *start = pair.memory->local + below(PAGE);
    request->num_sge = fault == fault_too_many_entries ? 9 : bytes == 0 ? below(2) : 1 + below(MAX_ENTRIES);
    if (fault == fault_past_local_region) {
        start = (char *) (pair.memory + 1) - bytes + 1;
        request->send_flags &= ~IBV_SEND_INLINE; /* The provider would read the byte itself. */
    }
    split(request->sg_list, request->num_sge, start, bytes, fault == fault_bad_lkey ? wrong_key(key) : key);
}

static void set_datagram_target(struct ibv_send_wr *request, enum fault fault)
{
    request->wr.ud.ah = pair.ah;
    request->wr.ud.remote_qpn = fault == fault_bad_qpn ? 0xabcdef : pair.responder.qp->qp_num;
    request->wr.ud.remote_qkey = fault == fault_bad_qkey ? QKEY + 1 : QKEY;
}

static void set_remote_target(struct ibv_send_wr *request, uint32_t bytes, enum fault fault)
{
    enum region region = fault == fault_rkey_of_other_pd ? OTHER_PD
        : fault == fault_rkey_without_rights             ? NO_RIGHTS
                                                         : USUAL;
    uint32_t key = pair.mrs[region]->rkey;
    uint64_t address = (uintptr_t) pair.memory->target + WINDOW_OFFSET + 8 * below(100) + (fault == fault_misaligned);
    int window = below(2);
    if (fault == fault_none && one_in(is_bound[window] ? 2 : 60)) {
        key = pair.windows[window]->rkey;
        printf(" window=%d bound=%d", window + 1, is_bound[window]);
    }
    if (fault == fault_bad_rkey)
        key = wrong_key(key);
    if (fault == fault_past_remote_region)
        address = (uintptr_t) (pair.memory + 1) - bytes + 8;
    if (is_atomic(request->opcode)) {
        request->wr.atomic.remote_addr = address;
        request->wr.atomic.rkey = key;
        request->wr.atomic.swap = below(1000);
        request->wr.atomic.compare_add = below(1000);
        if (fault == fault_none && one_in(2))
            memcpy(&request->wr.atomic.compare_add, (char *) pair.memory + (address - (uintptr_t) pair.memory), 8);
    } else {
        request->wr.rdma.remote_addr = address;
        request->wr.rdma.rkey = key;
    }
}

/* A marker shows that the request before it has been dealt with, if that gives no completion which says so. */
static void post_marker(void)
{
    struct ibv_send_wr marker = {.wr_id = MARKER,
                                 .opcode = IBV_WR_SEND_WITH_IMM,
                                 .send_flags = IBV_SEND_SIGNALED,
                                 .imm_data = MARKER},
                       *refused;
    if (pair.type == IBV_QPT_UD)
        set_datagram_target(&marker, fault_none);
    MUST(ibv_post_send(pair.requester.qp, &marker, &refused) == 0);
}

static void transfer(void)
{
    struct ibv_sge list[9];
    struct ibv_send_wr request = {.wr_id = REQUEST, .sg_list = list, .opcode = choose_opcode()}, *refused;
    enum fault fault = fault_none;
    if (!pair.has_failed && one_in(6))
        while (fault == fault_none || !applies(fault, request.opcode))
            fault = below(FAULT_COUNT);
    if (fault == fault_foreign_opcode)
        request.opcode = PICK(IBV_WR_RDMA_READ, IBV_WR_ATOMIC_FETCH_AND_ADD,
                              pair.type == IBV_QPT_UD ? IBV_WR_RDMA_WRITE : IBV_WR_RDMA_READ);
    uint32_t bytes = choose_length(request.opcode, fault);
    request.send_flags = (fault == fault_none && one_in(4) ? 0 : IBV_SEND_SIGNALED)
        | (one_in(4) ? IBV_SEND_SOLICITED : 0) | (one_in(6) ? IBV_SEND_FENCE : 0);
    if (pair.responder.qp->state == IBV_QPS_INIT) /* rxe never resends a fenced READ or atomic. */
        request.send_flags &= ~IBV_SEND_FENCE;
    if (fault == fault_cannot_be_inline
        || (fault == fault_none && carries_data(request.opcode) && bytes <= MAX_INLINE && one_in(2)))
        request.send_flags |= IBV_SEND_INLINE;
    request.imm_data = htobe32(below(1000));
    set_buffers(&request, bytes, fault);
    step("post_send %s %s fault=%s bytes=%u entries=%d flags=%#x", type_name(pair.type), opcode_names[request.opcode],
         fault_names[fault], bytes, request.num_sge, request.send_flags);
    if (pair.type == IBV_QPT_UD) {
        set_datagram_target(&request, fault);
    } else if (request.opcode == IBV_WR_SEND_WITH_INV) {
        request.invalidate_rkey = pair.windows[1]->rkey ^ (fault == fault_bad_rkey ? 0x40000000 : 0);
    } else if (!is_send(request.opcode)) {
        set_remote_target(&request, bytes, fault);
    }

    bool needs_marker = pair.type != IBV_QPT_RC || !(request.send_flags & IBV_SEND_SIGNALED);
    int receives = (takes_receive(request.opcode) && fault != fault_no_receive) + needs_marker;
    for (enum fault first = fault; !pair.has_failed && waiting_receives() < receives; first = fault_none)
        post_receive(first, bytes);
    if (!result(ibv_post_send(pair.requester.qp, &request, &refused)))
        return;
    if (request.opcode == IBV_WR_SEND_WITH_INV)
        is_bound[1] = false;
    if (needs_marker)
        post_marker();
    settle(&pair.requester, needs_marker ? MARKER : REQUEST, needs_marker);
}

/* After a move from SQD, rxe may do nothing until the next doorbell. Even a refused request rings that. */
static void ring_doorbell(void)
{
    struct ibv_sge entries[LONGEST_LIST] = {0};
    struct ibv_send_wr invalid = {.sg_list = entries, .num_sge = LENGTH(entries)}, *refused;
    MUST(ibv_post_send(pair.requester.qp, &invalid, &refused) != 0);
}

/* A drained QP sends nothing, so a list that is too long meets a full queue on either device. */
static void post_list_while_drained(void)
{
    struct ibv_qp_attr attributes = {.qp_state = IBV_QPS_SQD, .en_sqd_async_notify = 1};
    MUST(ibv_modify_qp(pair.requester.qp, &attributes, IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY) == 0);
    struct ibv_sge entries[LONGEST_LIST];
    struct ibv_send_wr list[LONGEST_LIST], *refused = NULL;
    int count = PICK(1, 3, LONGEST_LIST);
    for (int i = 0; i < count; i++) {
        split(&entries[i], 1, pair.memory->local + below(PAGE), below(PAGE), pair.mrs[USUAL]->lkey);
        list[i] =
            (struct ibv_send_wr) {.wr_id = REQUEST + i,
                                  .next = i + 1 < count ? &list[i + 1] : NULL,
                                  .sg_list = &entries[i],
                                  .num_sge = 1,
                                  .opcode = IBV_WR_RDMA_WRITE,
                                  .send_flags = IBV_SEND_SIGNALED,
                                  .wr.rdma = {(uintptr_t) pair.memory->target + below(PAGE), pair.mrs[USUAL]->rkey}};
    }
    step("post_send RC WRITE in SQD count=%d", count);
    AWAIT(!is_draining(pair.requester.qp) && has_async_event(IBV_EVENT_SQ_DRAINED));
    int taken = result(ibv_post_send(pair.requester.qp, list, &refused)) ? count : (int) (refused - list);
    printf(" taken=%d before=%08x", taken, checksum(pair.memory->target, AREA));
    attributes.qp_state = IBV_QPS_RTS;
    MUST(ibv_modify_qp(pair.requester.qp, &attributes, IBV_QP_STATE) == 0);
    ring_doorbell();
    settle(&pair.requester, REQUEST + taken - 1, false);
}

static void bind_window(int window)
{
    enum fault fault =
        one_in(6) ? PICK(fault_lkey_of_other_pd, fault_lkey_without_rights, fault_past_local_region) : fault_none;
    struct ibv_mw *mw = pair.windows[window];
    struct ibv_mw_bind_info range = {.mr = pair.mrs[fault == fault_lkey_of_other_pd          ? OTHER_PD
                                                        : fault == fault_lkey_without_rights ? NO_RIGHTS
                                                                                             : USUAL],
                                     .addr = fault == fault_past_local_region
                                         ? (uintptr_t) (pair.memory + 1) - 1
                                         : (uintptr_t) pair.memory->target + WINDOW_OFFSET,
                                     .length = fault == fault_none && one_in(10) ? 0 : WINDOW_BYTES,
                                     .mw_access_flags = one_in(4) ? 2 * below(8) : 14};
    struct ibv_send_wr request = {.wr_id = REQUEST,
                                  .opcode = IBV_WR_BIND_MW,
                                  .send_flags = IBV_SEND_SIGNALED,
                                  .bind_mw = {mw, ibv_inc_rkey(mw->rkey), range}},
                       *refused;
    step("bind_mw %s window=%d bound=%d fault=%s bytes=%lu access=%#x", type_name(pair.type), window + 1,
         is_bound[window], fault_names[fault], range.length, range.mw_access_flags);
    if (!result(mw->type == IBV_MW_TYPE_1
                    ? ibv_bind_mw(pair.responder.qp, mw, &(struct ibv_mw_bind) {REQUEST, IBV_SEND_SIGNALED, range})
                    : ibv_post_send(pair.responder.qp, &request, &refused)))
        return;
    mw->rkey = request.bind_mw.rkey;
    settle(&pair.responder, REQUEST, false);
    is_bound[window] = range.length > 0 && !pair.has_failed;
}

static void invalidate_window(int window)
{
    struct ibv_send_wr request = {.wr_id = REQUEST,
                                  .opcode = IBV_WR_LOCAL_INV,
                                  .send_flags = IBV_SEND_SIGNALED,
                                  .invalidate_rkey = pair.windows[window]->rkey},
                       *refused;
    step("local_inv %s window=%d bound=%d", type_name(pair.type), window + 1, is_bound[window]);
    is_bound[window] = false;
    if (result(ibv_post_send(pair.responder.qp, &request, &refused)))
        settle(&pair.responder, REQUEST, false);
}

static void use_window(void)
{
    int window = below(2);
    if (is_bound[window] && one_in(6)) {
        step("dereg_mr with window=%d bound", window + 1);
        MUST(!result(ibv_dereg_mr(pair.mrs[USUAL])));
    } else if (window == 0 ? one_in(12) : is_bound[1] && !one_in(4)) {
        invalidate_window(window);
    } else {
        bind_window(window);
    }
}

static void change_queue(void)
{
    struct end *end = one_in(2) ? &pair.requester : &pair.responder;
    if (pair.srq && one_in(2)) {
        struct ibv_srq_attr attributes = {.max_wr = PICK(8, 40), .srq_limit = below(3)};
        int mask = PICK(IBV_SRQ_LIMIT, IBV_SRQ_LIMIT, IBV_SRQ_MAX_WR);
        step("modify_srq mask=%d wr=%u limit=%u", mask, attributes.max_wr, attributes.srq_limit);
        result(ibv_modify_srq(pair.srq, &attributes, mask));
    } else if (one_in(4)) {
        int capacity = PICK(16, 100);
        step("resize_cq %s cqe=%d", end->name, capacity);
        result(ibv_resize_cq(end->cq, capacity));
    } else {
        int solicited_only = below(2);
        step("req_notify_cq %s solicited_only=%d", end->name, solicited_only);
        if (result(ibv_req_notify_cq(end->cq, solicited_only)))
            end->arming = solicited_only && end->arming != FOR_ANY ? FOR_SOLICITED : FOR_ANY;
    }
}

void run_transfers(void)
{
    open_pair();
    is_bound[0] = is_bound[1] = false;
    bool uses_windows = pair.type != IBV_QPT_UD && state_of(pair.responder.qp) == IBV_QPS_RTS && one_in(2);
    /* This comes first, because rxe sometimes never finishes draining a QP that has been used. */
    if (pair.type == IBV_QPT_RC && one_in(5))
        post_list_while_drained();
    for (int i = 0; i < STEPS && !pair.has_failed; i++) {
        if (one_in(4))
            change_queue();
        if (uses_windows && one_in(4))
            use_window();
        else
            transfer();
    }
    if (state_of(pair.requester.qp) != IBV_QPS_RTS)
        transfer();
    close_pair();
}

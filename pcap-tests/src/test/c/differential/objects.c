/* Creates, changes and destroys every kind of object, in any order, with good and bad arguments. */
#include "differential.h"

#include <sys/mman.h>

enum { STEPS = 40, SLOTS = 2, GROUPS = 2, TOO_MANY = -1 };

static struct ibv_pd *pds[SLOTS];
static struct ibv_mr *mrs[SLOTS];
static struct ibv_mw *mws[SLOTS];
static struct ibv_comp_channel *channels[SLOTS];
static struct ibv_cq *cqs[SLOTS];
static struct ibv_srq *srqs[SLOTS];
static struct ibv_ah *ahs[SLOTS];
static struct ibv_qp *qps[SLOTS];
static bool is_attached[SLOTS][GROUPS];

#define DESTROY(function, objects, slot) \
    do { \
        step(#function " %d", slot); \
        if (result(ibv_##function((objects)[slot]))) \
            (objects)[slot] = NULL; \
    } while (0)

/* Prints a size, and returns it. TOO_MANY stands for one more than the device's maximum. */
static int size(const char *name, long choice, int maximum)
{
    if (choice == TOO_MANY)
        printf(" %s=max+1", name);
    else
        printf(" %s=%ld", name, choice);
    return choice == TOO_MANY ? maximum + 1 : (int) choice;
}

static int depth(const char *name, int maximum)
{
    return size(name, one_in(12) ? TOO_MANY : PICK(0, 1, 2, 3, 4, 15, 16, 100), maximum);
}

static int entries(const char *name, int maximum)
{
    return size(name, one_in(12) ? TOO_MANY : PICK(0, 1, 1, 2, 3, 16), maximum);
}

static void use_pd(int slot)
{
    if (pds[slot]) {
        DESTROY(dealloc_pd, pds, slot);
        return;
    }
    step("alloc_pd %d", slot);
    created(pds[slot] = ibv_alloc_pd(device));
}

/* Two writable pages, a read-only page, and one with no access. */
static char *pages(void)
{
    static char *start;
    if (!start) {
        start = mmap(NULL, 4 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        MUST(start != MAP_FAILED);
        MUST(mprotect(start + 2 * PAGE, PAGE, PROT_READ) == 0 && mprotect(start + 3 * PAGE, PAGE, PROT_NONE) == 0);
    }
    return start;
}

static void use_mr(int slot)
{
    int pd = below(SLOTS);
    if (mrs[slot]) {
        DESTROY(dereg_mr, mrs, slot);
    } else if (pds[pd]) {
        long offset = PICK(0, 0, 1, PAGE - 1, 2 * PAGE, 3 * PAGE, -1);
        long bytes = PICK(0, 1, 100, PAGE, PAGE + 1, -1);
        int access = below(32)
            | (one_in(40)      ? IBV_ACCESS_ZERO_BASED
                   : one_in(8) ? PICK(IBV_ACCESS_RELAXED_ORDERING, 1 << 15)
                               : 0);
        char *start = offset < 0 ? NULL : pages() + offset;
        long shift = one_in(40) ? 5 : PICK(0, 0, 16 * PAGE);
        step("reg_mr %d pd=%d offset=%ld bytes=%ld access=%#x iova=+%ld", slot, pd, offset, bytes, access, shift);
        created(mrs[slot] = ibv_reg_mr_iova2(pds[pd], start, bytes, (uintptr_t) start + shift, access));
    }
}

static void use_mw(int slot)
{
    int pd = below(SLOTS), type = PICK(1, 1, 2, 2, 0, 3);
    if (mws[slot]) {
        DESTROY(dealloc_mw, mws, slot);
    } else if (pds[pd]) {
        step("alloc_mw %d pd=%d type=%d", slot, pd, type);
        created(mws[slot] = ibv_alloc_mw(pds[pd], type));
    }
}

static void use_channel(int slot)
{
    if (channels[slot]) {
        DESTROY(destroy_comp_channel, channels, slot);
        return;
    }
    step("create_comp_channel %d", slot);
    created(channels[slot] = ibv_create_comp_channel(device));
}

static void use_cq(int slot)
{
    if (!cqs[slot]) {
        struct ibv_comp_channel *channel = channels[below(SLOTS)];
        step("create_cq %d channel=%d", slot, channel != NULL);
        int capacity = depth("cqe", limits.max_cqe);
        int vector = size("vector", one_in(10) ? TOO_MANY : 0, device->num_comp_vectors - 1);
        if (created(cqs[slot] = ibv_create_cq(device, capacity, NULL, channel, vector)))
            printf(" cqe=%d", cqs[slot]->cqe);
    } else if (one_in(2)) {
        step("resize_cq %d", slot);
        result(ibv_resize_cq(cqs[slot], depth("cqe", limits.max_cqe)));
        printf(" cqe=%d", cqs[slot]->cqe);
    } else if (one_in(3)) {
        step("req_notify_cq %d", slot);
        result(ibv_req_notify_cq(cqs[slot], below(2)));
    } else {
        DESTROY(destroy_cq, cqs, slot);
    }
}

static void print_srq(struct ibv_srq *srq)
{
    struct ibv_srq_attr attributes;
    MUST(ibv_query_srq(srq, &attributes) == 0);
    printf(" queried=(wr=%u sge=%u limit=%u)", attributes.max_wr, attributes.max_sge, attributes.srq_limit);
}

static void create_srq(int slot, int pd)
{
    struct ibv_srq_init_attr init = {0};
    step("create_srq %d pd=%d", slot, pd);
    init.attr.max_wr = depth("wr", limits.max_srq_wr);
    init.attr.max_sge = entries("sge", limits.max_srq_sge);
    init.attr.srq_limit = size("limit", one_in(25) ? 2 : 0, 0);
    if (created(srqs[slot] = ibv_create_srq(pds[pd], &init))) {
        printf(" wr=%u sge=%u", init.attr.max_wr, init.attr.max_sge);
        print_srq(srqs[slot]);
    }
}

static void modify_srq(int slot)
{
    struct ibv_srq_attr attributes = {0};
    int mask = below(4);
    step("modify_srq %d", slot);
    if (mask & IBV_SRQ_MAX_WR)
        attributes.max_wr = depth("wr", limits.max_srq_wr);
    if (mask & IBV_SRQ_LIMIT)
        attributes.srq_limit = depth("limit", limits.max_srq_wr);
    result(ibv_modify_srq(srqs[slot], &attributes, mask));
    print_srq(srqs[slot]);
}

static void use_srq(int slot)
{
    int pd = below(SLOTS);
    if (srqs[slot] && one_in(3))
        DESTROY(destroy_srq, srqs, slot);
    else if (srqs[slot])
        modify_srq(slot);
    else if (pds[pd])
        create_srq(slot, pd);
}

static void use_ah(int slot)
{
    int pd = below(SLOTS);
    if (ahs[slot]) {
        DESTROY(destroy_ah, ahs, slot);
    } else if (pds[pd]) {
        struct ibv_qp_attr holder = {.ah_attr = route_to_self()};
        holder.ah_attr.is_global = !one_in(8);
        holder.ah_attr.port_num = one_in(8) ? PICK(0, 2) : PORT;
        holder.ah_attr.grh.sgid_index = one_in(8) ? EMPTY_GID_INDEX : gid_index;
        holder.ah_attr.grh.hop_limit = PICK(0, 1, 255);
        holder.ah_attr.sl = PICK(0, 15, 16);
        step("create_ah %d pd=%d", slot, pd);
        print_attributes(&holder, IBV_QP_AV);
        created(ahs[slot] = ibv_create_ah(pds[pd], &holder.ah_attr));
    }
}

static void print_capacities(const char *name, struct ibv_qp_cap cap)
{
    printf(" %s=(send_wr=%u recv_wr=%u send_sge=%u recv_sge=%u inline=%u)", name, cap.max_send_wr, cap.max_recv_wr,
           cap.max_send_sge, cap.max_recv_sge, cap.max_inline_data);
}

static void create_qp(int slot, int pd, int send_cq, int receive_cq)
{
    struct ibv_qp_init_attr init = {.send_cq = cqs[send_cq],
                                    .recv_cq = cqs[receive_cq],
                                    .srq = one_in(2) ? srqs[below(SLOTS)] : NULL,
                                    .qp_type = one_in(15) ? 77 : PICK(IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD, IBV_QPT_UD),
                                    .sq_sig_all = below(2)};
    step("create_qp %d %s pd=%d cqs=%d,%d srq=%d sig_all=%d", slot, type_name(init.qp_type), pd, send_cq, receive_cq,
         init.srq != NULL, init.sq_sig_all);
    init.cap.max_send_wr = depth("send_wr", limits.max_qp_wr);
    init.cap.max_recv_wr = depth("recv_wr", limits.max_qp_wr);
    init.cap.max_send_sge = entries("send_sge", limits.max_sge);
    init.cap.max_recv_sge = entries("recv_sge", limits.max_sge);
    init.cap.max_inline_data = size("inline", one_in(12) ? 1 << 20 : PICK(0, 0, 1, 60, 512), 0);
    if (!created(qps[slot] = ibv_create_qp(pds[pd], &init)))
        return;
    struct ibv_qp_attr attributes;
    print_capacities("cap", init.cap);
    MUST(ibv_query_qp(qps[slot], &attributes, IBV_QP_CAP, &init) == 0);
    print_capacities("queried", attributes.cap);
    printf(" sig_all=%d", init.sq_sig_all);
}

static union ibv_gid group_gid(int group)
{
    return (union ibv_gid) {.raw = {0xff, 0x0e, [15] = 1 + group}};
}

static void attach_or_detach(int slot)
{
    int group = below(GROUPS);
    bool attaches = !one_in(3), is_unicast = one_in(8);
    union ibv_gid gid = is_unicast ? route_to_self().grh.dgid : group_gid(group);
    step("%s_mcast %d %s group=%d", attaches ? "attach" : "detach", slot, type_name(qps[slot]->qp_type),
         is_unicast ? -1 : group);
    if (result((attaches ? ibv_attach_mcast : ibv_detach_mcast)(qps[slot], &gid, 0)))
        is_attached[slot][group] = attaches;
}

static void use_qp(int slot)
{
    int pd = below(SLOTS), send_cq = below(SLOTS), receive_cq = one_in(3) ? below(SLOTS) : send_cq;
    if (qps[slot] && one_in(3))
        DESTROY(destroy_qp, qps, slot);
    else if (qps[slot])
        attach_or_detach(slot);
    else if (pds[pd] && cqs[send_cq] && cqs[receive_cq])
        create_qp(slot, pd, send_cq, receive_cq);
}

#define CLEAN_UP(function, objects) \
    for (int slot = 0; slot < SLOTS; (objects)[slot++] = NULL) \
    MUST(!(objects)[slot] || function((objects)[slot]) == 0)

static void clean_up(void)
{
    for (int slot = 0; slot < SLOTS; slot++) {
        for (int group = 0; group < GROUPS; is_attached[slot][group++] = false) {
            union ibv_gid gid = group_gid(group);
            MUST(!is_attached[slot][group] || ibv_detach_mcast(qps[slot], &gid, 0) == 0);
        }
    }
    CLEAN_UP(ibv_destroy_qp, qps);
    CLEAN_UP(ibv_destroy_ah, ahs);
    CLEAN_UP(ibv_destroy_srq, srqs);
    CLEAN_UP(ibv_destroy_cq, cqs);
    CLEAN_UP(ibv_destroy_comp_channel, channels);
    CLEAN_UP(ibv_dealloc_mw, mws);
    CLEAN_UP(ibv_dereg_mr, mrs);
    CLEAN_UP(ibv_dealloc_pd, pds);
}

void run_objects(void)
{
    static void (*const uses[])(int) = {use_pd,  use_mr,  use_mr, use_mw, use_channel, use_cq, use_cq,
                                        use_srq, use_srq, use_ah, use_qp, use_qp,      use_qp, use_qp};
    for (int slot = 0; slot < SLOTS; slot++) {
        use_pd(slot);
        use_cq(slot);
    }
    for (int i = 0; i < STEPS; i++) {
        void (*use)(int) = uses[below(LENGTH(uses))];
        use(below(SLOTS));
    }
    clean_up();
}

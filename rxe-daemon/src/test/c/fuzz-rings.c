/*
 * fuzz-rings SEED SESSIONS
 *
 * Writes garbage and nearly valid entries into the headers, indexes and slots of every kind of ring, and rings the
 * doorbell. It calls no verb that reads a ring, as the provider trusts what it finds there.
 */
#include "fuzz.h"
#include "rings.h"

enum { DEPTH = 7, SGES = 3, QPS = 8 };

struct queue_pair {
    struct ibv_qp *qp;
    struct ring sends, receives;
};

/* Neighbours are connected to each other. */
static struct queue_pair pairs[QPS];
static struct ibv_context *context;
static struct ibv_cq *cqs[2];
static struct ring cq_rings[2];
static struct ibv_mr *mr;
static struct ibv_mw *window;

/* ---- Setting up ---- */

static void connect_neighbours(int index)
{
    /* A neighbour that was still sending could fail the other again. */
    move_to(pairs[index].qp, IBV_QPS_RESET);
    move_to(pairs[index ^ 1].qp, IBV_QPS_RESET);
    for (int i = index & ~1; i <= (index | 1); i++) {
        struct ibv_qp *qp = pairs[i].qp;
        pairs[i].sends.header->producer_index = pairs[i].sends.header->consumer_index;
        move_to_init(qp, ACCESS_FLUSH_GLOBAL);
        move_to_rtr(qp, (struct contact) {.gid = own_gid(context), .qp_number = pairs[i ^ 1].qp->qp_num});
    }
    move_to_rts(pairs[index].qp, (struct shape) {.timeout = 8});
    move_to_rts(pairs[index ^ 1].qp, (struct shape) {.timeout = 8});
}

static void create_objects(void)
{
    const enum ibv_qp_type types[] = {IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD, IBV_QPT_RC};
    context = open_device();
    struct ibv_pd *pd = ibv_alloc_pd(context);
    struct ibv_comp_channel *channel = ibv_create_comp_channel(context);
    struct ibv_ah_attr path = path_to(own_gid(context));
    CHECK(pd && channel && ibv_create_ah(pd, &path) && (window = ibv_alloc_mw(pd, IBV_MW_TYPE_2)));
    mr = register_memory(pd, SCRATCH, SCRATCH_BYTES, FULL_ACCESS | IBV_ACCESS_MW_BIND | ACCESS_FLUSH_GLOBAL);
    for (int i = 0; i < LENGTH(cqs); i++) {
        CHECK(cqs[i] = ibv_create_cq(context, i ? DEPTH : 255, NULL, channel, 0));
        cq_rings[i] = newest_ring();
    }
    struct ibv_srq *srq = ibv_create_srq(pd, &(struct ibv_srq_init_attr) {.attr = {DEPTH, SGES, 0}});
    struct ring srq_ring = newest_ring();
    CHECK(srq);

    for (int i = 0; i < QPS; i++) {
        bool shares = i >= QPS - 2;
        struct ibv_qp_init_attr init = {.send_cq = cqs[0],
                                        .recv_cq = cqs[i % 2],
                                        .srq = shares ? srq : NULL,
                                        .cap = {DEPTH, DEPTH, SGES, SGES, 0},
                                        .qp_type = types[i / 2]};
        CHECK(pairs[i].qp = ibv_create_qp(pd, &init));
        pairs[i].sends = newest_ring();
        pairs[i].receives = shares ? srq_ring : rings[ring_count - 2];
    }
}

/* ---- Entries ---- */

static uint64_t scratch_address(void)
{
    return (uintptr_t) SCRATCH + (one_in(16) ? SCRATCH_BYTES - below(64) : below(SCRATCH_BYTES / 2) & ~7U);
}

static void describe_memory(struct rxe_dma_info *memory, uint32_t sges, uint32_t bytes_each)
{
    memory->num_sge = sges;
    memory->length = memory->resid = sges * bytes_each;
    for (uint32_t i = 0; i < sges; i++)
        memory->sge[i] = (struct rxe_sge) {scratch_address(), bytes_each, mr->lkey};
}

static void build_send(struct rxe_send_wqe *request, int index)
{
    const uint32_t opcodes[] = {IBV_WR_SEND,
                                IBV_WR_SEND_WITH_IMM,
                                IBV_WR_RDMA_WRITE,
                                IBV_WR_RDMA_WRITE_WITH_IMM,
                                IBV_WR_RDMA_READ,
                                IBV_WR_ATOMIC_CMP_AND_SWP,
                                IBV_WR_ATOMIC_FETCH_AND_ADD,
                                IBV_WR_SEND_WITH_INV,
                                IBV_WR_LOCAL_INV,
                                IBV_WR_BIND_MW,
                                WR_FLUSH,
                                WR_ATOMIC_WRITE};
    enum ibv_qp_type type = pairs[index].qp->qp_type;
    struct rxe_send_wr *wr = &request->wr;
    wr->opcode = opcodes[below(type == IBV_QPT_RC || one_in(8) ? LENGTH(opcodes) : type == IBV_QPT_UC ? 4 : 2)];
    wr->send_flags = below(8) | (one_in(8) ? IBV_SEND_INLINE : 0);
    request->iova = wr->wr.rdma.remote_addr = scratch_address();
    wr->wr.rdma.rkey = one_in(8) ? window->rkey : mr->rkey;
    describe_memory(&request->dma, below(SGES + 1), below(one_in(8) ? 20000 : 300));

    if (type == IBV_QPT_UD) {
        wr->wr.ud.remote_qpn = pairs[index ^ 1].qp->qp_num;
        wr->wr.ud.remote_qkey = QKEY;
        /* The provider keeps the handle's number to itself. Numbers are small, and 0 selects the path in the slot. */
        wr->wr.ud.ah_num = below(4);
        wr->wr.ud.av = (struct rxe_av) {.port_num = PORT, .network_type = RXE_NETWORK_TYPE_IPV4, .grh.hop_limit = 1};
        memcpy(wr->wr.ud.av.grh.dgid.raw, own_gid(context).raw, sizeof(union ibv_gid));
    } else if (wr->opcode == IBV_WR_ATOMIC_CMP_AND_SWP || wr->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
        wr->wr.atomic.rkey = mr->rkey;
        describe_memory(&request->dma, 1, 8);
    } else if (wr->opcode == IBV_WR_BIND_MW) {
        wr->wr.mw = (__typeof__(wr->wr.mw)) {scratch_address(), below(PAGE),  mr->lkey,
                                             window->rkey,      window->rkey, REMOTE_ACCESS};
        describe_memory(&request->dma, 0, 0);
    } else if (wr->opcode == IBV_WR_LOCAL_INV || wr->opcode == IBV_WR_SEND_WITH_INV) {
        wr->ex.invalidate_rkey = window->rkey;
    } else if (wr->opcode == WR_ATOMIC_WRITE) {
        request->dma.length = request->dma.resid = 8;
    } else if (wr->opcode == WR_FLUSH) {
        struct flush_fields fields = {request->iova, below(PAGE), mr->rkey, FLUSH_GLOBAL, below(2)};
        memcpy(&wr->wr, &fields, sizeof fields);
    }
}

/* Leaves half of the entries valid, so that the others meet connections that are in use. */
static void spoil(void *entry, size_t bytes)
{
    if (one_in(16))
        fill_with_garbage(entry, bytes);
    else if (one_in(2))
        mutate_words(entry, bytes, 1 + below(8));
}

union entry {
    struct rxe_send_wqe send;
    struct rxe_recv_wqe receive;
    uint8_t bytes[KIB];
};

/* The slot is sometimes one that the device owns, and may be reading. */
static void put(struct ring ring, const union entry *entry)
{
    CHECK(ring.slot_bytes <= sizeof *entry);
    memcpy(slot_at(ring, one_in(16) ? below(ring.slots) : ring.header->producer_index), entry, ring.slot_bytes);
    advance_producer(ring);
}

static void put_send(int index)
{
    union entry entry = {.bytes = {0}};
    build_send(&entry.send, index);
    spoil(&entry, sizeof entry.send + SGES * sizeof(struct rxe_sge));
    confine_gid(entry.send.wr.wr.ud.av.grh.dgid.raw);
    confine_socket_address((uint8_t *) &entry.send.wr.wr.ud.av.dgid_addr);
    put(pairs[index].sends, &entry);
}

static void put_receive(int index)
{
    union entry entry = {.bytes = {0}};
    describe_memory(&entry.receive.dma, 1 + below(SGES), one_in(8) ? below(100) : 30000);
    spoil(&entry, sizeof entry.receive + SGES * sizeof(struct rxe_sge));
    put(pairs[index].receives, &entry);
}

/* ---- Steps ---- */

static void spoil_header(struct rxe_queue_buf *header)
{
    uint32_t *fields[] = {&header->producer_index, &header->consumer_index, &header->index_mask,
                          &header->log2_elem_size};
    uint32_t *field = fields[below(LENGTH(fields))];
    *field = mutated(*field);
    if (one_in(8))
        fill_with_garbage(header, sizeof *header);
}

/* A command that waits for its answer, so the device has had the doorbells before it. */
static bool has_failed(int index)
{
    return state_of(pairs[index].qp) != IBV_QPS_RTS;
}

static void step(void)
{
    int index = (int) below(QPS), cq = (int) below(LENGTH(cqs));
    if (has_failed(index) && !one_in(4))
        connect_neighbours(index);
    if (one_in(4))
        spoil_header(rings[below(ring_count)].header);
    if (one_in(16))
        fill_with_garbage(slot_at(cq_rings[cq], below(cq_rings[cq].slots)), cq_rings[cq].slot_bytes);
    if (one_in(4))
        CHECK(ibv_req_notify_cq(cqs[cq], one_in(2)) == 0);
    if (one_in(2))
        cq_rings[cq].header->consumer_index = cq_rings[cq].header->producer_index;

    for (uint32_t i = below(4); i > 0; i--)
        put_receive(index ^ 1);
    for (uint32_t i = one_in(16) ? 2 * DEPTH : below(4); i > 0; i--)
        put_send(index);
    int error = ring_doorbell(pairs[index].qp);
    CHECK(error == 0 || error == EINVAL);
}

static void session(void)
{
    create_objects();
    for (int i = 0; i < QPS; i += 2)
        connect_neighbours(i);
    for (int i = 0; i < STEPS_PER_SESSION; i++)
        step();
}

int main(int count, char **arguments)
{
    return fuzz(count, arguments, session);
}

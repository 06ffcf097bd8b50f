/* Every opcode, in each form that the provider can write into a ring, and what its completions say. */
#include "rings.h"
#include "scenario.h"

enum { IMMEDIATE = 0x01020304 };

static struct ibv_wc expect_completion(const struct endpoint *end, enum ibv_wc_opcode opcode)
{
    struct ibv_wc completion = next_success(end->cq);
    CHECK_EQUAL(completion.opcode, opcode);
    CHECK_EQUAL(completion.qp_num, end->qp->qp_num);
    return completion;
}

/* ---- SEND, WRITE and READ ---- */

static void transfer(enum ibv_wr_opcode opcode, uint32_t bytes, unsigned flags)
{
    bool is_write = opcode == IBV_WR_RDMA_WRITE || opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
    bool has_immediate = opcode == IBV_WR_SEND_WITH_IMM || opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
    size_t header = requester.ah ? GRH_BYTES : 0;
    fill(requester.buffer, bytes, bytes);
    memset(responder.buffer, 0, header + bytes + 1);
    if (opcode != IBV_WR_RDMA_WRITE)
        post_receive(&responder, 0, sge_in(responder.mr, 0, is_write ? 0 : header + bytes));

    struct ibv_sge sge = sge_in(requester.mr, 0, bytes);
    struct ibv_send_wr request = rdma_request(opcode, &sge, requester.peer.buffer);
    request.imm_data = IMMEDIATE;
    request.send_flags = flags;
    if (flags & IBV_SEND_INLINE)
        sge.lkey = 0;
    post(&requester, request);
    if (flags & IBV_SEND_INLINE)
        memset(requester.buffer, 0, bytes);
    expect_completion(&requester, is_write ? IBV_WC_RDMA_WRITE : IBV_WC_SEND);

    if (opcode != IBV_WR_RDMA_WRITE) {
        struct ibv_wc received = expect_completion(&responder, is_write ? IBV_WC_RECV_RDMA_WITH_IMM : IBV_WC_RECV);
        CHECK_EQUAL(received.byte_len, header + bytes);
        CHECK_EQUAL(received.wc_flags & IBV_WC_WITH_IMM, has_immediate ? IBV_WC_WITH_IMM : 0);
        CHECK(!has_immediate || received.imm_data == IMMEDIATE);
    }
    AWAIT(holds(responder.buffer + header, bytes, bytes)); /* on UC a WRITE completes when it is sent */
    CHECK_EQUAL(responder.buffer[header + bytes], 0);
}

static void transfer_in_every_way(enum ibv_qp_type type)
{
    const enum ibv_wr_opcode opcodes[] = {IBV_WR_SEND, IBV_WR_SEND_WITH_IMM, IBV_WR_RDMA_WRITE,
                                          IBV_WR_RDMA_WRITE_WITH_IMM};
    const uint32_t sizes[] = {0, 1, 3, 256, 1023, 1024, 1025, 2048, 50001};
    bool is_datagram = type == IBV_QPT_UD;
    connect_pair(.type = type, .inline_bytes = 256);
    for (int i = 0; i < (is_datagram ? 2 : LENGTH(opcodes)); i++) {
        for (int j = 0; j < LENGTH(sizes) && (!is_datagram || sizes[j] <= 1024); j++) {
            transfer(opcodes[i], sizes[j], 0);
            if (sizes[j] <= 256)
                transfer(opcodes[i], sizes[j], IBV_SEND_INLINE);
        }
    }
}

SCENARIO(rc_carries_every_size_with_immediates_and_inline)
{
    transfer_in_every_way(IBV_QPT_RC);
}

SCENARIO(uc_carries_every_size_with_immediates_and_inline)
{
    transfer_in_every_way(IBV_QPT_UC);
}

SCENARIO(ud_carries_every_size_with_immediates_and_inline)
{
    transfer_in_every_way(IBV_QPT_UD);
}

SCENARIO(a_datagram_says_how_to_answer_it)
{
    enum { IP_HEADER = 20, TOS = 104, PACKET_TYPE_IPV4 = 2 };
    struct ibv_ah_attr path;
    connect_pair(.type = IBV_QPT_UD);
    path = path_to(requester.peer.gid);
    path.grh.traffic_class = TOS;
    CHECK(requester.ah = ibv_create_ah(requester.pd, &path));
    post_receive(&responder, 0, sge_in(responder.mr, 0, 100));
    post_send(&requester, 0, sge_in(requester.mr, 0, 8));
    next_success(requester.cq);

    struct ibv_wc received = next_success(responder.cq);
    CHECK(received.src_qp == requester.qp->qp_num && (received.wc_flags & IBV_WC_GRH));
    CHECK(responder.buffer[IP_HEADER] == 0x45 && responder.buffer[IP_HEADER + 1] == TOS);
    CHECK_EQUAL(received.sl, linux_or_daemon(0, PACKET_TYPE_IPV4));
    CHECK(responder.ah = ibv_create_ah_from_wc(responder.pd, &received, (struct ibv_grh *) responder.buffer, PORT));
    send_pattern(&responder, &requester, 100, 1);
}

enum { PIECES = 27, PIECE_BYTES = 211, PIECE_STRIDE = 300 };

/* The pieces run backwards through the buffer, with gaps between them. */
static void cut_into_pieces(const struct endpoint *end, struct ibv_sge pieces[PIECES])
{
    for (int i = 0; i < PIECES; i++)
        pieces[i] = sge_in(end->mr, (PIECES - 1 - i) * PIECE_STRIDE, PIECE_BYTES);
}

static void check_pieces_and_clear(const struct endpoint *end)
{
    for (int i = 0; i < PIECES; i++) {
        uint8_t *piece = end->buffer + (PIECES - 1 - i) * PIECE_STRIDE;
        CHECK(holds(piece, PIECE_BYTES, i) && is_zero(piece + PIECE_BYTES, PIECE_STRIDE - PIECE_BYTES));
        memset(piece, 0, PIECE_BYTES);
    }
}

SCENARIO(many_sges_gather_and_scatter)
{
    struct ibv_sge near[PIECES], far[PIECES];
    struct ibv_recv_wr *refused;
    connect_pair(.sges = PIECES);
    cut_into_pieces(&requester, near);
    cut_into_pieces(&responder, far);
    for (int i = 0; i < PIECES; i++)
        fill((void *) near[i].addr, PIECE_BYTES, i);

    struct ibv_send_wr request = rdma_request(IBV_WR_SEND, near, requester.peer.buffer);
    request.num_sge = PIECES;
    CHECK(ibv_post_recv(responder.qp, &(struct ibv_recv_wr) {.sg_list = far, .num_sge = PIECES}, &refused) == 0);
    CHECK_EQUAL(perform(&requester, request), IBV_WC_SUCCESS);
    CHECK_EQUAL(next_success(responder.cq).byte_len, PIECES * PIECE_BYTES);
    check_pieces_and_clear(&responder);

    request.opcode = IBV_WR_RDMA_WRITE;
    CHECK_EQUAL(perform(&requester, request), IBV_WC_SUCCESS);
    for (int i = 0; i < PIECES; i++)
        CHECK(holds(responder.buffer + i * PIECE_BYTES, PIECE_BYTES, i));
    check_pieces_and_clear(&requester);

    request.opcode = IBV_WR_RDMA_READ;
    post(&requester, request);
    CHECK_EQUAL(expect_completion(&requester, IBV_WC_RDMA_READ).byte_len, PIECES * PIECE_BYTES);
    check_pieces_and_clear(&requester);
}

SCENARIO(an_sge_of_no_bytes_needs_no_key)
{
    connect_pair(.sges = 3);
    struct ibv_sge sges[] = {sge_in(requester.mr, 0, 10), {0, 0, 0}, sge_in(requester.mr, 10, 10)};
    struct ibv_send_wr request = rdma_request(IBV_WR_RDMA_WRITE, sges, requester.peer.buffer);
    request.num_sge = LENGTH(sges);
    fill(requester.buffer, 20, 1);
    CHECK(perform(&requester, request) == IBV_WC_SUCCESS && holds(responder.buffer, 20, 1));
}

SCENARIO(a_fenced_write_sends_what_the_read_before_it_fetched)
{
    enum { BYTES = 20000 };
    connect_pair();
    fill(responder.buffer, BYTES, 1);
    struct ibv_sge sge = sge_in(requester.mr, 0, BYTES);
    struct ibv_send_wr read = rdma_request(IBV_WR_RDMA_READ, &sge, target_in(responder.mr, 0));
    struct ibv_send_wr write = rdma_request(IBV_WR_RDMA_WRITE, &sge, target_in(responder.mr, BYTES));
    write.send_flags = IBV_SEND_FENCE | IBV_SEND_SIGNALED;
    read.next = &write;
    post(&requester, read);
    expect_completion(&requester, IBV_WC_RDMA_READ);
    expect_completion(&requester, IBV_WC_RDMA_WRITE);
    CHECK(holds(responder.buffer + BYTES, BYTES, 1));
}

/* A device that copies in batches must not let the READ overtake the WRITE. */
SCENARIO(a_read_sees_the_write_that_was_posted_with_it)
{
    enum { BYTES = 5000 };
    connect_pair();
    struct ibv_sge source = sge_in(requester.mr, 0, BYTES), copy = sge_in(requester.mr, BYTES, BYTES);
    struct ibv_send_wr write = rdma_request(IBV_WR_RDMA_WRITE, &source, requester.peer.buffer);
    struct ibv_send_wr read = rdma_request(IBV_WR_RDMA_READ, &copy, requester.peer.buffer);
    read.send_flags = IBV_SEND_SIGNALED;
    write.next = &read;
    for (int round = 0; round < 20; round++) {
        fill(requester.buffer, BYTES, round);
        post(&requester, write);
        next_success(requester.cq);
        next_success(requester.cq);
        CHECK(holds(requester.buffer + BYTES, BYTES, round));
    }
}

SCENARIO(the_last_byte_of_a_write_is_seen_last)
{
    connect_pair();
    for (int round = 1; round <= 200; round++) {
        size_t bytes = 1 + (size_t) round * round * 131 % (64 * KIB);
        volatile uint8_t *target = responder.buffer;
        struct ibv_sge sge = sge_in(requester.mr, 0, bytes);
        memset(requester.buffer, round, bytes);
        post(&requester, rdma_request(IBV_WR_RDMA_WRITE, &sge, requester.peer.buffer));
        int64_t deadline = now_millis() + PATIENCE_MILLIS;
        for (unsigned spins = 1; target[bytes - 1] != round; spins++)
            CHECK(spins % 4096 || (sched_yield() == 0 && now_millis() < deadline));
        atomic_thread_fence(memory_order_acquire);
        for (size_t i = bytes; i-- > 0;)
            CHECK(target[i] == round);
        next_success(requester.cq);
    }
}

/* ---- The ibv_wr calls, and the extended completion queue ---- */

SCENARIO(the_wr_calls_post_every_opcode_in_one_batch)
{
    connect_pair(.sges = 2, .inline_bytes = 32,
                 .send_ops = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM | IBV_QP_EX_WITH_RDMA_WRITE
                     | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM | IBV_QP_EX_WITH_RDMA_READ
                     | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD | IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP);
    struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(requester.qp);
    uint32_t lkey = requester.mr->lkey, rkey = responder.mr->rkey;
    uint64_t *near = (uint64_t *) requester.buffer, *far = (uint64_t *) responder.buffer;
    near[0] = 40;
    for (int i = 0; i < 3; i++)
        post_receive(&responder, i, sge_in(responder.mr, 64 + 16 * i, 16));

    ibv_wr_start(qp);
    qp->wr_flags = IBV_SEND_SIGNALED;
    ibv_wr_rdma_write(qp, rkey, (uintptr_t) &far[0]);
    ibv_wr_set_sge(qp, lkey, (uintptr_t) &near[0], 8);
    ibv_wr_atomic_fetch_add(qp, rkey, (uintptr_t) &far[0], 2);
    ibv_wr_set_sge(qp, lkey, (uintptr_t) &near[1], 8);
    ibv_wr_atomic_cmp_swp(qp, rkey, (uintptr_t) &far[0], 42, 7);
    ibv_wr_set_sge(qp, lkey, (uintptr_t) &near[2], 8);
    ibv_wr_rdma_read(qp, rkey, (uintptr_t) &far[0]);
    ibv_wr_set_sge(qp, lkey, (uintptr_t) &near[3], 8);
    ibv_wr_send(qp);
    ibv_wr_set_sge_list(qp, 2, (struct ibv_sge[]) {sge_in(requester.mr, 0, 8), sge_in(requester.mr, 0, 8)});
    qp->wr_flags |= IBV_SEND_INLINE;
    ibv_wr_send_imm(qp, IMMEDIATE);
    ibv_wr_set_inline_data(qp, "inline", 7);
    qp->wr_flags = IBV_SEND_SIGNALED;
    ibv_wr_rdma_write_imm(qp, rkey, (uintptr_t) &far[1], IMMEDIATE);
    ibv_wr_set_sge(qp, lkey, (uintptr_t) &near[0], 8);
    CHECK_EQUAL(ibv_wr_complete(qp), 0);

    const enum ibv_wc_opcode opcodes[] = {IBV_WC_RDMA_WRITE, IBV_WC_FETCH_ADD, IBV_WC_COMP_SWAP, IBV_WC_RDMA_READ,
                                          IBV_WC_SEND,       IBV_WC_SEND,      IBV_WC_RDMA_WRITE};
    for (int i = 0; i < LENGTH(opcodes); i++)
        expect_completion(&requester, opcodes[i]);
    CHECK(near[1] == 40 && near[2] == 42 && near[3] == 7);
    CHECK(expect_completion(&responder, IBV_WC_RECV).byte_len == 16 && far[8] == 40 && far[9] == 40);
    CHECK(expect_completion(&responder, IBV_WC_RECV).imm_data == IMMEDIATE && strcmp((char *) &far[10], "inline") == 0);
    CHECK(expect_completion(&responder, IBV_WC_RECV_RDMA_WITH_IMM).imm_data == IMMEDIATE && far[1] == 40);
}

SCENARIO(the_wr_calls_send_a_datagram_to_an_extended_cq)
{
    struct endpoint end = open_endpoint(.type = IBV_QPT_UD, .send_ops = IBV_QP_EX_WITH_SEND);
    struct ibv_cq_ex *cq =
        ibv_create_cq_ex(end.context, &(struct ibv_cq_init_attr_ex) {.cqe = 4, .wc_flags = IBV_WC_STANDARD_FLAGS});
    CHECK(cq);
    end.cq = ibv_cq_ex_to_cq(cq);
    create_qp(&end);
    connect_to(&end, contact_of(&end));
    post_receive(&end, 7, sge_in(end.mr, 1000, 200));

    struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(end.qp);
    fill(end.buffer, 100, 1);
    ibv_wr_start(qp);
    qp->wr_flags = 0;
    ibv_wr_send(qp);
    ibv_wr_set_ud_addr(qp, end.ah, end.qp->qp_num, QKEY);
    ibv_wr_set_sge(qp, end.mr->lkey, (uintptr_t) end.buffer, 100);
    CHECK_EQUAL(ibv_wr_complete(qp), 0);

    AWAIT(ibv_start_poll(cq, &(struct ibv_poll_cq_attr) {0}) == 0);
    CHECK(cq->status == IBV_WC_SUCCESS && cq->wr_id == 7 && ibv_wc_read_opcode(cq) == IBV_WC_RECV);
    CHECK(ibv_wc_read_byte_len(cq) == GRH_BYTES + 100 && ibv_wc_read_src_qp(cq) == end.qp->qp_num);
    ibv_end_poll(cq);
    CHECK(holds(end.buffer + 1000 + GRH_BYTES, 100, 1));
}

/* ---- Atomics and FLUSH ---- */

SCENARIO(compare_and_swap_swaps_only_on_a_match)
{
    connect_pair();
    uint64_t *original = (uint64_t *) requester.buffer, *word = (uint64_t *) responder.buffer;
    struct ibv_sge sge = sge_in(requester.mr, 0, 8);
    struct ibv_send_wr request = fetch_and_add(&sge, requester.peer.buffer, 5);
    request.opcode = IBV_WR_ATOMIC_CMP_AND_SWP;
    request.wr.atomic.swap = 0x0102030405060708;
    *word = 4;
    CHECK(perform(&requester, request) == IBV_WC_SUCCESS && *original == 4 && *word == 4);
    *word = 5;
    CHECK(perform(&requester, request) == IBV_WC_SUCCESS && *original == 5 && *word == request.wr.atomic.swap);
}

enum { ADDERS = 4, ADDITIONS = 500 };

/* For each value of the counter, how many additions fetched it. */
static atomic_int *fetches;

static void add_repeatedly(int line)
{
    requester = open_endpoint(.depth = ADDITIONS);
    connect_over(line, &requester);
    hear_ready(line);
    for (int i = 0; i < ADDITIONS; i++) {
        struct ibv_sge sge = sge_in(requester.mr, i * 8, 8);
        post(&requester, fetch_and_add(&sge, requester.peer.buffer, 1));
    }
    for (int i = 0; i < ADDITIONS; i++) {
        next_success(requester.cq);
        uint64_t fetched = ((uint64_t *) requester.buffer)[i];
        CHECK(fetched < ADDERS * ADDITIONS && fetches[fetched]++ == 0);
    }
}

SCENARIO(additions_from_several_processes_are_atomic)
{
    struct child adders[ADDERS];
    fetches = map_shared(sizeof *fetches * ADDERS * ADDITIONS);
    for (int i = 0; i < ADDERS; i++)
        adders[i] = spawn(add_repeatedly);
    responder = open_endpoint();
    for (int i = 0; i < ADDERS; i++) {
        create_qp(&responder);
        connect_over(adders[i].line, &responder);
    }
    for (int i = 0; i < ADDERS; i++)
        tell_ready(adders[i].line);
    for (int i = 0; i < ADDERS; i++)
        join(adders[i]);
    CHECK_EQUAL(*(uint64_t *) responder.buffer, ADDERS * ADDITIONS);
}

SCENARIO(an_atomic_write_stores_eight_aligned_bytes)
{
    struct ring ring = connect_for_flush();
    struct ibv_wc completion = atomic_write(ring, target_in(responder.mr, 8), 0x0102030405060708);
    CHECK_EQUAL(completion.status, IBV_WC_SUCCESS);
    CHECK_EQUAL(completion.opcode, WC_ATOMIC_WRITE);
    CHECK_EQUAL(((uint64_t *) responder.buffer)[1], 0x0102030405060708);
    CHECK_EQUAL(atomic_write(ring, target_in(responder.mr, 20), 1).status, IBV_WC_REM_INV_REQ_ERR);
}

SCENARIO(a_global_flush_needs_its_access_flag)
{
    struct ring ring = connect_for_flush();
    struct target allowed =
        target_in(register_memory(responder.pd, responder.buffer, PAGE, FULL_ACCESS | ACCESS_FLUSH_GLOBAL), 0);
    struct ibv_wc completion = flush(ring, allowed, 100, FLUSH_GLOBAL, FLUSH_RANGE);
    CHECK_EQUAL(completion.status, IBV_WC_SUCCESS);
    CHECK_EQUAL(completion.opcode, WC_FLUSH);
    CHECK_EQUAL(flush(ring, allowed, 100, FLUSH_GLOBAL, FLUSH_REGION).status, IBV_WC_SUCCESS);
    CHECK_EQUAL(flush(ring, requester.peer.buffer, 100, FLUSH_GLOBAL, FLUSH_RANGE).status, IBV_WC_REM_ACCESS_ERR);
}

/* ---- Memory windows ---- */

enum { WINDOW_OFFSET = 1024, WINDOW_BYTES = 256, WINDOW_ACCESS = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ };

static struct ibv_mw *window;
static struct ibv_mw_bind_info window_range;

static void prepare_window(enum ibv_mw_type type)
{
    connect_pair();
    struct ibv_mr *mr =
        register_memory(responder.pd, responder.buffer, PAGE, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND);
    window_range =
        (struct ibv_mw_bind_info) {mr, (uintptr_t) responder.buffer + WINDOW_OFFSET, WINDOW_BYTES, WINDOW_ACCESS};
    CHECK(window = ibv_alloc_mw(responder.pd, type));
}

static struct target bind_type_1(void)
{
    CHECK(ibv_bind_mw(responder.qp, window,
                      &(struct ibv_mw_bind) {.send_flags = IBV_SEND_SIGNALED, .bind_info = window_range})
          == 0);
    expect_completion(&responder, IBV_WC_BIND_MW);
    return (struct target) {window_range.addr, window->rkey};
}

/* Only the low byte of the key counts. The rest of the window's key stays as it is. */
static struct target bind_type_2(uint32_t key)
{
    post(&responder, (struct ibv_send_wr) {.opcode = IBV_WR_BIND_MW, .bind_mw = {window, key, window_range}});
    expect_completion(&responder, IBV_WC_BIND_MW);
    return (struct target) {window_range.addr, (window->rkey & ~0xffU) | (key & 0xff)};
}

static void check_window_is_open(struct target target)
{
    write_and_read_back(&requester, target, WINDOW_BYTES, target.rkey);
    CHECK(holds(responder.buffer + WINDOW_OFFSET, WINDOW_BYTES, target.rkey));
}

static void check_is_refused(struct target target, size_t bytes)
{
    CHECK_EQUAL(write_pattern(&requester, target, bytes, 1), IBV_WC_REM_ACCESS_ERR);
    reconnect_pair();
}

SCENARIO(a_type_1_window_opens_its_range_under_its_newest_key)
{
    prepare_window(IBV_MW_TYPE_1);
    struct target first = bind_type_1();
    check_window_is_open(first);
    if (!is_kernel_device(responder.context)) /* Linux 6.12 checks only the range of the region */
        check_is_refused(first, WINDOW_BYTES + 1);

    struct target second = bind_type_1();
    check_is_refused(first, 8);
    check_window_is_open(second);
    CHECK(ibv_dealloc_mw(window) == 0);
    check_is_refused(second, 8);
}

SCENARIO(a_region_with_a_bound_window_cannot_be_deregistered)
{
    prepare_window(IBV_MW_TYPE_1);
    struct target target = bind_type_1();
    CHECK_EQUAL(ibv_dereg_mr(window_range.mr), EINVAL);
    check_window_is_open(target);
    CHECK(ibv_dealloc_mw(window) == 0 && ibv_dereg_mr(window_range.mr) == 0);
}

SCENARIO(a_type_2_window_takes_the_low_byte_of_its_key_and_is_invalidated_locally)
{
    prepare_window(IBV_MW_TYPE_2);
    struct target target = bind_type_2(0xabcdef00 | (uint8_t) (window->rkey + 1));
    check_window_is_open(target);
    post(&responder, (struct ibv_send_wr) {.opcode = IBV_WR_LOCAL_INV, .invalidate_rkey = target.rkey});
    expect_completion(&responder, IBV_WC_LOCAL_INV);
    check_is_refused(target, 8);
}

SCENARIO(a_send_invalidates_a_type_2_window_which_can_be_bound_again)
{
    prepare_window(IBV_MW_TYPE_2);
    struct target target = bind_type_2((uint8_t) (window->rkey + 1));
    post_receive(&responder, 0, sge_in(responder.mr, 0, 8));
    post(&requester, (struct ibv_send_wr) {.opcode = IBV_WR_SEND_WITH_INV, .invalidate_rkey = target.rkey});
    expect_completion(&requester, IBV_WC_SEND);
    struct ibv_wc received = expect_completion(&responder, IBV_WC_RECV);
    CHECK_EQUAL(received.invalidated_rkey, target.rkey);
    /* Linux sets its own bit for this, which libibverbs has another name for, and the provider does not translate. */
    CHECK(received.wc_flags & (is_kernel_device(responder.context) ? IBV_WC_IP_CSUM_OK : IBV_WC_WITH_INV));

    window->rkey = target.rkey; /* the next bind names the window by its current key */
    check_window_is_open(bind_type_2(ibv_inc_rkey(target.rkey)));
    CHECK_EQUAL(write_pattern(&requester, target, 8, 1), IBV_WC_REM_ACCESS_ERR);
}

/* Linux refuses, and the daemon unbinds the window. */
SCENARIO(destroying_a_queue_pair_leaves_no_type_2_window_bound_through_it)
{
    prepare_window(IBV_MW_TYPE_2);
    bind_type_2(ibv_inc_rkey(window->rkey));
    CHECK_EQUAL(ibv_destroy_qp(responder.qp), linux_or_daemon(EBUSY, 0));
    CHECK_EQUAL(ibv_dereg_mr(window_range.mr), linux_or_daemon(EINVAL, 0));
}

SCENARIO(a_type_2_window_may_be_zero_based)
{
    prepare_window(IBV_MW_TYPE_2);
    window_range.mw_access_flags |= IBV_ACCESS_ZERO_BASED;
    check_window_is_open((struct target) {0, bind_type_2(ibv_inc_rkey(window->rkey)).rkey});
}

SCENARIO(a_bind_outside_its_region_gives_a_bind_error)
{
    prepare_window(IBV_MW_TYPE_2);
    window_range.length = PAGE;
    struct ibv_send_wr bind = {.opcode = IBV_WR_BIND_MW, .bind_mw = {window, ibv_inc_rkey(window->rkey), window_range}};
    CHECK_EQUAL(perform(&responder, bind), local_error(&responder, IBV_WC_MW_BIND_ERR));
}

/* ---- Bursts with no acknowledgements ---- */

static struct shape burst_shape;
static size_t message_bytes;

static size_t header_bytes(void)
{
    return burst_shape.type == IBV_QPT_UD ? GRH_BYTES : 0;
}

static void receive_burst(int line)
{
    size_t slot = header_bytes() + message_bytes;
    responder = open_shaped(burst_shape);
    for (uint32_t i = 0; i < burst_shape.depth; i++)
        post_receive(&responder, i, sge_in(responder.mr, i * slot, slot));
    connect_over(line, &responder);
    for (uint32_t i = 0; i < burst_shape.depth; i++) {
        CHECK_EQUAL(next_success(responder.cq).wr_id, i);
        CHECK(holds(responder.buffer + i * slot + header_bytes(), message_bytes, i));
    }
}

static void check_burst(enum ibv_qp_type type, uint32_t messages, size_t bytes)
{
    burst_shape = (struct shape) {.type = type, .depth = messages, .bytes = messages * (GRH_BYTES + bytes)};
    message_bytes = bytes;
    struct child child = spawn(receive_burst);
    requester = open_shaped(burst_shape);
    for (uint32_t i = 0; i < messages; i++)
        fill(requester.buffer + i * bytes, bytes, i);
    connect_over(child.line, &requester);
    for (uint32_t i = 0; i < messages; i++)
        post_send(&requester, i, sge_in(requester.mr, i * bytes, bytes));
    for (uint32_t i = 0; i < messages; i++)
        next_success(requester.cq);
    join(child);
}

SCENARIO(a_burst_of_datagrams_loses_nothing)
{
    check_burst(IBV_QPT_UD, 8000, KIB);
}

SCENARIO(a_burst_of_short_uc_messages_loses_nothing)
{
    check_burst(IBV_QPT_UC, 8000, 100);
}

SCENARIO(a_burst_of_long_uc_messages_loses_nothing)
{
    check_burst(IBV_QPT_UC, 8, MIB);
}

/* Which memory can be registered, and what happens when a program changes its mappings under a region. */
#include "endpoint.h"
#include "scenario.h"

#define BYTES (4 * PAGE)

static uint8_t *memory;
static struct target target;

static void register_fresh_memory(void)
{
    memory = map_private(BYTES);
    target = target_in(register_memory(responder.pd, memory, BYTES, FULL_ACCESS), 0);
}

static void write_all(uint32_t pattern)
{
    CHECK_EQUAL(write_pattern(&requester, target, BYTES, pattern), IBV_WC_SUCCESS);
}

static int new_file(size_t bytes)
{
    int file = memfd_create("file", 0);
    CHECK(file >= 0 && ftruncate(file, (off_t) bytes) == 0);
    return file;
}

static uint8_t *map_file(int file, size_t bytes, int flags)
{
    uint8_t *mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, file, 0);
    CHECK(mapping != MAP_FAILED);
    return mapping;
}

/* ---- Registering ---- */

SCENARIO(a_range_that_is_not_all_mapped_gives_efault)
{
    struct ibv_pd *pd = open_endpoint().pd;
    CHECK_FAILS(ibv_reg_mr(pd, unmapped_range(), PAGE, 0), NULL, EFAULT);
    CHECK_FAILS(ibv_reg_mr(pd, NULL, PAGE, 0), NULL, EFAULT);
    for (size_t hole = 0; hole < BYTES; hole += PAGE) {
        memory = unmapped_range();
        map_over(memory, BYTES);
        CHECK(munmap(memory + hole, PAGE) == 0);
        CHECK_FAILS(ibv_reg_mr(pd, memory + PAGE - 1, BYTES - 2 * PAGE + 2, FULL_ACCESS), NULL, EFAULT);
        CHECK(munmap(memory, BYTES) == 0);
    }
}

SCENARIO(read_only_memory_can_be_registered_only_for_reading)
{
    connect_pair();
    memory = map_private(BYTES);
    fill(memory, BYTES, 1);
    CHECK(mprotect(memory + PAGE, PAGE, PROT_READ) == 0);
    CHECK_FAILS(ibv_reg_mr(responder.pd, memory, BYTES, IBV_ACCESS_LOCAL_WRITE), NULL, EFAULT);
    CHECK_FAILS(ibv_reg_mr(responder.pd, memory, BYTES, IBV_ACCESS_MW_BIND), NULL, EFAULT);
    target = target_in(register_memory(responder.pd, memory, BYTES, IBV_ACCESS_REMOTE_READ), 0);
    CHECK(read_from(&requester, target, BYTES) == IBV_WC_SUCCESS && holds(requester.buffer, BYTES, 1));

    CHECK(mprotect(memory + PAGE, PAGE, PROT_NONE) == 0);
    CHECK_FAILS(ibv_reg_mr(responder.pd, memory, BYTES, 0), NULL, EFAULT);
}

SCENARIO(a_mapping_past_the_end_of_its_file_gives_efault)
{
    struct ibv_pd *pd = open_endpoint().pd;
    CHECK_FAILS(ibv_reg_mr(pd, map_file(new_file(0), BYTES, MAP_SHARED), BYTES, FULL_ACCESS), NULL, EFAULT);
    memory = map_file(new_file(PAGE + 1), BYTES, MAP_SHARED);
    CHECK_FAILS(ibv_reg_mr(pd, memory, 2 * PAGE + 1, FULL_ACCESS), NULL, EFAULT);
    CHECK_FAILS(ibv_reg_mr(pd, memory, 2 * PAGE + 1, 0), NULL, EFAULT);
    register_memory(pd, memory, 2 * PAGE, FULL_ACCESS);
}

SCENARIO(senseless_lengths_and_flags_are_refused)
{
    struct endpoint end = open_endpoint();
    CHECK_FAILS(ibv_reg_mr(end.pd, NULL, 0, 0), NULL, EINVAL);
    CHECK_FAILS(ibv_reg_mr(end.pd, end.buffer, SIZE_MAX, 0), NULL, EINVAL);
    CHECK_FAILS(ibv_reg_mr(end.pd, end.buffer, PAGE, IBV_ACCESS_REMOTE_WRITE), NULL, EINVAL);
    CHECK_FAILS(ibv_reg_mr(end.pd, end.buffer, PAGE, IBV_ACCESS_REMOTE_ATOMIC), NULL, EINVAL);
    CHECK_FAILS(ibv_reg_mr(end.pd, end.buffer, PAGE, 1 << 15), NULL, EINVAL);
    register_memory(end.pd, end.buffer, PAGE, FULL_ACCESS | IBV_ACCESS_RELAXED_ORDERING);
}

static void check_serves(void *start, size_t bytes)
{
    fill(start, bytes, 1);
    struct ibv_mr *mr = register_memory(responder.pd, start, bytes, FULL_ACCESS);
    CHECK(holds(start, bytes, 1));
    write_and_read_back(&requester, target_in(mr, 0), bytes, 2);
    CHECK(holds(start, bytes, 2) && ibv_dereg_mr(mr) == 0);
}

SCENARIO(every_kind_of_memory_serves)
{
    static uint8_t in_data[5000];
    uint8_t on_stack[5000], *on_heap = malloc(5000), in_file;
    connect_pair();
    check_serves(in_data + 1, sizeof in_data - 1);
    check_serves(on_stack, sizeof on_stack);
    check_serves(on_heap, 5000);
    free(on_heap);
    check_serves(map_shared(BYTES), BYTES);

    int file = new_file(BYTES);
    check_serves(map_file(file, BYTES, MAP_PRIVATE), BYTES);
    CHECK(pread(file, &in_file, 1, 0) == 1 && in_file == 0);
    check_serves(map_file(file, BYTES, MAP_SHARED), BYTES);
    CHECK(pread(file, &in_file, 1, 0) == 1 && in_file == pattern_byte(2, 0));
}

SCENARIO(a_region_may_span_several_mappings)
{
    connect_pair();
    memory = map_private(BYTES);
    map_with(memory + PAGE, PAGE, MAP_SHARED | MAP_FIXED);
    check_serves(memory + 1, BYTES - 2);
}

SCENARIO(a_region_of_128_mib_serves_among_many_mappings)
{
    enum { LARGE = 128 * MIB, OTHER_MAPPINGS = 10000 };
    connect_pair(.bytes = MIB);
    uint8_t *others = map_private(OTHER_MAPPINGS * PAGE);
    for (int i = 0; i < OTHER_MAPPINGS; i += 2)
        CHECK(mprotect(others + i * PAGE, PAGE, PROT_NONE) == 0);
    memory = map_private(LARGE);
    for (int i = 0; i < 5; i++) {
        struct ibv_mr *mr = register_memory(responder.pd, memory, LARGE, FULL_ACCESS);
        size_t offset = (size_t) (LARGE - MIB) / 4 * i;
        write_and_read_back(&requester, target_in(mr, offset), MIB, i);
        CHECK(holds(memory + offset, MIB, i) && ibv_dereg_mr(mr) == 0);
    }
}

SCENARIO(a_region_has_the_address_that_its_iova_gives_it)
{
    const uint64_t bases[] = {0, 0x7000000, 0xffff800000000000};
    connect_pair();
    memory = map_private(BYTES);
    for (int i = 0; i < LENGTH(bases); i++) {
        struct ibv_mr *mr = ibv_reg_mr_iova(responder.pd, memory, BYTES, bases[i], FULL_ACCESS);
        CHECK(mr);
        write_and_read_back(&requester, (struct target) {bases[i] + 100, mr->rkey}, 2 * PAGE, i);
        CHECK(holds(memory + 100, 2 * PAGE, i));

        /* Local keys use the same addresses. */
        struct ibv_sge sge = {bases[i] + 100, 50, mr->lkey};
        memset(requester.buffer, 0, 50);
        CHECK_EQUAL(perform(&responder, rdma_request(IBV_WR_RDMA_WRITE, &sge, responder.peer.buffer)), IBV_WC_SUCCESS);
        CHECK(holds(requester.buffer, 50, i));
        CHECK_EQUAL(read_from(&requester, target_in(mr, 0), 8), IBV_WC_REM_ACCESS_ERR);
        reconnect_pair();
    }
}

SCENARIO(only_linux_needs_an_iova_to_have_its_memorys_offset_in_the_page)
{
    struct endpoint end = open_endpoint();
    CHECK_EQUAL(ibv_reg_mr_iova(end.pd, end.buffer + 1, 100, 0, FULL_ACCESS) ? 0 : errno, linux_or_daemon(EINVAL, 0));
    CHECK(ibv_reg_mr_iova(end.pd, end.buffer + 1, 100, 1, FULL_ACCESS));
}

SCENARIO(a_deregistered_region_is_not_written)
{
    connect_pair();
    CHECK(ibv_dereg_mr(responder.mr) == 0);
    CHECK_EQUAL(write_pattern(&requester, requester.peer.buffer, PAGE, 1), IBV_WC_REM_ACCESS_ERR);
    CHECK(is_zero(responder.buffer, PAGE));
}

/* ---- Changing the mappings. Linux has pinned the old pages, so late data lands there, unseen. ---- */

SCENARIO(a_write_to_an_unmapped_region_succeeds)
{
    connect_pair();
    register_fresh_memory();
    CHECK(munmap(memory, BYTES) == 0);
    write_all(1);
    exchange(&requester, &responder, 2);
}

SCENARIO(mprotect_does_not_stop_the_device)
{
    connect_pair();
    register_fresh_memory();
    CHECK(mprotect(memory, BYTES, PROT_READ) == 0);
    write_and_read_back(&requester, target, BYTES, 1);
    CHECK(holds(memory, BYTES, 1) && mprotect(memory, BYTES, PROT_NONE) == 0);
    write_and_read_back(&requester, target, BYTES, 2);
    CHECK(mprotect(memory, BYTES, PROT_READ) == 0 && holds(memory, BYTES, 2));
}

SCENARIO(a_receive_into_an_unmapped_region_succeeds)
{
    connect_pair(.type = IBV_QPT_UD);
    struct ibv_mr *mr = register_memory(responder.pd, map_private(PAGE), PAGE, FULL_ACCESS);
    post_receive(&responder, 0, sge_in(mr, 0, PAGE));
    CHECK(munmap(mr->addr, PAGE) == 0);
    post_send(&requester, 0, sge_in(requester.mr, 0, 100));
    CHECK_EQUAL(next_success(responder.cq).byte_len, GRH_BYTES + 100);
    CHECK(ibv_dereg_mr(mr) == 0);
}

/* Linux still has the pinned pages. The daemon has no old content to give, and says so. */
static long status_of_reading_what_was_unmapped(void)
{
    return linux_or_daemon(IBV_WC_SUCCESS, IBV_WC_REM_ACCESS_ERR);
}

static void check_new_mapping_is_not_written(void)
{
    struct ibv_sge original = sge_in(requester.mr, 0, 8);
    write_all(1);
    CHECK_EQUAL(perform(&requester, fetch_and_add(&original, target, 1)), status_of_reading_what_was_unmapped());
    CHECK(is_zero(memory, BYTES));
}

SCENARIO(a_later_mapping_at_a_regions_address_is_not_written)
{
    connect_pair();
    register_fresh_memory();
    CHECK(munmap(memory, BYTES) == 0);
    map_with(memory, BYTES, MAP_PRIVATE | MAP_FIXED_NOREPLACE);
    check_new_mapping_is_not_written();
}

SCENARIO(a_mapping_over_a_region_is_not_written)
{
    connect_pair();
    register_fresh_memory();
    write_all(2);
    map_over(memory, BYTES);
    check_new_mapping_is_not_written();
}

SCENARIO(a_mapping_over_a_region_is_not_read)
{
    connect_pair();
    register_fresh_memory();
    map_over(memory, BYTES);
    fill(memory, BYTES, 1);
    CHECK_EQUAL(read_from(&requester, target, BYTES), status_of_reading_what_was_unmapped());
    CHECK(is_zero(requester.buffer, BYTES));
}

SCENARIO(a_mapping_over_part_of_a_region_leaves_the_rest_in_use)
{
    connect_pair();
    register_fresh_memory();
    map_over(memory + PAGE, PAGE);
    CHECK_EQUAL(write_pattern(&requester, (struct target) {target.address + 100, target.rkey}, 3 * PAGE, 1),
                IBV_WC_SUCCESS);
    CHECK(holds(memory + 100, PAGE - 100, 1) && is_zero(memory + PAGE, PAGE));
    CHECK(memcmp(memory + 2 * PAGE, requester.buffer + 2 * PAGE - 100, PAGE + 100) == 0);
}

SCENARIO(a_new_region_at_an_old_regions_address_is_written)
{
    connect_pair();
    register_fresh_memory();
    map_over(memory, BYTES);
    check_serves(memory, BYTES);
    write_all(3);
    CHECK(holds(memory, BYTES, 2));
}

SCENARIO(the_address_that_mremap_left_is_not_written)
{
    connect_pair();
    register_fresh_memory();
    CHECK(mremap(memory, BYTES, BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, map_private(BYTES)) != MAP_FAILED);
    map_with(memory, BYTES, MAP_PRIVATE | MAP_FIXED_NOREPLACE);
    check_new_mapping_is_not_written();
}

SCENARIO(a_mapping_that_mremap_moves_over_a_region_is_not_written)
{
    connect_pair();
    register_fresh_memory();
    CHECK(mremap(map_private(BYTES), BYTES, BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, memory) == memory);
    check_new_mapping_is_not_written();
}

SCENARIO(a_region_that_mremap_shrinks_and_grows_keeps_only_what_stayed)
{
    connect_pair();
    register_fresh_memory();
    CHECK(mremap(memory, BYTES, PAGE, 0) == memory && mremap(memory, PAGE, BYTES, 0) == memory);
    write_all(1);
    CHECK(holds(memory, PAGE, 1) && is_zero(memory + PAGE, BYTES - PAGE));
}

SCENARIO(a_write_to_a_file_that_was_cut_short_succeeds)
{
    connect_pair();
    int file = new_file(BYTES);
    memory = map_file(file, BYTES, MAP_SHARED);
    target = target_in(register_memory(responder.pd, memory, BYTES, FULL_ACCESS), 0);
    CHECK(ftruncate(file, (off_t) PAGE) == 0);
    write_all(1);
    CHECK(holds(memory, PAGE, 1) && lseek(file, 0, SEEK_END) == (off_t) PAGE);
}

SCENARIO(a_write_to_a_region_that_was_protected_succeeds)
{
    connect_pair();
    register_fresh_memory();
    CHECK(mprotect(memory, BYTES, PROT_READ) == 0);
    write_all(1);
    CHECK(mprotect(memory, BYTES, PROT_READ | PROT_WRITE) == 0);
    write_and_read_back(&requester, target, BYTES, 2);
    CHECK(holds(memory, BYTES, 2));
}

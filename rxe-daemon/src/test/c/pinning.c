/* What holds on Linux because a region is its pages, and not its addresses. A device that pins nothing may differ. */
#include "endpoint.h"
#include "scenario.h"

#include <sys/syscall.h>

#define BYTES (4 * PAGE)

static uint8_t *memory;
static struct target target;

static void offer(void *start)
{
    memory = start;
    target = target_in(register_memory(responder.pd, memory, BYTES, FULL_ACCESS), 0);
}

SCENARIO(a_region_follows_its_pages_through_mremap)
{
    connect_pair();
    offer(map_private(BYTES));
    uint8_t *moved = mremap(memory, BYTES, BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, map_private(BYTES));
    CHECK(moved != MAP_FAILED);
    write_and_read_back(&requester, target, BYTES, 1);
    CHECK(holds(moved, BYTES, 1));
}

SCENARIO(an_unmapped_region_keeps_its_content)
{
    connect_pair();
    offer(map_private(BYTES));
    fill(memory, BYTES, 1);
    CHECK(munmap(memory, BYTES) == 0);
    CHECK(read_from(&requester, target, BYTES) == IBV_WC_SUCCESS && holds(requester.buffer, BYTES, 1));
    write_and_read_back(&requester, target, BYTES, 2);
}

SCENARIO(madvise_dontneed_parts_a_region_from_its_addresses)
{
    connect_pair();
    offer(map_private(BYTES));
    CHECK(madvise(memory, BYTES, MADV_DONTNEED) == 0);
    CHECK(write_pattern(&requester, target, BYTES, 1) == IBV_WC_SUCCESS && is_zero(memory, BYTES));
}

/* This is how malloc and free map and unmap large blocks. */
SCENARIO(a_mapping_made_by_a_raw_system_call_is_not_written)
{
    connect_pair();
    offer(map_private(BYTES));
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    CHECK(syscall(SYS_mmap, memory, BYTES, PROT_READ | PROT_WRITE, flags, -1, 0) == (long) memory);
    CHECK(write_pattern(&requester, target, BYTES, 1) == IBV_WC_SUCCESS && is_zero(memory, BYTES));
}

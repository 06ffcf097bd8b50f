/*
 * Registered memory is not pinned. So a range is checked when it is registered, and the daemon is told before it is
 * unmapped or replaced, and then drops what would land there.
 */
#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim.h"

/* From Linux 5.14. */
enum { POPULATE_READ = 22, POPULATE_WRITE = 23 };

/* A larger range is only sampled, so that registering it does not make it resident. */
enum { WHOLLY_CHECKED_BYTES = 64 << 20, SAMPLES = 16 };

/* A bit is set if memory was ever registered in one of the granules that hash to it. */
enum { GRANULE_BITS = 16, FILTER_BITS = 1 << 18 };

static _Atomic uint64_t filter[FILTER_BITS / 64];
static atomic_bool has_registered;

/* Returns whether a range had a bit set, and sets them all if asked. */
static bool visit_filter(uint64_t start, uint64_t bytes, bool set)
{
    uint64_t first = start >> GRANULE_BITS;
    uint64_t last = (start + bytes - 1) >> GRANULE_BITS;
    bool found = false;
    for (uint64_t granule = first; granule <= last && granule - first < FILTER_BITS; granule++) {
        _Atomic uint64_t *word = &filter[granule % FILTER_BITS / 64];
        uint64_t bit = 1UL << (granule % 64);
        if (*word & bit)
            found = true;
        else if (set)
            *word |= bit;
    }
    return found;
}

static bool is_mapped(uint64_t start, uint64_t end, uint64_t page)
{
    static char unused_residency[1 << 16];
    uint64_t step = sizeof unused_residency * page;
    for (uint64_t at = start; at < end; at += step)
        if (syscall(SYS_mincore, at, end - at < step ? end - at : step, unused_residency) != 0 && errno == ENOMEM)
            return false;
    return true;
}

static bool is_usable(uint64_t start, uint64_t end, uint64_t page, int advice)
{
    if (syscall(SYS_madvise, start, 0, advice) != 0)
        return is_mapped(start, end, page); /* an older kernel */
    if (end - start <= WHOLLY_CHECKED_BYTES)
        return syscall(SYS_madvise, start, end - start, advice) == 0;
    for (uint64_t sample = 0; sample <= SAMPLES; sample++) {
        uint64_t at = sample == SAMPLES ? end - 1 : start + (end - start) / SAMPLES * sample;
        if (syscall(SYS_madvise, at & -page, 1, advice) != 0)
            return false;
    }
    return is_mapped(start, end, page);
}

bool prepare_to_register(uint64_t start, uint64_t bytes, bool writable)
{
    int saved_errno = errno;
    uint64_t page = getpagesize();
    bool usable = is_usable(start & -page, start + bytes, page, writable ? POPULATE_WRITE : POPULATE_READ);
    if (usable) {
        visit_filter(start, bytes, true);
        has_registered = true;
    }
    errno = saved_errno;
    return usable;
}

static size_t whole_pages(size_t bytes)
{
    size_t page = getpagesize();
    return (bytes + page - 1) & -page;
}

static void report_unmapping(const void *start, size_t bytes)
{
    if (!has_registered || (uintptr_t) start % getpagesize() != 0 || whole_pages(bytes) == 0
        || !visit_filter((uintptr_t) start, whole_pages(bytes), false) || !has_called_daemon())
        return;
    struct reply_message reply;
    struct jrxe_request request = {.operation = JRXE_UNMAP, .address = (uintptr_t) start, .length = whole_pages(bytes)};
    call_daemon(request, &reply, NULL, 0);
}

/* An allocator may call these from inside dlsym, so until the look-up is done they make the system call themselves. */

INTERPOSE(int, munmap, (void *start, size_t bytes))
{
    report_unmapping(start, bytes);
    return found_munmap ? found_munmap(start, bytes) : (int) syscall(SYS_munmap, start, bytes);
}

#define MMAP(name) \
    INTERPOSE(void *, name, (void *start, size_t bytes, int protection, int flags, int descriptor, off_t offset)) \
    { \
        if (flags & MAP_FIXED) \
            report_unmapping(start, bytes); \
        return found_##name ? found_##name(start, bytes, protection, flags, descriptor, offset) \
                            : (void *) syscall(SYS_mmap, start, bytes, protection, flags, descriptor, offset); \
    }

MMAP(mmap)
MMAP(mmap64)

INTERPOSE(void *, mremap, (char *start, size_t bytes, size_t new_bytes, int flags, void *target))
{
    if (flags & MREMAP_FIXED)
        report_unmapping(target, new_bytes);
    char *moved = found_mremap ? found_mremap(start, bytes, new_bytes, flags, target)
                               : (void *) syscall(SYS_mremap, start, bytes, new_bytes, flags, target);
    if (moved != MAP_FAILED && moved != start)
        report_unmapping(start, bytes);
    else if (moved == start && whole_pages(new_bytes) < bytes)
        report_unmapping(start + whole_pages(new_bytes), bytes - whole_pages(new_bytes));
    return moved;
}

/* A new attachment never overlaps a live mapping unless it replaces it, so whatever was registered there is gone. */
INTERPOSE(void *, shmat, (int segment, const void *start, int flags))
{
    struct shmid_ds status;
    void *attached = next_shmat()(segment, start, flags);
    if (has_registered && attached != (void *) -1 && shmctl(segment, IPC_STAT, &status) == 0)
        report_unmapping(attached, status.shm_segsz);
    return attached;
}

/* ibv_rereg_mr, which the rxe provider lacks. The structs are those of verbs.h, whose layout never changes. */
#include <errno.h>

#include "shim.h"

enum { CHANGE_TRANSLATION = 1, CHANGE_PD = 2, CHANGE_ACCESS = 4 };
enum { ERR_INPUT = -1, ERR_CMD = -4 };
enum { REREG_MR = 11 };

struct context {
    void *device;
    void *operations[32];
    int command_descriptor;
};

struct pd {
    struct context *context;
    uint32_t handle;
};

struct mr {
    struct context *context;
    struct pd *pd;
    void *start;
    size_t bytes;
    uint32_t handle, local_key, remote_key;
};

struct rereg_command {
    uint32_t command;
    uint16_t in_words, out_words;
    uint64_t response;
    uint32_t mr_handle, flags;
    uint64_t start, bytes, iova;
    uint32_t pd_handle, access;
};

EXPORT int ibv_rereg_mr(struct mr *mr, int flags, struct pd *pd, void *start, size_t bytes, int access);

/* The program may have loaded its libibverbs privately, where RTLD_NEXT would not find it. */
static __typeof__(ibv_rereg_mr) *library_function(void)
{
    void *library = dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return dlsym(library ? library : RTLD_NEXT, "ibv_rereg_mr");
}

static bool is_valid(int flags, const struct pd *pd, const void *start, size_t bytes, int access)
{
    return !(flags & ~(CHANGE_TRANSLATION | CHANGE_PD | CHANGE_ACCESS)) && (!(flags & CHANGE_PD) || pd)
        && (!(flags & CHANGE_TRANSLATION) || (start && bytes)) && ((flags & CHANGE_ACCESS) || !access);
}

int ibv_rereg_mr(struct mr *mr, int flags, struct pd *pd, void *start, size_t bytes, int access)
{
    if (!mr || !mr->context || !is_file(mr->context->command_descriptor, JRXE_UVERBS))
        return library_function()(mr, flags, pd, start, bytes, access);
    if (!is_valid(flags, pd, start, bytes, access) || ((flags & CHANGE_PD) && pd->context != mr->context)) {
        errno = EINVAL;
        return ERR_INPUT;
    }
    uint32_t keys[2] = {0};
    struct rereg_command command = {
        .command = REREG_MR,
        .in_words = sizeof command / 4,
        .out_words = sizeof keys / 4,
        .response = (uintptr_t) keys,
        .mr_handle = mr->handle,
        .flags = flags,
        .start = (uintptr_t) start,
        .bytes = bytes,
        .iova = (uintptr_t) start,
        .pd_handle = flags & CHANGE_PD ? pd->handle : 0,
        .access = access,
    };
    if (write_command(mr->context->command_descriptor, &command, sizeof command) < 0)
        return ERR_CMD;
    mr->local_key = keys[0];
    mr->remote_key = keys[1];
    if (flags & CHANGE_PD)
        mr->pd = pd;
    if (flags & CHANGE_TRANSLATION) {
        mr->start = start;
        mr->bytes = bytes;
    }
    return 0;
}

/* Finds the device and registers memory with the C library alone, which is all that a cross-compiler brings. */
#include <fcntl.h>
#include <rdma/ib_user_verbs.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void require(int holds, const char *what)
{
    if (!holds) {
        perror(what);
        exit(1);
    }
}

static void run_command(int device, uint32_t number, const void *body, size_t bytes, size_t response_bytes)
{
    struct {
        struct ib_uverbs_cmd_hdr header;
        char body[64];
    } command = {.header = {number, (sizeof command.header + bytes) / 4, response_bytes / 4}};
    memcpy(command.body, body, bytes);
    require(write(device, &command, sizeof command.header + bytes) > 0, "write");
}

int main(void)
{
    static char memory[100000];
    struct stat status;
    puts(realpath("/sys/class/infiniband/jrxe0", NULL) ?: "no device");
    int device = open("/dev/infiniband/uverbs0", O_RDWR | O_CLOEXEC);
    require(fstat(device, &status) == 0 && S_ISCHR(status.st_mode), "fstat");

    struct ib_uverbs_get_context_resp context = {0};
    struct ib_uverbs_get_context get_context = {.response = (uintptr_t) &context};
    run_command(device, IB_USER_VERBS_CMD_GET_CONTEXT, &get_context, sizeof get_context, sizeof context);

    struct ib_uverbs_alloc_pd_resp pd = {0};
    struct ib_uverbs_alloc_pd alloc_pd = {.response = (uintptr_t) &pd};
    run_command(device, IB_USER_VERBS_CMD_ALLOC_PD, &alloc_pd, sizeof alloc_pd, sizeof pd);

    struct ib_uverbs_reg_mr_resp mr = {0};
    struct ib_uverbs_reg_mr reg_mr = {.response = (uintptr_t) &mr,
                                      .start = (uintptr_t) memory,
                                      .length = sizeof memory,
                                      .hca_va = (uintptr_t) memory,
                                      .pd_handle = pd.pd_handle};
    run_command(device, IB_USER_VERBS_CMD_REG_MR, &reg_mr, sizeof reg_mr, sizeof mr);
    require(mr.lkey != 0, "the key");
    return 0;
}

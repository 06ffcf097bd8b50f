/*
 * no-mtu-discovery COMMAND...
 *
 * Runs a command, and all that it starts, with IP_MTU_DISCOVER failing with EOPNOTSUPP, as it does under gVisor.
 */
#include "check.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <stddef.h>
#include <sys/syscall.h>

/* Allows the call unless this member has this value. The members are little-endian. */
#define ALLOW_UNLESS(member, value) \
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member)), \
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

int main(int count, char **arguments)
{
    if (count < 2) {
        fputs("Usage: no-mtu-discovery COMMAND...\n", stderr);
        return 2;
    }
    struct sock_filter filter[] = {
        ALLOW_UNLESS(nr, SYS_setsockopt),
        ALLOW_UNLESS(args[1], IPPROTO_IP),
        ALLOW_UNLESS(args[2], IP_MTU_DISCOVER),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EOPNOTSUPP),
    };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog) {LENGTH(filter), filter}) == 0);
    execvp(arguments[1], arguments + 1);
    perror(arguments[1]);
    return 127;
}

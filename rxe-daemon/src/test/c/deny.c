/*
 * deny COMMAND...
 *
 * Runs a command, and all that it starts, with process_vm_readv and process_vm_writev failing with EPERM, as they do in
 * some containers.
 */
#include "check.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <sys/uio.h>

int main(int count, char **arguments)
{
    if (count < 2) {
        fputs("Usage: deny COMMAND...\n", stderr);
        return 2;
    }
    /* This is no sandbox, so it does not look at the architecture of the call. */
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
    };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog) {LENGTH(filter), filter}) == 0);
    CHECK_FAILS(process_vm_readv(getpid(), NULL, 0, NULL, 0, 0), -1, EPERM);
    CHECK_FAILS(process_vm_writev(getpid(), NULL, 0, NULL, 0, 0), -1, EPERM);
    execvp(arguments[1], arguments + 1);
    perror(arguments[1]);
    return 127;
}

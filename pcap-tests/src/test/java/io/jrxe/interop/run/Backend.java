package io.jrxe.interop.run;

/** What serves a program under {@code jrxe run}. */
enum Backend {
    /** The daemon, which reaches the program's memory with {@code process_vm_readv} and {@code process_vm_writev}. */
    DAEMON,
    /** The daemon where a seccomp filter refuses those calls, so that it needs the program's {@code /proc/self/mem}. */
    SECCOMP_DAEMON,
    IN_PROCESS
}

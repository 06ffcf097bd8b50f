package io.jrxe.daemon.linux;

/** The system calls for which glibc 2.17 has no function. A failure is returned as a negative {@code errno}. */
public enum Syscall {
    GETRANDOM(318, 278),
    MEMFD_CREATE(319, 279),
    SCHED_SETATTR(314, 274);

    private final int number;

    Syscall(int onX86, int onAarch64) {
        number = System.getProperty("os.arch").equals("amd64") ? onX86 : onAarch64;
    }

    public int call(long a, long b, long c) {
        return Libc.SYSCALL.call(number, a, b, c);
    }
}

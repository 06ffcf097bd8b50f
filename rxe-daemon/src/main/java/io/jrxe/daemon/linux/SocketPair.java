package io.jrxe.daemon.linux;

import io.jrxe.link.linux.NativeStruct;

/** Two connected Unix sockets: the daemon's end, and one that it passes to a program and then closes. */
public record SocketPair(int own, int passed) {
    private static final NativeStruct ENDS = NativeStruct.allocate(2 * Integer.BYTES);

    public static SocketPair open(int type) {
        Libc.check(Libc.SOCKETPAIR.call(Libc.AF_UNIX, type | Libc.CLOEXEC, 0, ENDS.address()), "open a socket");
        return new SocketPair(ENDS.bytes().getInt(0), ENDS.bytes().getInt(Integer.BYTES));
    }
}

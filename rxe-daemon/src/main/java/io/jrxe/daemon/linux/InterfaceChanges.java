package io.jrxe.daemon.linux;

import io.jrxe.link.linux.NativeStruct;

/** Tells, through route netlink, when an interface or an address of this host has changed. */
public final class InterfaceChanges {
    private static final int AF_NETLINK = 16;
    private static final int SOCK_RAW = 3;
    private static final int NETLINK_ROUTE = 0;
    private static final int LINKS_AND_ADDRESSES = 0x1 | 0x10 | 0x100;
    private static final int SOCKADDR_BYTES = 12;
    private static final int MAX_MESSAGES = 256;

    private InterfaceChanges() {}

    /** Where a sandbox has no route netlink, the action never runs. */
    public static void watch(EventLoop loop, Runnable onChange) {
        NativeStruct scratch = NativeStruct.allocate(SOCKADDR_BYTES);
        scratch.bytes().putShort(0, (short) AF_NETLINK).putInt(8, LINKS_AND_ADDRESSES);
        int socket = Libc.SOCKET.call(AF_NETLINK, SOCK_RAW | Libc.NONBLOCK | Libc.CLOEXEC, NETLINK_ROUTE);
        if (socket < 0 || Libc.BIND.call(socket, scratch.address(), SOCKADDR_BYTES) < 0) {
            Libc.close(socket);
            return;
        }
        loop.watch(socket, EventLoop.READABLE, _ -> {
            // The messages are not parsed, because the action reads the present state.
            int messages = 0;
            while (messages < MAX_MESSAGES && Libc.RECV.call(socket, scratch.address(), 1, 0) != -Errno.EAGAIN) {
                messages++;
            }
            onChange.run();
        });
    }
}

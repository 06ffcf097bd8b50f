package io.jrxe.link.linux;

import io.jrxe.host.SocketOpener.Role;
import io.jrxe.link.LinkOptions;
import io.jrxe.verbs.Gid;
import java.io.IOException;
import java.net.InetAddress;
import java.net.SocketException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A link's sockets. Those of the GID table are few and stay, and are polled directly, because epoll would add to the
 * cost of each packet. The others, of which there may be thousands, share an epoll descriptor. Safe for any thread.
 */
final class SocketSet {
    /** {@code epoll_event} is packed on x86-64 alone. */
    static final int EVENT_DATA = System.getProperty("os.arch").equals("amd64") ? 4 : 8;

    static final int EVENT_BYTES = EVENT_DATA + Long.BYTES;

    private static final int EPOLL_CTL_ADD = 1;
    private static final int EPOLL_CTL_DEL = 2;
    private static final int EPOLL_CTL_MOD = 3;
    private static final int EPOLLIN = 1;
    static final int EPOLLOUT = 4;

    private final LinkOptions options;
    private final boolean allInEpoll;
    private final Libc libc = new Libc();
    private final NativeStruct scratch = UdpSocket.newScratch();
    private final int epoll;
    private @Nullable UdpSocket[] byDescriptor = new UdpSocket[0];
    private volatile UdpSocket[] addresses = new UdpSocket[0];

    private boolean closed;

    /** With {@code allInEpoll}, those of the GID table are in the epoll descriptor too, and may be closed. */
    SocketSet(LinkOptions options, boolean allInEpoll) throws IOException {
        this.allInEpoll = allInEpoll;
        this.options = options;
        this.epoll = libc.check(libc.epollCreate());
    }

    /** The epoll descriptor, which is readable while a rendezvous or multicast socket is. */
    int epoll() {
        return epoll;
    }

    synchronized UdpSocket open(InetAddress address, Role role) throws IOException {
        if (closed) {
            throw new SocketException("The device is closed");
        }
        var socket = new UdpSocket(this, libc, scratch, address, role, options);
        int added =
                role == Role.ADDRESS && !allInEpoll ? 0 : libc.epollControl(epoll, EPOLL_CTL_ADD, socket.fd(), EPOLLIN);
        if (added < 0) {
            socket.closeDescriptor(libc);
            throw new SocketException(libc.describe(added));
        }
        if (socket.fd() >= byDescriptor.length) {
            byDescriptor = Arrays.copyOf(byDescriptor, 2 * socket.fd() + 1);
        }
        byDescriptor[socket.fd()] = socket;
        if (role == Role.ADDRESS) {
            UdpSocket[] grown = Arrays.copyOf(addresses, addresses.length + 1);
            grown[addresses.length] = socket;
            addresses = grown;
        }
        return socket;
    }

    /** Makes the epoll descriptor readable when a socket has room, for as long as that socket is full. */
    synchronized void watchForRoom(UdpSocket socket) {
        libc.epollControl(epoll, EPOLL_CTL_MOD, socket.fd(), socket.isFull() ? EPOLLIN | EPOLLOUT : EPOLLIN);
    }

    /** The socket that epoll has named, unless it was closed since. */
    synchronized @Nullable UdpSocket withDescriptor(int fd) {
        return byDescriptor[fd];
    }

    /** The sockets of the GID table. The caller must not change the array. */
    UdpSocket[] addresses() {
        return addresses;
    }

    @Nullable
    UdpSocket sender(Gid source) {
        for (UdpSocket socket : addresses) {
            if (socket.gid().equals(source)) {
                return socket;
            }
        }
        return null;
    }

    boolean offersGso() {
        return addresses.length > 0 && addresses[0].offersGso();
    }

    synchronized void join(UdpSocket socket, int interfaceIndex) throws IOException {
        if (!isOpen(socket)) {
            throw new SocketException("The device is closed");
        }
        socket.join(libc, scratch, interfaceIndex);
    }

    synchronized void close(UdpSocket socket) {
        if (isOpen(socket)) {
            byDescriptor[socket.fd()] = null;
            if (allInEpoll && socket.role() == Role.ADDRESS) {
                addresses = Arrays.stream(addresses)
                        .filter(other -> !other.equals(socket))
                        .toArray(UdpSocket[]::new);
            }
            // A forked child may hold the descriptor too, and then closing ours would leave it in the set.
            libc.epollControl(epoll, EPOLL_CTL_DEL, socket.fd(), 0);
            socket.closeDescriptor(libc);
        }
    }

    private boolean isOpen(UdpSocket socket) {
        return socket.equals(byDescriptor[socket.fd()]);
    }

    synchronized void close() {
        closed = true;
        for (UdpSocket socket : byDescriptor) {
            if (socket != null) {
                close(socket);
            }
        }
        libc.close(epoll);
    }
}

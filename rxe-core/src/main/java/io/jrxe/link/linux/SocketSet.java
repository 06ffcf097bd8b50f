package io.jrxe.link.linux;

import io.jrxe.link.host.LinkOptions;
import io.jrxe.link.host.SocketLink.Role;
import io.jrxe.verbs.Gid;
import java.io.IOException;
import java.net.InetAddress;
import java.net.SocketException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A link's sockets, under one epoll descriptor, so that idle ones cost nothing. Safe for any thread. */
final class SocketSet {
    static final int EPOLLIN = 1;
    static final int EPOLLOUT = 4;
    /** {@code epoll_event} is packed on x86-64 alone. */
    static final int EVENT_DATA = System.getProperty("os.arch").equals("amd64") ? 4 : 8;

    static final int EVENT_BYTES = EVENT_DATA + Long.BYTES;

    private static final int EPOLL_CTL_ADD = 1;
    private static final int EPOLL_CTL_DEL = 2;
    private static final int EPOLL_CTL_MOD = 3;

    private final LinkOptions options;
    private final Libc libc = new Libc();
    private final Struct scratch = UdpSocket.newScratch();
    private final int epoll;
    private @Nullable UdpSocket[] byDescriptor = new UdpSocket[0];
    private volatile UdpSocket[] senders = new UdpSocket[0];
    private boolean closed;

    SocketSet(LinkOptions options) throws IOException {
        this.options = options;
        this.epoll = libc.check(libc.epollCreate());
    }

    /** Readable while any socket is ready. */
    int epoll() {
        return epoll;
    }

    synchronized UdpSocket open(InetAddress address, Role role) throws IOException {
        if (closed) {
            throw new SocketException("The device is closed");
        }
        var socket = new UdpSocket(this, libc, scratch, address, role, options);
        int added = libc.epollControl(epoll, EPOLL_CTL_ADD, socket.fd(), EPOLLIN);
        if (added < 0) {
            socket.closeDescriptor(libc);
            throw new SocketException(libc.describe(added));
        }
        if (socket.fd() >= byDescriptor.length) {
            byDescriptor = Arrays.copyOf(byDescriptor, 2 * socket.fd() + 1);
        }
        byDescriptor[socket.fd()] = socket;
        if (role == Role.ADDRESS) {
            UdpSocket[] grown = Arrays.copyOf(senders, senders.length + 1);
            grown[senders.length] = socket;
            senders = grown;
        }
        return socket;
    }

    /** The socket that epoll has named, unless it was closed since. */
    synchronized @Nullable UdpSocket withDescriptor(int fd) {
        return byDescriptor[fd];
    }

    @Nullable
    UdpSocket sender(Gid source) {
        for (UdpSocket socket : senders) {
            if (socket.gid().equals(source)) {
                return socket;
            }
        }
        return null;
    }

    boolean offersGso() {
        return senders.length > 0 && senders[0].offersGso();
    }

    /** Sets whether room to send counts as ready. */
    synchronized void watchForRoom(UdpSocket socket, boolean watch) {
        libc.epollControl(epoll, EPOLL_CTL_MOD, socket.fd(), watch ? EPOLLIN | EPOLLOUT : EPOLLIN);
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

package io.jrxe.link.linux;

import io.jrxe.host.SocketOpener;
import io.jrxe.link.LinkOptions;
import io.jrxe.port.TxQueue;
import io.jrxe.wire.Datagram;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.function.Consumer;

/**
 * The sockets of the Linux link with no thread, for a caller that has an event loop of its own. It waits on one
 * descriptor, and may close any socket. For one thread.
 */
public final class EpollSockets implements SocketOpener {
    private static final int MAX_EVENTS = 16;

    private final Libc libc = new Libc();
    private final NativeStruct events = NativeStruct.allocate(MAX_EVENTS * SocketSet.EVENT_BYTES);
    private final SocketSet sockets;
    private final BatchReceiver reader;
    private final BatchSender writer;

    public EpollSockets(LinkOptions options) throws IOException {
        sockets = new SocketSet(options, /* allInEpoll= */ true);
        reader = new BatchReceiver(options);
        writer = new BatchSender(sockets, options);
    }

    /** A descriptor that is readable while a datagram waits, or a socket that was full has room. */
    public int descriptor() {
        return sockets.epoll();
    }

    @Override
    public Socket open(InetAddress address, Role role) throws IOException {
        return sockets.open(address, role);
    }

    public TxQueue newTxQueue() {
        return BatchSender.newTxQueue();
    }

    /** Hands over a bounded number of datagrams without blocking, and returns whether more may be waiting. */
    public boolean receive(Consumer<Datagram> receiver) {
        int ready = libc.epollReady(sockets.epoll(), events.address(), MAX_EVENTS);
        boolean more = ready == MAX_EVENTS;
        for (int i = 0; i < ready; i++) {
            UdpSocket socket =
                    sockets.withDescriptor(events.bytes().getInt(i * SocketSet.EVENT_BYTES + SocketSet.EVENT_DATA));
            if (socket == null) {
                continue;
            }
            if (socket.isFull() && (events.bytes().getInt(i * SocketSet.EVENT_BYTES) & SocketSet.EPOLLOUT) != 0) {
                socket.setFull(false);
                sockets.watchForRoom(socket);
            }
            more |= reader.read(socket, /* justOne= */ false, receiver) == BatchReceiver.Found.PERHAPS_NOT_ALL;
        }
        return more;
    }

    /** Sends a queue's packets. Those that do not fit the socket stay queued. */
    public void send(TxQueue queue) {
        UdpSocket socket = sockets.sender(queue.flow(0).source());
        boolean wasFull = socket != null && socket.isFull();
        writer.send(queue);
        if (socket != null && socket.isFull() != wasFull) {
            sockets.watchForRoom(socket);
        }
    }

    public void close() {
        sockets.close();
    }
}

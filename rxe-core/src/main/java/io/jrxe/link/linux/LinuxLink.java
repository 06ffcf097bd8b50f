package io.jrxe.link.linux;

import io.jrxe.link.LinkOptions;
import io.jrxe.link.Progress;
import io.jrxe.link.ProgressThread;
import io.jrxe.link.ScanSchedule;
import io.jrxe.link.SocketLink;
import io.jrxe.link.capture.Tap;
import io.jrxe.link.linux.BatchReceiver.Found;
import io.jrxe.port.TxQueue;
import io.jrxe.wire.Datagram;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.function.Consumer;

/** A link on Linux's libc, whose sockets any thread may read. */
public final class LinuxLink implements SocketLink {

    private static final int MAX_EVENTS = 16;

    private final long origin = System.nanoTime();
    private final Tap tap;
    private final SocketSet sockets;
    private final BatchReceiver reader;
    private final BatchSender writer;
    private final ProgressThread thread;

    // Guarded by the device's lock.
    private final Libc libc = new Libc();
    private final PollFds readiness;
    private final NativeStruct events = NativeStruct.allocate(MAX_EVENTS * SocketSet.EVENT_BYTES);
    private final ScanSchedule<UdpSocket> scans = new ScanSchedule<>();
    private boolean lastPollWasEmpty;

    public LinuxLink(LinkOptions options) throws IOException {
        tap = options.tap();
        sockets = new SocketSet(options, /* allInEpoll= */ false);
        reader = new BatchReceiver(options);
        writer = new BatchSender(sockets, options);
        readiness = new PollFds(libc, PollFds.NO_EVENT, sockets);
        try {
            thread = new ProgressThread(options.threadName(), this::nanoTime, new PpollWaiter(sockets));
        } catch (IOException e) {
            sockets.close();
            throw e;
        }
    }

    @Override
    public Socket open(InetAddress address, Role role) throws IOException {
        UdpSocket socket = sockets.open(address, role);
        if (role == Role.ADDRESS) {
            thread.wake();
        }
        return socket;
    }

    @Override
    public boolean usesGso() {
        return writer.usesGso();
    }

    @Override
    public long nanoTime() {
        return System.nanoTime() - origin;
    }

    @Override
    public TxQueue newTxQueue() {
        return BatchSender.newTxQueue();
    }

    @Override
    public void start(Progress progress) {
        thread.start(progress);
    }

    @Override
    public boolean isCallerDriven() {
        return true;
    }

    @Override
    public boolean receive(Consumer<Datagram> receiver) {
        boolean onThread = thread.isCurrent();
        long now = nanoTime();
        UdpSocket busiest = scans.onlySocketToRead(now);
        if (busiest != null) {
            // A caller that spins finds each datagram as it comes, and looking for a second would only delay it.
            Found found = reader.read(busiest, lastPollWasEmpty && !onThread, receiver);
            lastPollWasEmpty = found == Found.NOTHING;
            // If another socket woke the progress thread, it must read that one now, or ppoll would return at once.
            if (found != Found.NOTHING || !onThread) {
                return found == Found.PERHAPS_NOT_ALL;
            }
        }
        boolean more = scan(receiver, now);
        scans.onScanned(now);
        return more;
    }

    private boolean scan(Consumer<Datagram> receiver, long now) {
        UdpSocket[] addresses = sockets.addresses();
        if (!readiness.awaitAny(addresses, 0)) {
            return false;
        }
        boolean more = false;
        for (int i = 0; i < addresses.length; i++) {
            more |= readiness.isAddressReady(i) && read(addresses[i], receiver, now);
        }
        int ready = readiness.isEpollReady() ? libc.epollReady(sockets.epoll(), events.address(), MAX_EVENTS) : 0;
        for (int i = 0; i < ready; i++) {
            UdpSocket socket =
                    sockets.withDescriptor(events.bytes().getInt(i * SocketSet.EVENT_BYTES + SocketSet.EVENT_DATA));
            more |= socket != null && read(socket, receiver, now);
        }
        return more || ready == MAX_EVENTS;
    }

    /** Returns whether more may be waiting. */
    private boolean read(UdpSocket socket, Consumer<Datagram> receiver, long now) {
        Found found = reader.read(socket, /* justOne= */ false, receiver);
        if (found != Found.NOTHING && socket.role() != Role.RENDEZVOUS) {
            scans.onTraffic(socket, now);
        }
        return found == Found.PERHAPS_NOT_ALL;
    }

    @Override
    public void send(TxQueue txQueue) {
        if (writer.send(txQueue) && !thread.isCurrent()) {
            thread.wake();
        }
    }

    @Override
    public void awaitCapture() {
        tap.awaitRoom();
    }

    @Override
    public void wake() {
        thread.wake();
    }

    @Override
    public void close() {
        thread.stop();
        sockets.close();
    }
}

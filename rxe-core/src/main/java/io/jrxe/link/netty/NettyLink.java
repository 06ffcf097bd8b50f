package io.jrxe.link.netty;

import io.jrxe.link.LinkOptions;
import io.jrxe.link.Progress;
import io.jrxe.link.ProgressThread;
import io.jrxe.link.ScanSchedule;
import io.jrxe.link.SendFailures;
import io.jrxe.link.SocketLink;
import io.jrxe.port.TxQueue;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The portable link. Whichever thread holds the device's lock sends and receives on the sockets itself, and Netty's
 * event loop only wakes the progress thread.
 */
public final class NettyLink implements SocketLink {
    /** Each packet is a system call under the device's lock, so this bounds how long other threads wait for it. */
    private static final int TX_QUEUE_PACKETS = 64;

    private static final int MAX_SOCKETS_PER_SCAN = 16;

    private final long origin = System.nanoTime();
    private final LinkOptions options;
    private final SelectorWaiter waiter = new SelectorWaiter();
    private final SocketReader reader;
    private final ProgressThread thread;
    private final SendFailures failures;
    private final Map<Gid, NettySocket> senders = new ConcurrentHashMap<>();

    private volatile NettySocket[] addresses = {};
    private boolean closed;

    // Guarded by the device's lock.
    private final ScanSchedule<NettySocket> scans = new ScanSchedule<>();
    private @Nullable NettySocket lastGroup;
    private boolean lastPollWasEmpty;

    public NettyLink(LinkOptions options) {
        this.options = options;
        this.reader = new SocketReader(options);
        this.failures = new SendFailures(options.warnings());
        this.thread = new ProgressThread(options.threadName(), this::nanoTime, waiter);
    }

    @Override
    public synchronized Socket open(InetAddress address, Role role) throws IOException {
        if (closed) {
            throw new IOException("The device is closed");
        }
        var socket = new NettySocket(address, role, options, this::closeSocket);
        waiter.register(socket);
        if (role == Role.ADDRESS) {
            senders.put(Gid.of(address), socket);
            addresses = senders.values().toArray(new NettySocket[0]);
        }
        return socket;
    }

    private void closeSocket(NettySocket socket) {
        CompletableFuture<Boolean> closed = waiter.closeSocket(socket);
        thread.wake();
        var _ = closed.completeOnTimeout(false, ProgressThread.CLOSE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    @Override
    public boolean usesGso() {
        return false;
    }

    @Override
    public long nanoTime() {
        return System.nanoTime() - origin;
    }

    @Override
    public TxQueue newTxQueue() {
        return new TxQueue(PacketBuffer.allocateDirect(TX_QUEUE_PACKETS * Packet.MAX_BYTES), TX_QUEUE_PACKETS);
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
        NettySocket busiest = scans.onlySocketToRead(now);
        if (busiest != null && !waiter.hasReadable()) {
            // A caller that spins finds each datagram as it comes, and looking for a second would only delay it.
            int limit = lastPollWasEmpty && !onThread ? 1 : SocketReader.BATCH;
            int count = reader.read(busiest, limit, receiver);
            lastPollWasEmpty = count == 0;
            return count == limit;
        }
        boolean more = onThread ? readSelected(receiver, now) : readAsCaller(receiver, now);
        scans.onScanned(now);
        return more;
    }

    private boolean readSelected(Consumer<Datagram> receiver, long now) {
        if (!waiter.hasReadable() || scans.onlySocketToRead(now) == null) {
            waiter.selectNow();
        }
        return readReadable(receiver, now);
    }

    /** Only the progress thread may select, so a caller tries each socket that is likely to have traffic. */
    private boolean readAsCaller(Consumer<Datagram> receiver, long now) {
        boolean more = readReadable(receiver, now);
        for (NettySocket socket : addresses) {
            more |= read(socket, receiver, now);
        }
        return (lastGroup != null && read(lastGroup, receiver, now)) || more;
    }

    private boolean readReadable(Consumer<Datagram> receiver, long now) {
        boolean more = false;
        for (int i = 0; i < MAX_SOCKETS_PER_SCAN; i++) {
            NettySocket socket = waiter.takeReadable();
            if (socket == null) {
                return more;
            }
            more |= read(socket, receiver, now);
        }
        return true;
    }

    /** Returns whether more may be waiting. */
    private boolean read(NettySocket socket, Consumer<Datagram> receiver, long now) {
        int count = reader.read(socket, SocketReader.BATCH, receiver);
        if (count > 0 && socket.role() != Role.RENDEZVOUS) {
            scans.onTraffic(socket, now);
            lastGroup = socket.role() == Role.GROUP ? socket : lastGroup;
        }
        return count == SocketReader.BATCH;
    }

    @Override
    public void send(TxQueue queue) {
        NettySocket socket =
                queue.size() == 0 ? null : senders.get(queue.flow(0).source());
        if (socket == null) {
            failures.discardAll(queue, "The source is not in the GID table");
            return;
        }
        while (queue.size() > 0) {
            Datagram datagram = queue.writeIcrc(0, socket.chooseSourcePort(), options.udpPort(), 0);
            if (queue.markRecorded(0)) {
                options.tap().sent(datagram);
            }
            try {
                if (socket.send(datagram)) {
                    socket.spare().onSent(datagram.destination());
                    queue.sent(1);
                } else if (!socket.spare().onFull()) {
                    if (waiter.onSocketFull() && !thread.isCurrent()) {
                        thread.wake();
                    }
                    return;
                }
            } catch (IOException e) {
                failures.discard(queue, 1, String.valueOf(e.getMessage()));
            }
        }
    }

    @Override
    public void awaitCapture() {
        options.tap().awaitRoom();
    }

    @Override
    public void wake() {
        thread.wake();
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        senders.values().forEach(socket -> socket.spare().close());
        if (thread.isCurrent()) {
            // The thread closes the rest when the callback that has called this returns.
            waiter.closeAllSockets();
        }
        thread.stop();
    }
}

package io.jrxe.link.netty;

import io.jrxe.link.LinkOptions;
import io.jrxe.link.Progress;
import io.jrxe.link.ProgressThread;
import io.jrxe.link.SendFailures;
import io.jrxe.link.SocketLink;
import io.jrxe.port.TxQueue;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.netty.channel.Channel;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A link that Netty reads on the progress thread. Packets are sent on whichever thread holds the device's lock. */
public final class NettyLink implements SocketLink {
    /** Each packet is a system call under the device's lock, so this bounds how long other threads wait for it. */
    private static final int TX_QUEUE_PACKETS = 64;

    private final long origin = System.nanoTime();
    private final LinkOptions options;
    private final RxBuffers rxBuffers = new RxBuffers();
    private final SelectorWaiter waiter = new SelectorWaiter(rxBuffers, this::nanoTime);
    private final ProgressThread thread;
    private final SendFailures failures;
    private final Map<Gid, NettySocket> senders = new ConcurrentHashMap<>();

    private boolean closed;

    public NettyLink(LinkOptions options) {
        this.options = options;
        this.failures = new SendFailures(options.warnings());
        this.thread = new ProgressThread(options.threadName(), this::nanoTime, waiter);
    }

    @Override
    public synchronized Socket open(InetAddress address, Role role) throws IOException {
        if (closed) {
            throw new IOException("The device is closed");
        }
        var socket = new NettySocket(address, role, options, rxBuffers, this::closeChannel);
        socket.startReading(waiter);
        if (role == Role.ADDRESS) {
            senders.put(Gid.of(address), socket);
        }
        return socket;
    }

    private void closeChannel(Channel channel) {
        CompletableFuture<Boolean> closed = waiter.closeChannel(channel);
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
        return false;
    }

    @Override
    public long readAhead() {
        return waiter.readUnlessRead();
    }

    @Override
    public boolean receive(Consumer<Datagram> receiver) {
        return rxBuffers.drain(options.tap(), receiver);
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
            waiter.closeAllChannels();
        }
        thread.stop();
    }
}

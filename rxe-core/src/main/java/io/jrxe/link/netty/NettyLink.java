package io.jrxe.link.netty;

import io.jrxe.link.Progress;
import io.jrxe.link.host.LinkOptions;
import io.jrxe.link.host.SendFailures;
import io.jrxe.link.host.SocketLink;
import io.jrxe.port.TxQueue;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A link that Netty reads on its event loop. Packets are sent on whichever thread holds the device's lock. */
public final class NettyLink implements SocketLink {
    /** Each packet is a system call under the device's lock, so this bounds how long other threads wait for it. */
    private static final int TX_QUEUE_PACKETS = 64;

    private final long origin = System.nanoTime();
    private final LinkOptions options;
    private final RxBuffers rxBuffers = new RxBuffers();
    private final Loop loop;
    private final SendFailures failures;
    private final Map<Gid, NettySocket> senders = new ConcurrentHashMap<>();
    private final Set<NettySocket> sockets = ConcurrentHashMap.newKeySet();
    private boolean closed;

    public NettyLink(LinkOptions options) throws IOException {
        this.options = options;
        this.failures = new SendFailures(options.warnings());
        this.loop = new Loop(options.threadName(), this::nanoTime, rxBuffers);
    }

    @Override
    public synchronized Socket open(InetAddress address, Role role) throws IOException {
        if (closed) {
            throw new IOException("The device is closed");
        }
        var socket = new NettySocket(address, role, options, rxBuffers, loop, sockets::remove);
        sockets.add(socket);
        socket.startReading();
        if (role == Role.ADDRESS) {
            senders.put(Gid.of(address), socket);
        }
        return socket;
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
        loop.start(progress);
    }

    @Override
    public boolean isCallerDriven() {
        return false;
    }

    @Override
    public boolean receive(Consumer<Datagram> receiver) {
        return loop.isCurrent() && rxBuffers.drain(options.tap(), receiver);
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
            Datagram datagram = queue.seal(0, options.udpPort(), 0);
            if (queue.markRecorded(0)) {
                options.tap().sent(datagram);
            }
            try {
                if (!socket.send(datagram)) {
                    loop.wake();
                    return;
                }
                queue.sent(1);
            } catch (IOException e) {
                failures.discard(queue, 1, String.valueOf(e.getMessage()));
            }
        }
    }

    @Override
    public void wake() {
        loop.wake();
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        loop.stopTurns();
        loop.runAndWait(() -> sockets.forEach(NettySocket::close));
        loop.shutDown();
    }
}

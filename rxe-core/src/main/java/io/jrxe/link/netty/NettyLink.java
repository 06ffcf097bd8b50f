package io.jrxe.link.netty;

import io.jrxe.link.Progress;
import io.jrxe.link.TxQueue;
import io.jrxe.link.host.LinkOptions;
import io.jrxe.link.host.SendFailures;
import io.jrxe.link.host.SocketLink;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A link whose sockets only its event loop touches. Callers leave their packets in the outbox, and wake the loop. */
public final class NettyLink implements SocketLink {
    /** The loop holds the device's lock for a system call per packet, so this bounds how long callers wait. */
    private static final int TX_QUEUE_PACKETS = 64;

    private final long origin = System.nanoTime();
    private final LinkOptions options;
    private final RxBuffers rxBuffers = new RxBuffers();
    private final Loop loop;
    private final SendFailures failures;
    private final Map<Gid, NettySocket> senders = new ConcurrentHashMap<>();
    private final Set<NettySocket> sockets = ConcurrentHashMap.newKeySet();
    private final PacketBuffer storage = PacketBuffer.allocateDirect(TX_QUEUE_PACKETS * Packet.MAX_BYTES);
    private final ByteBuf outgoing = RxBuffers.viewOf(storage);
    private final TxQueue txQueue = new TxQueue(storage, TX_QUEUE_PACKETS);
    private boolean closed;

    // For the event loop only.
    private @Nullable ChannelFuture oldestWrite;
    private Gid recipientGid = Gid.of(0, 0);
    private InetSocketAddress recipient;

    public NettyLink(LinkOptions options) throws IOException {
        this.options = options;
        this.failures = new SendFailures(options.warnings());
        this.recipient = new InetSocketAddress(recipientGid.address(), options.udpPort());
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
        return txQueue;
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
    public void send(TxQueue packets) {
        if (packets.size() > 0 && !loop.isCurrent()) {
            loop.wake();
            return;
        }
        while (packets.size() > 0 && sendOldest(packets)) {}
    }

    /** Returns false if the packet has to wait, in which case a turn follows. */
    private boolean sendOldest(TxQueue packets) {
        if (oldestWrite == null) {
            NettySocket socket = senders.get(packets.flow(0).source());
            if (socket == null) {
                failures.discard(packets, 1, "The source is not in the GID table");
                return true;
            }
            if (!socket.isRegistered()) {
                loop.wake();
                return false;
            }
            oldestWrite = write(packets, socket);
            if (!oldestWrite.isDone()) {
                oldestWrite = oldestWrite.addListener(_ -> loop.wake());
            }
        }
        if (!oldestWrite.isDone()) {
            return false;
        }
        if (oldestWrite.isSuccess()) {
            packets.sent(1);
        } else {
            failures.discard(packets, 1, String.valueOf(oldestWrite.cause().getMessage()));
        }
        oldestWrite = null;
        return true;
    }

    private ChannelFuture write(TxQueue packets, NettySocket socket) {
        Datagram sealed = packets.seal(0, options.udpPort(), 0);
        options.tap().sent(sealed);
        if (!sealed.destination().equals(recipientGid)) {
            recipientGid = sealed.destination();
            recipient = new InetSocketAddress(recipientGid.address(), options.udpPort());
        }
        outgoing.setIndex(sealed.start(), sealed.start() + sealed.length());
        return socket.write(outgoing, recipient, sealed.trafficClass());
    }

    @Override
    public void awaitSent() {
        loop.turnAndWait();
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
        loop.runAndWait(() -> {
            send(txQueue);
            sockets.forEach(NettySocket::close);
        });
        loop.shutDown();
    }
}

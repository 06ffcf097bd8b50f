package io.jrxe.link.linux;

import io.jrxe.link.Outbox;
import io.jrxe.link.Progress;
import io.jrxe.link.host.LinkOptions;
import io.jrxe.link.host.SocketLink;
import io.jrxe.link.linux.BatchReceiver.Found;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.io.IOException;
import java.net.InetAddress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A link that the caller's thread drives.
 *
 * <p>Nearly always one socket has all the traffic. It is then read directly, so that an empty poll is one system call
 * and so is the arrival of a message; epoll is asked about the others only now and then.
 */
public final class LinuxLink implements SocketLink {
    /** Small enough to stay in the cache from the engine's copy to the kernel's. */
    private static final int OUTBOX_BYTES = 256 * 1024 + 2 * Packet.MAX_BYTES;

    private static final int OUTBOX_PACKETS = 512;
    private static final int MAX_READY = 16;
    /** The longest that a polling caller leaves the quiet sockets unread. */
    private static final long SCAN_INTERVAL_NANOS = 100_000;
    /** After traffic on a second socket, every poll asks epoll for this long. */
    private static final long SHARED_NANOS = 10_000_000;

    private final long origin = System.nanoTime();
    private final SocketSet sockets;
    private final BatchReceiver reader;
    private final BatchSender writer;
    private final ProgressThread thread;

    // Guarded by the device's lock.
    private final Libc libc = new Libc();
    private final Struct events = Struct.allocate(MAX_READY * SocketSet.EVENT_BYTES);
    private @Nullable UdpSocket busiest;
    private long nextScanAt;
    private long sharedUntil;

    public LinuxLink(LinkOptions options) throws IOException {
        sockets = new SocketSet(options);
        reader = new BatchReceiver(options);
        writer = new BatchSender(sockets, options);
        try {
            thread = new ProgressThread(options.threadName(), this::nanoTime, sockets.epoll());
        } catch (IOException e) {
            sockets.close();
            throw e;
        }
    }

    @Override
    public Socket open(InetAddress address, Role role) throws IOException {
        return sockets.open(address, role);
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
    public Outbox newOutbox() {
        return new Outbox(PacketBuffer.allocateDirect(OUTBOX_BYTES), OUTBOX_PACKETS);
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
        long now = nanoTime();
        if (busiest != null && now < nextScanAt) {
            Found found = reader.read(busiest, receiver);
            // The thread was woken for something, and would spin until it had found out what.
            if (found != Found.NOTHING || !thread.isCurrent()) {
                return found == Found.PERHAPS_NOT_ALL;
            }
        }
        boolean more = scan(receiver, now);
        nextScanAt = now < sharedUntil ? now : now + SCAN_INTERVAL_NANOS;
        return more;
    }

    private boolean scan(Consumer<Datagram> receiver, long now) {
        int ready = libc.epollReady(sockets.epoll(), events.address(), MAX_READY);
        boolean more = ready == MAX_READY;
        for (int at = 0; at < ready * SocketSet.EVENT_BYTES; at += SocketSet.EVENT_BYTES) {
            UdpSocket socket = sockets.withDescriptor(events.bytes().getInt(at + SocketSet.EVENT_DATA));
            if (socket == null) {
                continue;
            }
            if ((events.bytes().getInt(at) & SocketSet.EPOLLOUT) != 0) {
                sockets.watchForRoom(socket, false);
            }
            Found found = reader.read(socket, receiver);
            more |= found == Found.PERHAPS_NOT_ALL;
            if (found != Found.NOTHING && socket.role() != Role.RENDEZVOUS && !socket.equals(busiest)) {
                sharedUntil = busiest == null ? now : now + SHARED_NANOS;
                busiest = socket;
            }
        }
        return more;
    }

    @Override
    public void send(Outbox outbox) {
        writer.send(outbox);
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

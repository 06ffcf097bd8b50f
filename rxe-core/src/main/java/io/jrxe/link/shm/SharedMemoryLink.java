package io.jrxe.link.shm;

import io.jrxe.link.LinkOptions;
import io.jrxe.link.Progress;
import io.jrxe.link.SocketLink;
import io.jrxe.port.TxQueue;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A socket link with a {@link SharedMemoryPort} in front of it. */
public final class SharedMemoryLink implements SocketLink {
    /** While all traffic is on rings, a poll pays for a system call no more often than this. */
    private static final long SOCKET_INTERVAL_NANOS = 50_000;

    /** After a packet over UDP, every poll reads the sockets for this long. */
    private static final long UDP_HISTORY_NANOS = 10_000_000;

    private final SocketLink sockets;
    private final SharedMemoryPort port;
    private final Consumer<Datagram> fromSocket = this::onDatagram;
    private volatile @Nullable Thread progressThread;
    private volatile boolean isWoken;
    private volatile boolean isTrafficOnRings;

    /** Set by the progress thread when a socket may have woken it. */
    private volatile boolean mustReadSockets;

    // Guarded by the device's lock.
    private Consumer<Datagram> receiver = _ -> {};
    private long nextSocketReadAt;
    private long udpUntil;
    private boolean hadUdpPacket;

    /** {@code sockets} must have been made with {@link SharedMemoryPort#socketOptions}. */
    public SharedMemoryLink(SocketLink sockets, RingDirectory directory, LinkOptions options) {
        this.sockets = sockets;
        this.port = new SharedMemoryPort(directory, options, sockets::nanoTime, sockets::send, this::wake);
    }

    @Override
    public Socket open(InetAddress address, Role role) throws IOException {
        return sockets.open(address, role);
    }

    @Override
    public boolean usesGso() {
        return sockets.usesGso();
    }

    @Override
    public long nanoTime() {
        return sockets.nanoTime();
    }

    @Override
    public TxQueue newTxQueue() {
        return sockets.newTxQueue();
    }

    @Override
    public void start(Progress progress) {
        sockets.start(new RingProgress(progress));
    }

    @Override
    public boolean isCallerDriven() {
        return true;
    }

    @Override
    public long unreadBytes(Gid peer) {
        return port.unreadBytes(peer);
    }

    @Override
    public boolean receive(Consumer<Datagram> newReceiver) {
        long now = nanoTime();
        boolean more = false;
        if (!isTrafficOnRings || now >= nextSocketReadAt || (mustReadSockets && isProgressThread())) {
            receiver = newReceiver;
            hadUdpPacket = false;
            more = sockets.receive(fromSocket);
            nextSocketReadAt = more ? now : now + SOCKET_INTERVAL_NANOS;
            if (hadUdpPacket) {
                udpUntil = now + UDP_HISTORY_NANOS;
                setTrafficOnRings(false);
            }
        }
        more |= port.receive(now, newReceiver);
        if (port.hasReceived() && now >= udpUntil) {
            setTrafficOnRings(true);
        }
        return more;
    }

    private void setTrafficOnRings(boolean value) {
        if (isTrafficOnRings != value) {
            isTrafficOnRings = value;
        }
    }

    private void onDatagram(Datagram datagram) {
        if (!port.takeDoorbell(datagram, receiver)) {
            hadUdpPacket = true;
            receiver.accept(datagram);
        } else if (!isProgressThread()) {
            // The peer rings only once for each sleep, and this was meant for the thread that sleeps.
            wake();
        }
    }

    private boolean isProgressThread() {
        return Thread.currentThread().equals(progressThread);
    }

    @Override
    public void send(TxQueue queue) {
        port.send(queue);
    }

    @Override
    public void awaitCapture() {
        sockets.awaitCapture();
    }

    @Override
    public void wake() {
        isWoken = true;
        sockets.wake();
    }

    @Override
    public void close() {
        isWoken = true;
        sockets.close();
        port.close();
    }

    /** Makes the thread's waits cover the rings as well as the sockets. */
    private final class RingProgress implements Progress {
        private final Progress device;
        private long deadline;

        RingProgress(Progress device) {
            this.device = device;
        }

        @Override
        public Wait runOnce() {
            progressThread = Thread.currentThread();
            isWoken = false;
            port.unmapClosedChannels();
            port.stayAwake();
            Wait wait = device.runOnce();
            deadline = device.deadline();
            mustReadSockets = false;
            if (wait == Wait.PARK_UNWATCHED || deadline <= nanoTime()) {
                return wait;
            }
            deadline = Math.min(deadline, port.deadline());
            if (wait == Wait.SPIN && isTrafficOnRings) {
                spinOnRings();
                deadline = 0;
            } else if (port.prepareToSleep()) {
                mustReadSockets = true;
            } else {
                deadline = 0;
            }
            return wait;
        }

        private void spinOnRings() {
            while (!port.hasWork() && !isWoken && nanoTime() < deadline) {
                Thread.onSpinWait();
            }
        }

        @Override
        public long deadline() {
            return deadline;
        }
    }
}

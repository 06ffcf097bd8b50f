package io.jrxe.link.frame;

import io.jrxe.link.Link;
import io.jrxe.link.LinkOptions;
import io.jrxe.link.Progress;
import io.jrxe.link.ProgressThread;
import io.jrxe.observe.Cause;
import io.jrxe.observe.DropReporter;
import io.jrxe.port.TxQueue;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes a device an IPv4 host of its own, whose Ethernet frames go over a Unix socket. */
public final class FrameLink implements Link {
    private static final int TX_QUEUE_PACKETS = 32;

    /** For the longest packet with its headers, and an ARP request before it. */
    private static final int ROOM_FOR_PACKET = Packet.MAX_BYTES + 256;

    private final long startNanos = System.nanoTime();
    private final Path path;
    private final Gid own;
    private final LinkOptions options;
    private final FrameSocket socket;
    private final Neighbours neighbours;
    private final FrameWriter writer;
    private final ProgressThread thread;
    private @Nullable FrameReader reader;
    private boolean hasWarnedOfNoPeer;

    /** It counts up as with Linux and NICs, so that a peer which leaves it out of its ICRC check is found out. */
    private int nextIpId;

    private boolean isIpIdFixed;

    /** Connects to the socket at {@code path}, or else listens there. */
    public FrameLink(Path path, Gid own, LinkOptions options) {
        this.path = path;
        this.own = own;
        this.options = options;
        try {
            this.socket = new FrameSocket(path, options.warnings());
        } catch (IOException | UnsupportedOperationException e) {
            throw new VerbsException(
                    VerbsException.Reason.IO,
                    "Cannot use %s for frames: %s. Name a Unix socket, or a new file in a directory that you can write."
                            .formatted(path, e.getMessage()),
                    e);
        }
        this.neighbours = new Neighbours(own);
        this.writer = new FrameWriter(own, neighbours, socket);
        this.thread = new ProgressThread(options.threadName(), this::nanoTime, socket);
    }

    public boolean isAttached() {
        return socket.isAttached();
    }

    /** Whether a peer has closed its end of the socket, even if another has come since. */
    public boolean hasPeerLeft() {
        return socket.hasPeerLeft();
    }

    /** Whether frames wait for the peer to read those before them. Called under the device's lock. */
    public boolean hasUnsent() {
        return socket.hasUnsent();
    }

    public boolean knowsMacOf(Gid peer) {
        return neighbours.headerFor(peer) != null;
    }

    public void setMacOf(Gid peer, long mac) {
        neighbours.set(peer, mac);
    }

    /** Gives all further packets this IP ID. Called under the device's lock. */
    public void fixIpId(int id) {
        nextIpId = id;
        isIpIdFixed = true;
    }

    /** Sends an ARP request. Called under the device's lock. */
    public void askForMacOf(Gid peer) {
        writer.sendArpRequest(peer);
        socket.flush();
    }

    @Override
    public long nanoTime() {
        return System.nanoTime() - startNanos;
    }

    @Override
    public TxQueue newTxQueue() {
        return new TxQueue(PacketBuffer.wrap(new byte[TX_QUEUE_PACKETS * Packet.MAX_BYTES]), TX_QUEUE_PACKETS);
    }

    @Override
    public void reportDropsTo(DropReporter drops) {
        reader = new FrameReader(own, options.udpPort(), neighbours, writer, drops);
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
    public boolean receive(Consumer<Datagram> receiver) {
        boolean more = socket.read((buffer, start, length) -> {
            Datagram datagram = Objects.requireNonNull(reader).read(buffer, start, length);
            if (datagram != null) {
                options.tap().received(datagram);
                receiver.accept(datagram);
            }
        });
        socket.flush();
        return more;
    }

    @Override
    public void send(TxQueue queue) {
        if (!socket.isAttached()) {
            warnOfNoPeer();
            queue.failed(queue.size());
            return;
        }
        while (queue.size() > 0 && socket.hasRoomFor(ROOM_FOR_PACKET)) {
            Datagram datagram = queue.writeIcrc(0, options.udpPort(), nextIpId);
            options.tap().sent(datagram);
            writer.sendDatagram(datagram, nextIpId);
            nextIpId = isIpIdFixed ? nextIpId : (nextIpId + 1) & 0xFFFF;
            queue.sent(1);
        }
        socket.flush();
    }

    private void warnOfNoPeer() {
        if (!hasWarnedOfNoPeer) {
            hasWarnedOfNoPeer = true;
            options.warnings().accept(Cause.of("Packets are lost while nothing is at the other end of %s.", path));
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
        thread.stop();
    }
}

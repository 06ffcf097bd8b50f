package io.jrxe.link.shm;

import io.jrxe.link.LinkOptions;
import io.jrxe.port.TxQueue;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.PacketBuffer;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The two rings between a pair of addresses, with their back pressure, their doorbells and the watch on the peer.
 * Guarded by the device's lock, except where a method says otherwise.
 */
final class RingChannel {
    /** More than a send queue holds, so that what was written before the pause still fits. */
    private static final int PAUSE_BELOW_BYTES = 320 << 10;

    private static final long CHECK_INTERVAL_NANOS = 10_000_000;

    /** A peer that reads nothing for this long no longer holds its senders back. What does not fit is then lost. */
    static final long STALL_NANOS = 1_000_000_000;

    private static final int BATCH_PACKETS = 256;
    private static final int BATCH_BYTES = 128 << 10;

    /** Enough reads to empty a ring that is full of the smallest records. */
    static final int BATCHES_PER_RING = RingLayout.CAPACITY / RingLayout.ALIGNMENT / BATCH_PACKETS;

    /** What {@link #read} found. */
    enum Found {
        NOTHING,
        ALL,
        NOT_ALL,
        DAMAGE
    }

    final AddressPair pair;
    private final RingFile rings;
    private final RingWriter writer;
    private final RingReader reader;
    private final LinkOptions options;
    private final Flow doorbellFlow;
    private final byte[] doorbell;
    private final BiConsumer<Flow, byte[]> sendDoorbell;

    /** The ring is read only after the first doorbell, so that it cannot overtake the peer's packets over UDP. */
    private volatile boolean isStarted;

    private volatile @Nullable TxQueue pausedQueue;
    private boolean isPeerGone;
    private boolean isStalled;
    private long checkedAt;
    private long checkedHead;
    private long progressAt;
    private long doorbellAfter = CHECK_INTERVAL_NANOS;

    RingChannel(
            AddressPair pair, RingFile rings, LinkOptions options, BiConsumer<Flow, byte[]> sendDoorbell, long now) {
        this.pair = pair;
        this.rings = rings;
        this.writer = new RingWriter(rings.outbound());
        this.reader = new RingReader(rings.inbound());
        this.options = options;
        this.doorbellFlow = new Flow(pair.local, pair.remote, 0);
        this.doorbell = Doorbell.from(rings.ownId());
        this.sendDoorbell = sendDoorbell;
        this.checkedAt = now;
        this.progressAt = now;
        onDoorbell(pair.lastDoorbellId);
    }

    void onDoorbell(long writerId) {
        if (!isStarted && writerId == rings.peerId()) {
            isStarted = true;
        }
    }

    /** Moves the oldest packets into the ring, as long as they are for this channel's peer. */
    void write(TxQueue queue) {
        do {
            Datagram datagram = queue.writeIcrc(0, options.udpPort(), 0);
            if (queue.markRecorded(0)) {
                options.tap().sent(datagram);
            }
            if (writer.hasRoomFor(RingLayout.recordBytes(datagram.length()))) {
                writer.write(datagram);
                queue.sent(1);
            } else {
                queue.failed(1);
            }
        } while (queue.size() > 0 && queue.flow(0).destination().equals(pair.remote));
        writer.publish();
        wakePeer();
        if (pausedQueue == null && !isStalled && !writer.hasRoomFor(PAUSE_BELOW_BYTES)) {
            pausedQueue = queue;
            queue.pause(pair.remote);
            writer.setPaused(true);
            // The reader may have emptied the ring before it could see the flag.
            if (writer.unreadBytes() <= RingReader.RESUME_BYTES) {
                resume();
            }
        }
    }

    private void wakePeer() {
        if (writer.takeSleepingReader()) {
            sendDoorbell.accept(doorbellFlow, doorbell);
        }
    }

    private void resume() {
        TxQueue queue = pausedQueue;
        if (queue != null) {
            pausedQueue = null;
            writer.setPaused(false);
            queue.resume(pair.remote);
        }
    }

    /** Hands over a bounded number of packets through {@code view}, and ends a pause if there is room again. */
    Found read(PacketBuffer buffer, Datagram view, Consumer<Datagram> receiver) {
        if (pausedQueue != null && writer.isToldOfRoom()) {
            resume();
        }
        if (!isStarted || !reader.hasUnread()) {
            return Found.NOTHING;
        }
        reader.refreshTail();
        view.from(pair.remote, options.udpPort()).to(pair.local, options.udpPort());
        int bytes = 0;
        for (int packets = 0; packets < BATCH_PACKETS && bytes < BATCH_BYTES; packets++) {
            int length = reader.read(buffer);
            if (length == RingReader.DAMAGED) {
                // The engine counts this as a malformed packet from that peer.
                receiver.accept(view.payload(buffer, 0, 0));
                return Found.DAMAGE;
            }
            if (length == RingReader.EMPTY) {
                break;
            }
            view.payload(buffer, 0, length).trafficClass(reader.trafficClass());
            options.tap().received(view);
            receiver.accept(view);
            bytes += length;
        }
        if (reader.publish()) {
            wakePeer();
        }
        return reader.hasUnread() ? Found.NOT_ALL : Found.ALL;
    }

    /** Whether packets may still go this way. It looks at the peer if that was last done a while ago. */
    boolean isUsable(long now) {
        if (now - checkedAt >= CHECK_INTERVAL_NANOS) {
            checkProgress(now);
        }
        isPeerGone |= reader.isWriterClosed();
        return !isPeerGone;
    }

    private void checkProgress(long now) {
        long head = writer.refreshHead();
        boolean hasMoved = head != checkedHead;
        if (!hasMoved || now - checkedAt >= 2 * CHECK_INTERVAL_NANOS) {
            checkPeer();
        }
        checkedAt = now;
        checkedHead = head;
        if (hasMoved || writer.unreadBytes() == 0) {
            progressAt = now;
            doorbellAfter = CHECK_INTERVAL_NANOS;
            isStalled = false;
            return;
        }
        if (now - progressAt >= doorbellAfter && !isPeerGone) {
            // A full socket or a firewall may have dropped the last one.
            sendDoorbell.accept(doorbellFlow, doorbell);
            doorbellAfter = 2 * (now - progressAt);
        }
        if (now - progressAt >= STALL_NANOS) {
            isStalled = true;
            resume();
        }
    }

    /** Asks the kernel whether the peer's process still has the rings. */
    void checkPeer() {
        isPeerGone |= !rings.isPeerAlive();
    }

    boolean isPeerGone() {
        return isPeerGone;
    }

    /** Nothing more will come over UDP from a peer that has gone, so what it has left in the ring is next. */
    void startReading() {
        isStarted = true;
    }

    long unreadBytes() {
        return writer.unreadBytes();
    }

    /** Whether {@link #read} has anything to do. It may be called without the lock. */
    boolean hasWork() {
        return (isStarted && reader.hasUnread()) || (pausedQueue != null && writer.isToldOfRoom());
    }

    /** Tells the peer whether it can spare the doorbell. It may be called without the lock. */
    void setAwake(boolean awake) {
        if (isStarted) {
            reader.setAwake(awake);
        }
    }

    /** Lets the senders go on, over UDP, and tells the peer. */
    void close() {
        resume();
        tellPeerOfClose();
    }

    void tellPeerOfClose() {
        writer.close();
    }

    void unmap() {
        rings.close();
    }
}

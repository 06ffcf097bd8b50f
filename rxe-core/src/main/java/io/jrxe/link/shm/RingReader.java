package io.jrxe.link.shm;

import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * The reading end of a ring. The writer may change any byte at any time, so each number is read once and checked, and
 * a packet is copied out before anything looks at it.
 */
final class RingReader {
    /** What {@link #read} returns if it has no packet. */
    static final int EMPTY = -1;

    static final int DAMAGED = -2;

    /** A paused writer is woken when this little is left, so that it writes again before the ring runs empty. */
    static final int RESUME_BYTES = RingLayout.CAPACITY / 2;

    private final ByteBuffer ring;
    private long head;
    private long tail;
    private int trafficClass;
    private volatile long publishedHead;

    RingReader(ByteBuffer ring) {
        this.ring = ring;
    }

    /** It may be called without the device's lock. */
    boolean hasUnread() {
        return ring.getLong(RingLayout.TAIL) != publishedHead;
    }

    /** Notes how far {@link #read} may go. */
    void refreshTail() {
        tail = ring.getLong(RingLayout.TAIL);
        VarHandle.acquireFence();
    }

    /** Copies the next packet to the start of a buffer, and returns its length. */
    int read(PacketBuffer target) {
        long unread = tail - head;
        if (unread == 0) {
            return EMPTY;
        }
        int offset = RingLayout.offsetOf(head);
        int length = ring.getInt(offset + RingLayout.RECORD_LENGTH);
        if (length < 0
                || length > Packet.MAX_BYTES
                || unread < RingLayout.recordBytes(length)
                || unread > RingLayout.CAPACITY) {
            return DAMAGED;
        }
        trafficClass = ring.getInt(offset + RingLayout.RECORD_TRAFFIC_CLASS) & 0xFF;
        target.bytes().put(0, ring, offset + RingLayout.RECORD_PACKET, length);
        head += RingLayout.recordBytes(length);
        return length;
    }

    /** That of the packet last read. */
    int trafficClass() {
        return trafficClass;
    }

    /** Frees the records that have been read, and returns whether that ends a pause of the writer. */
    boolean publish() {
        VarHandle.releaseFence();
        ring.putLong(RingLayout.HEAD, head);
        publishedHead = head;
        VarHandle.fullFence();
        if (ring.getInt(RingLayout.WRITER_PAUSED) == 0 || ring.getLong(RingLayout.TAIL) - head > RESUME_BYTES) {
            return false;
        }
        ring.putInt(RingLayout.WRITER_PAUSED, 0);
        return true;
    }

    /** It may be called without the device's lock. */
    void setAwake(boolean awake) {
        int value = awake ? 1 : 0;
        if (ring.getInt(RingLayout.READER_AWAKE) != value) {
            ring.putInt(RingLayout.READER_AWAKE, value);
        }
    }

    boolean isWriterClosed() {
        return ring.getInt(RingLayout.WRITER_CLOSED) != 0;
    }
}

package io.jrxe.link.shm;

import io.jrxe.wire.Datagram;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/** The writing end of a ring. Whatever the reader stores there, it writes only inside the ring. */
final class RingWriter {
    private final ByteBuffer ring;
    private long tail;
    private long head;

    RingWriter(ByteBuffer ring) {
        this.ring = ring;
    }

    /** Reads how far the reader has come. A position that cannot be true is ignored, so it looks like no progress. */
    long refreshHead() {
        long position = ring.getLong(RingLayout.HEAD);
        VarHandle.acquireFence();
        if (position >= head && position <= tail) {
            head = position;
        }
        return head;
    }

    long unreadBytes() {
        return tail - refreshHead();
    }

    /** The reader's cache line is touched only when the last known position does not suffice. */
    boolean hasRoomFor(int bytes) {
        return tail - head + bytes <= RingLayout.CAPACITY || unreadBytes() + bytes <= RingLayout.CAPACITY;
    }

    /** Adds a record, which needs room, and which the reader sees after {@link #publish}. */
    void write(Datagram datagram) {
        int offset = RingLayout.offsetOf(tail);
        ring.putInt(offset + RingLayout.RECORD_LENGTH, datagram.length())
                .putInt(offset + RingLayout.RECORD_TRAFFIC_CLASS, datagram.trafficClass())
                .put(offset + RingLayout.RECORD_PACKET, datagram.buffer().bytes(), datagram.start(), datagram.length());
        tail += RingLayout.recordBytes(datagram.length());
    }

    void publish() {
        VarHandle.releaseFence();
        ring.putLong(RingLayout.TAIL, tail);
    }

    /** Whether the reader needs a doorbell to notice what has been stored so far. It is true once for each sleep. */
    boolean takeSleepingReader() {
        VarHandle.fullFence();
        if (ring.getInt(RingLayout.READER_AWAKE) != 0) {
            return false;
        }
        ring.putInt(RingLayout.READER_AWAKE, 1);
        return true;
    }

    /** A reader that sees this wakes the writer once there is room again. */
    void setPaused(boolean paused) {
        ring.putInt(RingLayout.WRITER_PAUSED, paused ? 1 : 0);
        VarHandle.fullFence();
    }

    /** Whether the reader has made room since {@link #setPaused}. It may be called without the device's lock. */
    boolean isToldOfRoom() {
        VarHandle.acquireFence();
        return ring.getInt(RingLayout.WRITER_PAUSED) == 0;
    }

    void close() {
        VarHandle.releaseFence();
        ring.putInt(RingLayout.WRITER_CLOSED, 1);
    }
}

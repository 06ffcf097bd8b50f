package io.jrxe.link.shm;

/**
 * The format of one ring, which one device writes and one reads. Numbers are in the host's byte order, and positions
 * count bytes without wrapping. Each field has a cache line pair to itself, because the two ends write different ones.
 *
 * <p>A record is a length, a traffic class and a packet. One that starts near the end runs on into the slack, so that
 * no packet is ever split.
 */
final class RingLayout {
    /** Part of a file's name, so that releases with different formats never meet. */
    static final int VERSION = 1;

    /** The writer's random number, which it stores once it is ready. Never 0. */
    static final int WRITER_ID = 0;

    /** The position after the last record. */
    static final int TAIL = 128;

    /** The position of the first unread record. */
    static final int HEAD = 256;

    /** Not 0 while the reader will look at the ring without a doorbell. */
    static final int READER_AWAKE = 384;

    /** Not 0 while the writer waits for room. */
    static final int WRITER_PAUSED = 512;

    /** Not 0 once the writer has closed. */
    static final int WRITER_CLOSED = 640;

    static final int RECORDS = 4096;
    static final int CAPACITY = 1 << 20;
    static final int BYTES = RECORDS + CAPACITY + 8192;

    static final int RECORD_LENGTH = 0;
    static final int RECORD_TRAFFIC_CLASS = 4;
    static final int RECORD_PACKET = 8;
    static final int ALIGNMENT = 64;

    private RingLayout() {}

    static int recordBytes(int packetBytes) {
        return (RECORD_PACKET + packetBytes + ALIGNMENT - 1) & -ALIGNMENT;
    }

    static int offsetOf(long position) {
        return RECORDS + (int) (position & (CAPACITY - ALIGNMENT));
    }
}

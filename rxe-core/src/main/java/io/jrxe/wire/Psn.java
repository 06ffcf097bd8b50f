package io.jrxe.wire;

/** Arithmetic on 24-bit packet sequence numbers, which wrap. Never compare two with {@code <}. */
public final class Psn {
    public static final int MASK = 0xFF_FFFF;

    private Psn() {}

    public static int add(int psn, int packets) {
        return (psn + packets) & MASK;
    }

    /**
     * The signed distance in packets from {@code from} to {@code to} (rxe: psn_compare). Exactly half the PSN space
     * counts as behind.
     */
    public static int distance(int from, int to) {
        return ((to - from) << 8) >> 8;
    }

    /** The PSN of a position: a count of packets that never wraps, and so can be compared plainly. */
    public static int of(long position) {
        return (int) position & MASK;
    }

    /** The position nearest to {@code reference} that has this PSN. */
    public static long positionNear(long reference, int psn) {
        return reference + distance(of(reference), psn);
    }

    /** How many packets, and so PSNs, a message takes. An empty one takes one. */
    public static int packetsFor(long messageBytes, int mtuBytes) {
        return messageBytes <= mtuBytes ? 1 : (int) Math.ceilDiv(messageBytes, mtuBytes);
    }
}

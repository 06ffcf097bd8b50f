package io.jrxe.tools.capture;

import io.jrxe.wire.IpHeader;

/**
 * Recognises a packet that was recorded twice: on a bridge and its port under {@code tcpdump -i any}, by a mirror port,
 * inside and outside a tunnel, or in captures of both ends that were merged. Unfiltered, every such packet would look
 * like a resend.
 */
final class DuplicateFrameFilter {
    private static final int SLOTS = 1 << 14;
    private static final long WINDOW_NANOS = 100_000_000;
    /**
     * Linux cooked v1 headers have no interface index. A packet crosses two interfaces within this time, which is
     * shorter than any resend delay.
     */
    private static final long SAME_HOST_NANOS = 20_000;
    /** A sender that uses a UDP socket starts the IP ID at 0 in each batch, so a resend may repeat an ID below this. */
    private static final int FIRST_UNIQUE_ID = 128;

    private final long[] fingerprints = new long[SLOTS];
    private final long[] capturePoints = new long[SLOTS];
    private final long[] times = new long[SLOTS];

    boolean isDuplicate(CapturedFrame frame, LinkType link, IpPacket ip) {
        long fingerprint = fingerprint(frame, ip);
        long capturePoint = mix(link.capturePoint(frame), frame.tunnelId);
        int slot = (int) (fingerprint >>> 40) & (SLOTS - 1);
        long age = Math.abs(frame.epochNanos - times[slot]);
        boolean noResend = capturePoints[slot] != capturePoint
                || ip.id() >= FIRST_UNIQUE_ID
                || (link == LinkType.SLL && age < SAME_HOST_NANOS);
        if (fingerprints[slot] == fingerprint && age < WINDOW_NANOS && noResend) {
            return true;
        }
        fingerprints[slot] = fingerprint;
        capturePoints[slot] = capturePoint;
        times[slot] = frame.epochNanos;
        return false;
    }

    /**
     * Hashes fields that routers do not change: the addresses, the IP ID, the length, the BTH and the last word
     * captured.
     */
    private static long fingerprint(CapturedFrame frame, IpPacket ip) {
        int bth = ip.start() + IpHeader.UDP_BYTES;
        long hash = mix(mix(ip.source().hashCode(), ip.destination().hashCode()), ip.id() << 16 | ip.end() - bth);
        hash = mix(mix(hash, frame.int32(bth)), frame.int32(bth + 4) & 0xFF_FFFF);
        return mix(mix(hash, frame.int32(bth + 8)), frame.int32(Math.min(ip.end(), frame.capturedBytes) - 4));
    }

    private static long mix(long hash, int word) {
        return (Long.rotateLeft(hash, 27) ^ word) * 0x9E37_79B9_7F4A_7C15L;
    }
}

package io.jrxe.tools.capture;

import io.jrxe.verbs.Gid;
import io.jrxe.wire.IpHeader;
import org.jspecify.annotations.Nullable;

/**
 * The IPv4 or IPv6 header at some offset of a frame.
 *
 * @param start where the payload starts in the frame
 * @param end where it ends on the wire, which may be beyond what was captured
 * @param plain whether there are no options or extension headers, as RoCEv2 requires
 */
record IpPacket(
        Gid source,
        Gid destination,
        int protocol,
        int start,
        int end,
        int id,
        int fragmentField,
        int trafficClass,
        boolean plain) {
    private static final int DONT_FRAGMENT = 0x4000;
    private static final int MORE_FRAGMENTS = 0x2000;
    private static final int FRAGMENT_OFFSET = 0x1FFF;

    private static final int HOP_BY_HOP = 0;
    private static final int ROUTING = 43;
    private static final int FRAGMENT = 44;
    private static final int DESTINATION_OPTIONS = 60;

    /** Null if there is no whole header at {@code at}. */
    static @Nullable IpPacket parse(CapturedFrame frame, int at) {
        if (at + IpHeader.IPV4_BYTES > frame.capturedBytes) {
            return null;
        }
        IpPacket packet = switch (frame.u8(at) >>> 4) {
            case 4 -> ipv4(frame, at);
            case 6 -> ipv6(frame, at);
            default -> null;
        };
        return packet != null && packet.start <= frame.capturedBytes ? packet : null;
    }

    private static IpPacket ipv4(CapturedFrame frame, int at) {
        int headerBytes = (frame.u8(at) & 0x0F) * 4;
        return new IpPacket(
                frame.ipv4(at + 12),
                frame.ipv4(at + 16),
                frame.u8(at + 9),
                at + headerBytes,
                end(frame, at, frame.u16(at + 2)),
                frame.u16(at + 4),
                frame.u16(at + 6),
                frame.u8(at + 1),
                headerBytes == IpHeader.IPV4_BYTES);
    }

    private static IpPacket ipv6(CapturedFrame frame, int at) {
        int first = at + IpHeader.IPV6_BYTES;
        int start = first;
        int protocol = frame.u8(at + 6);
        int fragmentField = DONT_FRAGMENT;
        while (isExtension(protocol) && start < frame.capturedBytes) {
            if (protocol == FRAGMENT) {
                fragmentField = MORE_FRAGMENTS | frame.u16(start + 2) >>> 3;
            }
            protocol = frame.u8(start);
            start += (frame.u8(start + 1) + 1) * 8;
        }
        return new IpPacket(
                frame.ipv6(at + 8),
                frame.ipv6(at + 24),
                protocol,
                start,
                end(frame, first, frame.u16(at + 4)),
                0,
                fragmentField,
                frame.u16(at) >>> 4 & 0xFF,
                start == first);
    }

    private static boolean isExtension(int protocol) {
        return protocol == HOP_BY_HOP || protocol == ROUTING || protocol == FRAGMENT || protocol == DESTINATION_OPTIONS;
    }

    /** A packet recorded before segmentation offload may have no length yet. */
    private static int end(CapturedFrame frame, int from, int length) {
        return length == 0 ? Math.min(frame.wireBytes, from + 0xFFFF) : from + length;
    }

    /** The UDP destination port, or -1. */
    int udpPort(CapturedFrame frame) {
        return protocol == IpHeader.UDP_PROTOCOL && hasTransportHeader() ? frame.u16(start + 2) : -1;
    }

    boolean dontFragment() {
        return (fragmentField & DONT_FRAGMENT) != 0;
    }

    boolean isFragment() {
        return (fragmentField & (MORE_FRAGMENTS | FRAGMENT_OFFSET)) != 0;
    }

    boolean hasTransportHeader() {
        return (fragmentField & FRAGMENT_OFFSET) == 0;
    }

    boolean ecnMarked() {
        return (trafficClass & 3) == 3;
    }
}

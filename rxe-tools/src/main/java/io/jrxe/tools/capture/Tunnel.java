package io.jrxe.tools.capture;

import io.jrxe.wire.IpHeader;
import org.jspecify.annotations.Nullable;

/** The encapsulations in which overlays and remote mirror sessions carry frames. */
public enum Tunnel {
    IP_IN_IP,
    /** With an IP or Ethernet payload, or with ERSPAN of type I, II or III. */
    GRE,
    GRE_IN_UDP,
    VXLAN,
    VXLAN_GPE,
    GENEVE;

    /** How many tunnels are opened, one inside another. */
    public static final int MAX_DEPTH = 8;

    private static final int ETHERNET = 0x6558;
    private static final int ERSPAN_I_OR_II = 0x88BE;
    private static final int ERSPAN_III = 0x22EB;

    private static final int GRE_CHECKSUM = 0x8000;
    private static final int GRE_KEY = 0x2000;
    private static final int GRE_SEQUENCE = 0x1000;
    private static final int GRE_ROUTING_OR_VERSION = 0x4007;

    private static final int VXLAN_BYTES = 8;
    private static final int GENEVE_BYTES = 8;
    private static final int ERSPAN_II_BYTES = 8;
    private static final int ERSPAN_III_BYTES = 12;
    private static final int ERSPAN_III_SUBHEADER_BYTES = 8;

    /** What a tunnel carries, after the inner Ethernet header if there is one. */
    record Payload(int etherType, int start) {}

    static @Nullable Tunnel of(CapturedFrame frame, IpPacket outer) {
        if (!outer.hasTransportHeader()) {
            return null;
        }
        return switch (outer.protocol()) {
            case 4, 41 -> IP_IN_IP;
            case 47 -> GRE;
            default ->
                switch (outer.udpPort(frame)) {
                    case 4754 -> GRE_IN_UDP;
                    // Linux still defaults to 8472, which it used before a port was assigned.
                    case 4789, 8472 -> VXLAN;
                    case 4790 -> VXLAN_GPE;
                    case 6081 -> GENEVE;
                    default -> null;
                };
        };
    }

    /** Returns null if the payload is of an unknown kind. */
    @Nullable
    Payload open(CapturedFrame frame, IpPacket outer) {
        int afterUdp = outer.start() + IpHeader.UDP_BYTES;
        return switch (this) {
            case IP_IN_IP -> ip(frame, outer.start());
            case GRE -> gre(frame, outer.start());
            case GRE_IN_UDP -> gre(frame, afterUdp);
            case VXLAN -> ethernet(frame, afterUdp + VXLAN_BYTES);
            case VXLAN_GPE ->
                switch (frame.u8(afterUdp + 3)) {
                    case 1, 2 -> ip(frame, afterUdp + VXLAN_BYTES);
                    case 0, 3 -> ethernet(frame, afterUdp + VXLAN_BYTES);
                    default -> null;
                };
            case GENEVE ->
                typed(frame, frame.u16(afterUdp + 2), afterUdp + GENEVE_BYTES + 4 * (frame.u8(afterUdp) & 0x3F));
        };
    }

    private static @Nullable Payload gre(CapturedFrame frame, int header) {
        int flags = frame.u16(header);
        if ((flags & GRE_ROUTING_OR_VERSION) != 0) {
            return null;
        }
        int start = header + 4 + 4 * Integer.bitCount(flags & (GRE_CHECKSUM | GRE_KEY | GRE_SEQUENCE));
        int type = frame.u16(header + 2);
        return switch (type) {
            // Type I has no header of its own, and is told from type II by having no sequence number.
            case ERSPAN_I_OR_II -> ethernet(frame, start + ((flags & GRE_SEQUENCE) == 0 ? 0 : ERSPAN_II_BYTES));
            case ERSPAN_III -> erspanIii(frame, start);
            default -> typed(frame, type, start);
        };
    }

    private static @Nullable Payload erspanIii(CapturedFrame frame, int header) {
        int flags = frame.u16(header + ERSPAN_III_BYTES - 2);
        int frameType = flags >>> 10 & 0x1F;
        int start = header + ERSPAN_III_BYTES + (flags & 1) * ERSPAN_III_SUBHEADER_BYTES;
        return switch (frameType) {
            case 0 -> ethernet(frame, start);
            case 2 -> ip(frame, start);
            default -> null;
        };
    }

    private static @Nullable Payload typed(CapturedFrame frame, int type, int start) {
        return switch (type) {
            case ETHERNET -> ethernet(frame, start);
            case Dissector.IPV4, Dissector.IPV6 -> ip(frame, start);
            default -> null;
        };
    }

    private static Payload ethernet(CapturedFrame frame, int header) {
        int start = header + LinkType.ETHERNET.headerBytes();
        return new Payload(frame.u16(start - 2), start);
    }

    private static Payload ip(CapturedFrame frame, int start) {
        return new Payload(frame.u8(start) >>> 4 == 6 ? Dissector.IPV6 : Dissector.IPV4, start);
    }
}

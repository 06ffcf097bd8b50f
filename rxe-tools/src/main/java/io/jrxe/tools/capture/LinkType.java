package io.jrxe.tools.capture;

import org.jspecify.annotations.Nullable;

/** The supported link-layer types. */
enum LinkType {
    ETHERNET("Ethernet", 14, 12),
    LOOPBACK("loopback", 4, -1),
    RAW("raw IP", 0, -1),
    SLL("Linux cooked", 16, 14),
    SLL2("Linux cooked v2", 20, 0);

    private final String title;
    private final int headerBytes;
    private final int etherTypeOffset;

    LinkType(String title, int headerBytes, int etherTypeOffset) {
        this.title = title;
        this.headerBytes = headerBytes;
        this.etherTypeOffset = etherTypeOffset;
    }

    static @Nullable LinkType of(int number) {
        return switch (number) {
            case 1 -> ETHERNET;
            case 0, 108 -> LOOPBACK;
            case 12, 14, 101, 228, 229 -> RAW;
            case 113 -> SLL;
            case 276 -> SLL2;
            default -> null;
        };
    }

    static NotACaptureException unsupported(int number) {
        String name = switch (number) {
            case 9, 50, 51, 204 -> "PPP";
            case 105, 119, 127, 163 -> "Wi-Fi radio frames";
            case 187, 201, 251, 254 -> "Bluetooth";
            case 189, 220, 249 -> "USB";
            case 197 -> "ERF records, as ibdump writes for native InfiniBand";
            case 239 -> "NFLOG messages";
            case 242 -> "IP over InfiniBand";
            case 247 -> "native InfiniBand";
            case 253 -> "netlink messages";
            default -> "an unknown link layer";
        };
        return new NotACaptureException(("is a capture of %s (link type %d). RoCEv2 is read from Ethernet, raw IP,"
                        + " loopback and Linux cooked captures: record it with tcpdump -i any -w out.pcap")
                .formatted(name, number));
    }

    String title() {
        return title;
    }

    int headerBytes() {
        return headerBytes;
    }

    /**
     * Returns the EtherType. Raw IP has none and loopback has a host-specific address family, so there the IP version
     * decides.
     */
    int etherType(CapturedFrame frame) {
        if (etherTypeOffset >= 0) {
            return frame.u16(etherTypeOffset);
        }
        return frame.u8(headerBytes) >>> 4 == 6 ? Dissector.IPV6 : Dissector.IPV4;
    }

    /** Identifies where a frame was recorded: the interface and the direction, as far as the capture has them. */
    long capturePoint(CapturedFrame frame) {
        long place = switch (this) {
            case SLL -> frame.u16(0);
            case SLL2 -> Integer.toUnsignedLong(frame.int32(4)) << 8 | frame.u8(10);
            case ETHERNET, LOOPBACK, RAW -> 0;
        };
        return (long) frame.interfaceId << 40 | place;
    }
}

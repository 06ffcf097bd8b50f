package io.jrxe.wire;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/**
 * Why a packet's ICRC is wrong. It is found by making, one by one, the mistakes that new implementations make, which
 * costs some dozens of CRCs. So it is for the first bad packet, not for each.
 *
 * @param expected the right ICRC, as its four bytes read on the wire
 * @param actual the packet's last four bytes, read in the same way
 * @param idIsKnown false if a socket hid the IPv4 Identification, and {@code expected} is for ID 0
 * @param mistake what the sender did, as a clause, or null if no usual mistake explains the ICRC
 */
public record IcrcDiagnosis(
        int expected,
        int actual,
        boolean idIsKnown,
        @Nullable String mistake) {
    /** Diagnoses a datagram that has at least a BTH and an ICRC, and whose ICRC has been found wrong. */
    public static IcrcDiagnosis of(Datagram datagram) {
        Search search = new Search(datagram);
        return new IcrcDiagnosis(
                Integer.reverseBytes(search.right),
                Integer.reverseBytes(search.received),
                !search.idIsHidden,
                search.findMistake());
    }

    /** The expected and the actual ICRC, and the mistake or else the likely causes, in sentences. */
    public String describe() {
        String values =
                "Expected ICRC 0x%08x%s, actual 0x%08x.".formatted(expected, idIsKnown ? "" : " (for IP ID 0)", actual);
        return mistake == null
                ? values + " No usual mistake explains that, so the packet was corrupted, or NAT changed its addresses"
                        + " or ports."
                : values + " The sender " + mistake + ".";
    }

    /** A field that routers may change, and that the ICRC therefore takes as all ones. */
    private record VariantField(String name, int offset, int mask, int bytes) {
        void fill(byte[] packet, boolean ones) {
            for (int i = 0; i < bytes; i++) {
                int bits = mask >>> (Byte.SIZE * (bytes - 1 - i));
                packet[offset + i] = (byte) (ones ? packet[offset + i] | bits : packet[offset + i] & ~bits);
            }
        }
    }

    private static final class Search {
        private static final byte[] LRH_ONES = {-1, -1, -1, -1, -1, -1, -1, -1};
        private static final byte[] NOTHING = {};

        private final byte[] packet;
        private final int bthOffset;
        private final int payloadBytes;
        private final boolean isIpv4;
        private final boolean idIsHidden;
        private final List<VariantField> variantFields;
        private final int received;
        private final int right;

        Search(Datagram datagram) {
            isIpv4 = datagram.source().isIpv4();
            idIsHidden = isIpv4 && !datagram.hasIpHeader();
            payloadBytes = datagram.length();
            bthOffset = IpHeader.bytes(datagram) + IpHeader.UDP_BYTES;
            ByteBuffer whole = ByteBuffer.wrap(IpHeader.wholePacket(datagram, 0));
            packet = Arrays.copyOf(whole.array(), whole.capacity() - Packet.ICRC_BYTES);
            received = Integer.reverseBytes(whole.getInt(packet.length));
            variantFields = variantFields();
            right = crc(new CRC32(), LRH_ONES, masked(variantFields, true));
        }

        private List<VariantField> variantFields() {
            List<VariantField> fields = new ArrayList<>();
            if (isIpv4) {
                fields.add(new VariantField("the type of service", 1, 0xFF, 1));
                fields.add(new VariantField("the TTL", 8, 0xFF, 1));
                fields.add(new VariantField("the IP checksum", 10, 0xFFFF, 2));
            } else {
                fields.add(new VariantField("the traffic class", 0, 0x0FF0, 2));
                fields.add(new VariantField("the flow label", 1, 0x0F_FFFF, 3));
                fields.add(new VariantField("the hop limit", 7, 0xFF, 1));
            }
            fields.add(new VariantField("the UDP checksum", bthOffset - 2, 0xFFFF, 2));
            fields.add(new VariantField("byte 4 of the BTH", bthOffset + 4, 0xFF, 1));
            return fields;
        }

        @Nullable
        String findMistake() {
            if (received == 0) {
                return "left it zero, and must compute it";
            }
            // Solving for an ID explains one wrong ICRC in 65,536 by chance, so an exact match goes first.
            String mistake = findMistake(/* forAnyId= */ false);
            if (mistake != null || !isIpv4 || payloadBytes > Packet.MAX_BYTES) {
                return mistake;
            }
            return idIsHidden ? findMistake(/* forAnyId= */ true) : otherIdOrFlags();
        }

        private @Nullable String findMistake(boolean forAnyId) {
            byte[] masked = masked(variantFields, true);
            if (matches(Integer.reverseBytes(received) ^ right, forAnyId)) {
                return "has its bytes swapped: the CRC's least significant byte goes first";
            }
            if (matches(~received ^ right, forAnyId)) {
                return "did not invert the CRC at the end";
            }
            if (matches(Integer.reverse(received) ^ right, forAnyId)
                    || matches(Integer.reverse(Integer.reverseBytes(received)) ^ right, forAnyId)) {
                return "has its bits reversed: they go in the order of Ethernet's FCS";
            }
            if (matches(received ^ crc(new CRC32(), NOTHING, masked), forAnyId)) {
                return "left out the eight bytes of ones that go before the IP header";
            }
            // Starting from zero is the same as starting from ones with the first four bytes inverted.
            if (matches(received ^ crc(new CRC32(), new byte[] {0, 0, 0, 0, -1, -1, -1, -1}, masked), forAnyId)) {
                return "started the CRC from zero, and not from all ones";
            }
            return forAnyId ? null : mistakeInCoverage(masked);
        }

        private @Nullable String mistakeInCoverage(byte[] masked) {
            if (received == crc(new CRC32C(), LRH_ONES, masked)) {
                return "used the polynomial of CRC-32C, and not that of Ethernet's CRC-32";
            }
            byte[] fromBth = Arrays.copyOfRange(masked, bthOffset, masked.length);
            if (received == crc(new CRC32(), NOTHING, fromBth)
                    || received == crc(new CRC32(), LRH_ONES, fromBth)
                    || received == crc(new CRC32(), NOTHING, Arrays.copyOfRange(packet, bthOffset, packet.length))) {
                return "left out the IP and UDP headers";
            }
            int padBytes = (packet[bthOffset + 1] >>> 4) & 3;
            if (padBytes > 0
                    && received == crc(new CRC32(), LRH_ONES, Arrays.copyOf(masked, masked.length - padBytes))) {
                return "left out the pad bytes";
            }
            if (received == crc(new CRC32(), LRH_ONES, masked(variantFields, false))) {
                return "took the fields that routers may change as zeros, and not as ones";
            }
            return unmaskedFields();
        }

        private @Nullable String unmaskedFields() {
            for (int subset = 1; subset < 1 << variantFields.size(); subset++) {
                List<VariantField> kept = new ArrayList<>();
                List<VariantField> forgotten = new ArrayList<>();
                for (int i = 0; i < variantFields.size(); i++) {
                    ((subset >>> i & 1) == 0 ? kept : forgotten).add(variantFields.get(i));
                }
                if (received == crc(new CRC32(), LRH_ONES, masked(kept, true))) {
                    return forgotten.stream()
                            .map(VariantField::name)
                            .collect(Collectors.joining(" and ", "did not take ", " as all ones"));
                }
            }
            return null;
        }

        private @Nullable String otherIdOrFlags() {
            int error = Icrc.errorInIdAndFlags(received ^ right, payloadBytes);
            int header = ByteBuffer.wrap(packet).getInt(IpHeader.IPV4_ID_OFFSET);
            String otherId =
                    "computed it for IP ID %d, but the header has %d".formatted((header ^ error) >>> 16, header >>> 16);
            String otherFlag = (header & IpHeader.DONT_FRAGMENT) == 0
                    ? "computed it with Don't Fragment set, but the header has that flag clear"
                    : "computed it with Don't Fragment clear, but the header has that flag set";
            return switch (error & 0xFFFF) {
                case 0 -> error == 0 ? null : otherId;
                case IpHeader.DONT_FRAGMENT -> error >>> 16 == 0 ? otherFlag : otherId + ", and " + otherFlag;
                default -> null;
            };
        }

        private boolean matches(int difference, boolean forAnyId) {
            return forAnyId ? (Icrc.errorInIdAndFlags(difference, payloadBytes) & 0xFFFF) == 0 : difference == 0;
        }

        private byte[] masked(List<VariantField> fields, boolean ones) {
            byte[] copy = packet.clone();
            fields.forEach(field -> field.fill(copy, ones));
            return copy;
        }

        private static int crc(Checksum checksum, byte[] prefix, byte[] bytes) {
            checksum.update(prefix);
            checksum.update(bytes);
            return (int) checksum.getValue();
        }
    }
}

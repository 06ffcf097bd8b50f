package io.jrxe.interop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** Reads pcap files and computes the ICRC. It shares no code with jrxe, so that it is an independent check. */
final class WireCapture {
    static final int BTH_AND_ICRC_BYTES = 16;

    private static final byte FIRST_MAGIC_BYTE = (byte) 0xA1;
    private static final int FILE_HEADER_BYTES = 24;
    private static final int RECORD_HEADER_BYTES = 16;
    private static final int ETHERNET = 1;
    private static final int ETHERNET_BYTES = 14;
    private static final int UDP_BYTES = 8;

    private WireCapture() {}

    /** Returns the RoCEv2 packets in a capture of UDP over Ethernet or raw IP. */
    static List<IpPacket> read(Path file) {
        ByteBuffer pcap;
        try {
            pcap = ByteBuffer.wrap(Files.readAllBytes(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        pcap.order(pcap.get(0) == FIRST_MAGIC_BYTE ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        int linkBytes = pcap.getInt(20) == ETHERNET ? ETHERNET_BYTES : 0;
        List<IpPacket> frames = new ArrayList<>();
        int at = FILE_HEADER_BYTES;
        while (at + RECORD_HEADER_BYTES <= pcap.limit()) {
            int start = at + RECORD_HEADER_BYTES;
            at = start + pcap.getInt(at + 8);
            if (at <= pcap.limit()) { // The recorder may be in the middle of a later packet.
                frames.add(new IpPacket(pcap.slice(start + linkBytes, at - start - linkBytes)));
            }
        }
        frames.removeIf(frame -> !frame.isRoce());
        return frames;
    }

    /** A packet, from its IP header on. */
    record IpPacket(ByteBuffer bytes) {
        private boolean isIpv4() {
            return bytes.get(0) >> 4 == 4;
        }

        private int udp() {
            return isIpv4() ? 20 : 40;
        }

        private boolean isRoce() {
            return bytes.getChar(udp() + 2) == 4791;
        }

        boolean isFrom(String address) {
            ByteBuffer source = isIpv4() ? bytes.slice(12, 4) : bytes.slice(8, 16);
            return source.equals(ByteBuffer.wrap(InetAddress.ofLiteral(address).getAddress()));
        }

        int identification() {
            return bytes.getChar(4);
        }

        boolean forbidsFragments() {
            return (bytes.get(6) & 0x40) != 0;
        }

        int typeOfService() {
            return bytes.get(1) & 0xFF;
        }

        int udpPayloadBytes() {
            return bytes.getChar(udp() + 4) - UDP_BYTES;
        }

        int icrc() {
            return Integer.reverseBytes(bytes.getInt(udp() + UDP_BYTES + udpPayloadBytes() - 4));
        }

        boolean hasRightIcrc() {
            byte[] covered = new byte[udp() + UDP_BYTES + udpPayloadBytes() - 4];
            bytes.get(0, covered);
            IntStream changedByRouters = isIpv4() ? IntStream.of(1, 8, 10, 11) : IntStream.of(1, 2, 3, 7);
            IntStream checksumAndCongestionBits = IntStream.of(udp() + 6, udp() + 7, udp() + UDP_BYTES + 4);
            IntStream.concat(changedByRouters, checksumAndCongestionBits).forEach(index -> covered[index] = -1);
            if (!isIpv4()) {
                covered[0] = 0x6F;
            }
            var crc = new CRC32();
            crc.update(new byte[] {-1, -1, -1, -1, -1, -1, -1, -1});
            crc.update(covered);
            return (int) crc.getValue() == icrc();
        }
    }
}

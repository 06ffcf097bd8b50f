package io.jrxe.link.frame;

import io.jrxe.observe.Drop;
import io.jrxe.observe.DropReporter;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.IpHeader;
import io.jrxe.wire.PacketBuffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Checks a frame as a host's IP stack would, finds the RoCEv2 packet in it, and answers ARP and ping. What is meant as
 * RoCE and cannot be taken is a counted drop. A host's other traffic is ignored.
 */
final class FrameReader {
    private static final int ETHER_TYPE_OFFSET = 2 * Neighbours.MAC_BYTES;
    private static final int VLAN = 0x8100;
    private static final int SERVICE_VLAN = 0x88A8;
    private static final int VLAN_TAG_BYTES = 4;
    private static final int MAX_VLAN_TAGS = 2;
    private static final int IPV6 = 0x86DD;
    private static final int ROCE_V1 = 0x8915;
    private static final int ARP_BYTES = 28;
    private static final int PLAIN_IPV4 = 0x45;
    private static final int FRAGMENT_BITS = 0x3FFF;
    private static final int ICMP = 1;
    private static final int ECHO_REQUEST = 8;
    private static final long IPV4_MAPPED = 0xFFFF_0000_0000L;

    private final Gid own;
    private final int udpPort;
    private final Neighbours neighbours;
    private final FrameWriter writer;
    private final DropReporter drops;
    private final Datagram datagram = new Datagram();

    // The frame at hand.
    private PacketBuffer buffer = PacketBuffer.EMPTY;
    private ByteBuffer bytes = buffer.bytes();
    private int start;
    private int end;

    FrameReader(Gid own, int udpPort, Neighbours neighbours, FrameWriter writer, DropReporter drops) {
        this.own = own;
        this.udpPort = udpPort;
        this.neighbours = neighbours;
        this.writer = writer;
        this.drops = drops;
    }

    /** Returns the frame's datagram if that is for the device. It is valid as long as the frame is. */
    @Nullable
    Datagram read(PacketBuffer frames, int frameStart, int frameBytes) {
        buffer = frames;
        bytes = frames.bytes();
        start = frameStart;
        end = frameStart + frameBytes;
        int typeAt = start + ETHER_TYPE_OFFSET;
        for (int tags = 0; tags < MAX_VLAN_TAGS && (u16(typeAt) == VLAN || u16(typeAt) == SERVICE_VLAN); tags++) {
            typeAt += VLAN_TAG_BYTES;
        }
        int payload = typeAt + Short.BYTES;
        switch (u16(typeAt)) {
            case FrameWriter.IPV4 -> {
                return readIpv4(payload);
            }
            case FrameWriter.ARP -> readArp(payload);
            case ROCE_V1 -> drop(Drop.OTHER_PROTOCOL, "RoCEv1");
            case IPV6 -> {
                if (u16(payload + 6) >>> 8 == IpHeader.UDP_PROTOCOL
                        && u16(payload + IpHeader.IPV6_BYTES + 2) == udpPort) {
                    drop(Drop.OTHER_PROTOCOL, "RoCEv2 over IPv6");
                }
            }
            case -1 -> drop(Drop.SHORT_FRAME);
            default -> readOtherType(u16(typeAt));
        }
        return null;
    }

    /** A model that sends a preamble or no Ethernet header at all would otherwise be met with silence. */
    private void readOtherType(int etherType) {
        boolean isForGroup = (bytes.get(start) & 1) != 0;
        int firstByte = bytes.get(start) & 0xFF;
        if (!isForGroup || firstByte == PLAIN_IPV4 || firstByte == 0x55) {
            drop(Drop.UNKNOWN_ETHER_TYPE, etherType);
        }
    }

    private void readArp(int arp) {
        if (end - arp < ARP_BYTES) {
            drop(Drop.SHORT_FRAME);
        } else if ((bytes.getLong(arp) & ~0xFFFFL) == FrameWriter.ARP_PREFIX) {
            Gid sender = address(arp + 14);
            learn(sender, arp);
            if (u16(arp + 6) == FrameWriter.ARP_REQUEST && address(arp + 24).equals(own)) {
                writer.sendArpReply(sender, buffer.copyOfRange(arp + 8, Neighbours.MAC_BYTES));
            }
        }
    }

    private @Nullable Datagram readIpv4(int ip) {
        if (end - ip < IpHeader.IPV4_BYTES) {
            return drop(Drop.SHORT_FRAME);
        }
        int protocol = bytes.get(ip + 9) & 0xFF;
        Gid destination = address(ip + 16);
        int firstByte = bytes.get(ip) & 0xFF;
        if (firstByte >>> 4 == 4 && protocol != IpHeader.UDP_PROTOCOL && protocol != ICMP) {
            return null;
        }
        int ipBytes = u16(ip + 2);
        if (firstByte != PLAIN_IPV4) {
            return drop(Drop.BAD_IP_HEADER, firstByte);
        } else if (ipBytes < IpHeader.IPV4_BYTES + IpHeader.UDP_BYTES || ipBytes > end - ip) {
            return drop(Drop.SHORT_FRAME);
        } else if (IpHeader.checksum(bytes, ip, IpHeader.IPV4_BYTES, 0) != 0) {
            int actual = u16(ip + 10);
            return drop(
                    Drop.BAD_IP_CHECKSUM, IpHeader.checksum(bytes, ip, IpHeader.IPV4_BYTES, 0xFFFF - actual), actual);
        } else if ((u16(ip + 6) & FRAGMENT_BITS) != 0) {
            return drop(Drop.FRAGMENT);
        }
        learn(address(ip + 12), ip);
        if (protocol == IpHeader.UDP_PROTOCOL) {
            return readUdp(ip, ipBytes - IpHeader.IPV4_BYTES, destination);
        }
        if (destination.equals(own) && bytes.get(ip + IpHeader.IPV4_BYTES) == ECHO_REQUEST) {
            writer.sendEchoReply(address(ip + 12), ByteBuffer.wrap(buffer.copyOfRange(ip, ipBytes)));
        }
        return null;
    }

    private @Nullable Datagram readUdp(int ip, int udpBytes, Gid destination) {
        int udp = ip + IpHeader.IPV4_BYTES;
        int port = u16(udp + 2);
        if (port != udpPort) {
            return destination.equals(own) ? drop(Drop.OTHER_PORT, port, udpPort) : null;
        } else if (!destination.equals(own) && !destination.isMulticast()) {
            return drop(Drop.OTHER_DESTINATION, destination, own);
        } else if (u16(udp + 4) != udpBytes) {
            return drop(Drop.BAD_UDP_LENGTH, u16(udp + 4), udpBytes);
        }
        int addressBytes = 2 * Integer.BYTES;
        if (u16(udp + 6) != 0
                && IpHeader.checksum(
                                bytes, udp - addressBytes, addressBytes + udpBytes, IpHeader.UDP_PROTOCOL + udpBytes)
                        != 0) {
            return drop(Drop.BAD_UDP_CHECKSUM, u16(udp + 6));
        }
        return datagram.payload(buffer, udp + IpHeader.UDP_BYTES, udpBytes - IpHeader.UDP_BYTES)
                .from(address(ip + 12), u16(udp))
                .to(destination, port)
                .trafficClass(bytes.get(ip + 1) & 0xFF)
                .withIpHeader();
    }

    private void learn(Gid sender, int payloadStart) {
        neighbours.learn(sender, buffer.copyOfRange(start, payloadStart - Short.BYTES - start));
    }

    private @Nullable Datagram drop(Drop drop, Object... details) {
        if (drops.count(drop)) {
            drops.report(drop, "a frame of " + (end - start) + " bytes", details);
        }
        return null;
    }

    /** Returns -1 beyond the frame's end. */
    private int u16(int index) {
        return index + Short.BYTES <= end ? bytes.getChar(index) : -1;
    }

    private Gid address(int index) {
        return Gid.of(0, IPV4_MAPPED | Integer.toUnsignedLong(bytes.getInt(index)));
    }
}

package io.jrxe.wire;

import io.jrxe.verbs.Gid;
import java.nio.ByteBuffer;

/** Rebuilds the IP header of a datagram, which a socket hides, for UD receive buffers and captures. */
public final class IpHeader {
    public static final int IPV4_BYTES = 20;
    public static final int IPV6_BYTES = 40;
    public static final int UDP_BYTES = 8;

    public static final int UDP_PROTOCOL = 17;
    public static final int DONT_FRAGMENT = 0x4000;

    /** The Identification, which the flags and the fragment offset follow. */
    static final int IPV4_ID_OFFSET = 4;

    /** Linux's default, which its CM also gives multicast packets, where a socket would give them 1. */
    public static final int HOP_LIMIT = 64;

    private IpHeader() {}

    public static int bytes(Datagram datagram) {
        return datagram.source().isIpv4() ? IPV4_BYTES : IPV6_BYTES;
    }

    /** Writes {@link #bytes} bytes at {@code offset}. The hop limit is the usual initial one, not that observed. */
    public static void write(Datagram datagram, int ipId, ByteBuffer target, int offset) {
        Gid source = datagram.source();
        Gid destination = datagram.destination();
        int udpBytes = UDP_BYTES + datagram.length();
        if (source.isIpv4()) {
            target.putInt(offset, (0x45 << 24) | (datagram.trafficClass() << 16) | (IPV4_BYTES + udpBytes));
            target.putInt(offset + 4, (ipId << 16) | DONT_FRAGMENT);
            target.putInt(offset + 8, (HOP_LIMIT << 24) | (UDP_PROTOCOL << 16));
            target.putInt(offset + 12, (int) source.low()).putInt(offset + 16, (int) destination.low());
            target.putShort(offset + 10, checksum(target, offset, IPV4_BYTES, 0));
        } else {
            target.putInt(offset, (6 << 28) | (datagram.trafficClass() << 20));
            target.putInt(offset + 4, (udpBytes << 16) | (UDP_PROTOCOL << 8) | HOP_LIMIT);
            target.putLong(offset + 8, source.high()).putLong(offset + 16, source.low());
            target.putLong(offset + 24, destination.high()).putLong(offset + 32, destination.low());
        }
    }

    /**
     * A copy of the datagram behind its IP and UDP headers: those that it {@linkplain Datagram#hasIpHeader has}, or
     * else rebuilt ones with this ID and no UDP checksum.
     */
    public static byte[] wholePacket(Datagram datagram, int ipId) {
        int headerBytes = bytes(datagram) + UDP_BYTES;
        if (datagram.hasIpHeader()) {
            return datagram.buffer().copyOfRange(datagram.ipHeaderStart(), headerBytes + datagram.length());
        }
        ByteBuffer packet = ByteBuffer.allocate(headerBytes + datagram.length());
        write(datagram, ipId, packet, 0);
        return packet.position(bytes(datagram))
                .putShort((short) datagram.sourcePort())
                .putShort((short) datagram.destinationPort())
                .putInt((UDP_BYTES + datagram.length()) << 16)
                .put(datagram.buffer().range(datagram.start(), datagram.length()))
                .array();
    }

    /** The Internet checksum (RFC 1071) of some bytes and of a sum of 16-bit words. Right bytes give 0. */
    public static short checksum(ByteBuffer bytes, int start, int length, long initialSum) {
        long sum = initialSum;
        for (int i = 0; i + 1 < length; i += 2) {
            sum += bytes.getChar(start + i);
        }
        if (length % 2 == 1) {
            sum += (bytes.get(start + length - 1) & 0xFF) << Byte.SIZE;
        }
        while (sum > 0xFFFF) {
            sum = (sum & 0xFFFF) + (sum >>> 16);
        }
        return (short) ~sum;
    }
}

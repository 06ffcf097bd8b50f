package io.jrxe.wire;

import io.jrxe.verbs.Gid;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/**
 * The invariant CRC, which also covers the IPv4 Identification: a field that a UDP socket can neither set nor see.
 *
 * <p>A sender must know the ID that its packet will get. A receiver solves for it: CRC-32 is linear, so the difference
 * between the received ICRC and the one for a guessed ID, divided by the right power of x, is the error in the ID and
 * in the flags that follow it. The flags are known, which leaves 16 bits of checking on IPv4. A datagram that
 * {@linkplain Datagram#hasIpHeader has its IP header} is checked exactly. An instance is for one thread at a time.
 */
public final class Icrc {
    /** What {@link #verify} returns if the ICRC is wrong for every IP ID. */
    public static final int MISMATCH = -1;

    // Polynomials are in the CRC's reflected form, where the top bit is x^0.
    private static final int POLYNOMIAL = 0xEDB8_8320;
    private static final int ONE = 0x8000_0000;
    private static final int INVERSE_OF_X = 0xDB71_0641;
    /** From the ID to the end of the UDP header, less the ICRC, which the datagram's length counts. */
    private static final int BYTES_FROM_ID = 20;

    private static final int FLUSH_HEADER_BYTES = Opcode.RC_FLUSH.headerBytes();

    private static final int[] DIVISOR_BY_LENGTH = divisors();

    private final CRC32 crc = new CRC32();
    private final byte[] masked = new byte[8 + IpHeader.IPV6_BYTES + IpHeader.UDP_BYTES + Packet.BTH_BYTES];
    private final ByteBuffer header = ByteBuffer.wrap(masked);
    private final boolean acceptClearDontFragment;

    public Icrc() {
        this(false);
    }

    /** Accepting packets without DF, which RoCEv2 forbids, lets two single-bit errors through. */
    public Icrc(boolean acceptClearDontFragment) {
        this.acceptClearDontFragment = acceptClearDontFragment;
    }

    /** Fills the datagram's last four bytes, for an IP header with this ID and DF set. */
    public void write(Datagram datagram, int ipId) {
        int icrc = compute(datagram, (ipId << 16) | IpHeader.DONT_FRAGMENT, isFlush(datagram) ? FLUSH_HEADER_BYTES : 0);
        datagram.buffer().bytes().putInt(icrcOffset(datagram), Integer.reverseBytes(icrc));
    }

    /** Returns the IP ID for which the ICRC is right (0 on IPv6), or {@link #MISMATCH}. Needs a BTH and an ICRC. */
    public int verify(Datagram datagram) {
        int ipId = verify(datagram, 0);
        return ipId == MISMATCH && isFlush(datagram) ? verify(datagram, FLUSH_HEADER_BYTES) : ipId;
    }

    /**
     * rxe runs the CRC over the headers of a FLUSH a second time, and drops a FLUSH whose ICRC follows the
     * specification. rxe is the peer that FLUSH is used with, so we compute the ICRC as it does, and accept either
     * form.
     */
    private static boolean isFlush(Datagram datagram) {
        return datagram.length() == FLUSH_HEADER_BYTES + Packet.ICRC_BYTES
                && datagram.buffer().bytes().get(datagram.start()) == Opcode.RC_FLUSH.code();
    }

    private int verify(Datagram datagram, int repeatedBytes) {
        int received = Integer.reverseBytes(datagram.buffer().bytes().getInt(icrcOffset(datagram)));
        if (datagram.hasIpHeader() && datagram.source().isIpv4()) {
            int idAndFlags = datagram.buffer().bytes().getInt(datagram.ipHeaderStart() + IpHeader.IPV4_ID_OFFSET);
            boolean allowed = acceptClearDontFragment || (idAndFlags & IpHeader.DONT_FRAGMENT) != 0;
            return allowed && received == compute(datagram, idAndFlags, repeatedBytes) ? idAndFlags >>> 16 : MISMATCH;
        }
        int guess = datagram.source().isIpv4() ? datagram.likelyIpId() : 0;
        int difference = received ^ compute(datagram, (guess << 16) | IpHeader.DONT_FRAGMENT, repeatedBytes);
        if (difference == 0) {
            return guess;
        }
        if (!datagram.source().isIpv4() || datagram.length() > Packet.MAX_BYTES) {
            return MISMATCH;
        }
        int error = errorInIdAndFlags(difference, datagram.length() + repeatedBytes);
        int flags = error & 0xFFFF;
        boolean explained = flags == 0 || (acceptClearDontFragment && flags == IpHeader.DONT_FRAGMENT);
        return explained ? guess ^ (error >>> 16) : MISMATCH;
    }

    /**
     * The bits of an IPv4 header's second word that must flip to change the ICRC by {@code difference}, for a UDP
     * payload of at most {@link Packet#MAX_BYTES}.
     */
    static int errorInIdAndFlags(int difference, int payloadBytes) {
        return Integer.reverseBytes(multiply(difference, DIVISOR_BY_LENGTH[payloadBytes]));
    }

    /** Fields that routers may change count as all ones (rxe: rxe_icrc_hdr). */
    private int compute(Datagram datagram, int idAndFlags, int repeatedBytes) {
        Gid source = datagram.source();
        Gid destination = datagram.destination();
        int udpBytes = IpHeader.UDP_BYTES + datagram.length();
        header.clear().putLong(-1);
        if (source.isIpv4()) {
            header.putInt(0x45FF_0000 | (IpHeader.IPV4_BYTES + udpBytes)).putInt(idAndFlags);
            header.putInt(0xFF00_FFFF | (IpHeader.UDP_PROTOCOL << 16));
            header.putInt((int) source.low()).putInt((int) destination.low());
        } else {
            header.putInt(0x6FFF_FFFF).putInt((udpBytes << 16) | (IpHeader.UDP_PROTOCOL << 8) | 0xFF);
            header.putLong(source.high())
                    .putLong(source.low())
                    .putLong(destination.high())
                    .putLong(destination.low());
        }
        header.putInt((datagram.sourcePort() << 16) | datagram.destinationPort())
                .putInt((udpBytes << 16) | 0xFFFF);
        ByteBuffer packet = datagram.buffer().bytes();
        int start = datagram.start();
        header.putLong(packet.getLong(start) | 0xFF00_0000L).putInt(packet.getInt(start + 8));

        crc.reset();
        crc.update(masked, 0, header.position());
        crc.update(datagram.buffer()
                .range(start + Packet.BTH_BYTES, datagram.length() - Packet.BTH_BYTES - Packet.ICRC_BYTES));
        if (repeatedBytes > 0) {
            crc.update(datagram.buffer().range(start, repeatedBytes));
        }
        return (int) crc.getValue();
    }

    private static int icrcOffset(Datagram datagram) {
        return datagram.start() + datagram.length() - Packet.ICRC_BYTES;
    }

    private static int multiply(int a, int b) {
        int product = 0;
        for (int i = 0; i < Integer.SIZE; i++, a <<= 1) {
            product ^= b & (a >> 31);
            b = (b >>> 1) ^ (POLYNOMIAL & -(b & 1));
        }
        return product;
    }

    /** For each datagram length L, x to the power -8 (L + 20). */
    private static int[] divisors() {
        int[] table = new int[Packet.MAX_BYTES + 1];
        int power = ONE;
        for (int length = -BYTES_FROM_ID; length < table.length; length++) {
            if (length >= 0) {
                table[length] = power;
            }
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                power = (power << 1) ^ (INVERSE_OF_X & (power >> 31));
            }
        }
        return table;
    }
}

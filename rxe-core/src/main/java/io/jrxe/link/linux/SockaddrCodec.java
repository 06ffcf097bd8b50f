package io.jrxe.link.linux;

import io.jrxe.verbs.Gid;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes and reads {@code sockaddr_in} and {@code sockaddr_in6} on a little-endian machine. */
final class SockaddrCodec {
    static final int AF_INET = 2;
    static final int AF_INET6 = 10;
    static final int MAX_BYTES = 28;

    private static final int IPV4_BYTES = 16;
    private static final int PORT = 2;
    private static final int IPV4_ADDRESS = 4;
    private static final int IPV6_FLOW = 4;
    private static final int IPV6_ADDRESS = 8;
    private static final int IPV6_ZONE = 24;
    private static final int CACHE_BITS = 12;

    /** Senders seen lately, so that a datagram costs no new GID. A flood of addresses only replaces entries. */
    private final @Nullable Gid[] known = new Gid[1 << CACHE_BITS];

    /** Returns the length written. */
    static int write(ByteBuffer target, int at, Gid gid, int port, int zone) {
        target.putShort(at + PORT, Short.reverseBytes((short) port));
        if (gid.isIpv4()) {
            target.putShort(at, (short) AF_INET).putInt(at + IPV4_ADDRESS, Integer.reverseBytes((int) gid.low()));
            return IPV4_BYTES;
        }
        target.putShort(at, (short) AF_INET6).putInt(at + IPV6_FLOW, 0).putInt(at + IPV6_ZONE, zone);
        target.putLong(at + IPV6_ADDRESS, Long.reverseBytes(gid.high()));
        target.putLong(at + IPV6_ADDRESS + 8, Long.reverseBytes(gid.low()));
        return MAX_BYTES;
    }

    static int port(ByteBuffer source, int at) {
        return Character.reverseBytes(source.getChar(at + PORT));
    }

    Gid gid(ByteBuffer source, int at) {
        long high = 0;
        long low;
        if (source.getShort(at) == AF_INET) {
            low = (0xFFFFL << 32) | Integer.toUnsignedLong(Integer.reverseBytes(source.getInt(at + IPV4_ADDRESS)));
        } else {
            high = Long.reverseBytes(source.getLong(at + IPV6_ADDRESS));
            low = Long.reverseBytes(source.getLong(at + IPV6_ADDRESS + 8));
        }
        int slot = (int) (((high * 31 + low) * 0x9E37_79B9_7F4A_7C15L) >>> (Long.SIZE - CACHE_BITS));
        Gid gid = known[slot];
        if (gid == null || gid.low() != low || gid.high() != high) {
            gid = Gid.of(high, low);
            known[slot] = gid;
        }
        return gid;
    }
}

package io.jrxe.verbs;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;

/** Reads the global route header (GRH): the 40 bytes that precede the payload in every UD receive buffer. */
public final class Grh {
    /** The length of the header. An IPv6 header fills it; an IPv4 header follows 20 zero bytes. */
    public static final int BYTES = 40;

    private Grh() {}

    /** Returns the source GID of the datagram in {@code buffer}. */
    public static Gid source(MemorySegment buffer) {
        return address(buffer, 32, 8);
    }

    /** Returns the destination GID of the datagram in {@code buffer}, which may be a multicast group. */
    public static Gid destination(MemorySegment buffer) {
        return address(buffer, 36, 24);
    }

    private static Gid address(MemorySegment buffer, int ipv4Offset, int ipv6Offset) {
        Arguments.inRange("The length of a UD receive buffer", buffer.byteSize(), BYTES, Long.MAX_VALUE);
        ByteBuffer header = ByteBuffer.wrap(buffer.asSlice(0, BYTES).toArray(ValueLayout.JAVA_BYTE));
        return (header.get(0) & 0xF0) == 0x60
                ? Gid.of(header.getLong(ipv6Offset), header.getLong(ipv6Offset + 8))
                : Gid.of(0, (0xFFFFL << 32) | Integer.toUnsignedLong(header.getInt(ipv4Offset)));
    }
}

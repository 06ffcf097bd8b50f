package io.jrxe.verbs;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A RoCEv2 global identifier: an IPv6 address, or an IPv4 address in the form {@code ::ffff:a.b.c.d}. Immutable. */
public final class Gid {
    /** The length of the binary form. */
    public static final int BYTES = 16;

    private static final long IPV4_PREFIX = 0xFFFFL << 32;

    private final long high;
    private final long low;

    private Gid(long high, long low) {
        this.high = high;
        this.low = low;
    }

    /** Returns the GID of an IP address. */
    public static Gid of(InetAddress address) {
        ByteBuffer bytes = ByteBuffer.wrap(address.getAddress());
        return address instanceof Inet4Address
                ? new Gid(0, IPV4_PREFIX | Integer.toUnsignedLong(bytes.getInt()))
                : of(bytes.array());
    }

    /** Returns the GID with these 16 bytes, in network order. */
    public static Gid of(byte[] bytes) {
        Arguments.inRange("The length of a GID", bytes.length, BYTES, BYTES);
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return new Gid(buffer.getLong(), buffer.getLong());
    }

    /** Returns the GID with these halves, each read as a big-endian number. */
    public static Gid of(long high, long low) {
        return new Gid(high, low);
    }

    /** Returns the first eight bytes, the subnet prefix. */
    public long high() {
        return high;
    }

    /** Returns the last eight bytes. An IPv4 address is the low 32 bits. */
    public long low() {
        return low;
    }

    /** Tells whether packets for this GID travel over IPv4. */
    public boolean isIpv4() {
        return high == 0 && low >>> 32 == 0xFFFF;
    }

    /** Tells whether this names a multicast group. */
    public boolean isMulticast() {
        return isIpv4() ? (int) low >>> 28 == 0xE : high >>> 56 == 0xFF;
    }

    /** Returns the 16 bytes, in network order. */
    public byte[] toBytes() {
        return ByteBuffer.allocate(BYTES).putLong(high).putLong(low).array();
    }

    /** Returns the IP address. */
    public InetAddress address() {
        try {
            return InetAddress.getByAddress(toBytes());
        } catch (UnknownHostException e) {
            throw new AssertionError("Any 16 bytes are an address", e);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Gid gid && high == gid.high && low == gid.low;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(high * 31 + low);
    }

    /** Returns the IP address as text. */
    @Override
    public String toString() {
        return address().getHostAddress();
    }
}

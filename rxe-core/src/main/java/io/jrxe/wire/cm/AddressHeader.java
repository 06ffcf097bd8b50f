package io.jrxe.wire.cm;

import io.jrxe.verbs.Gid;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What {@code rdma_cm} puts in front of a request's private data: the addresses as the connecting program named them
 * (Linux: cma_hdr). Both have one IP version. The destination's port is in the {@link ServiceId}.
 */
public record AddressHeader(Gid source, int sourcePort, Gid destination) {
    public static final int BYTES = 36;

    private static final long IPV4_PREFIX = 0xFFFFL << 32;

    /**
     * The header at the start of a REQ's or SIDR_REQ's private data, or null if it is of a kind that we do not know.
     */
    public static @Nullable AddressHeader parse(Bytes privateData) {
        ByteBuffer in = ByteBuffer.wrap(privateData.toArray());
        if (in.remaining() < BYTES || in.get() != 0) {
            return null;
        }
        int ipVersion = (in.get() & 0xFF) >>> 4;
        if (ipVersion != 4 && ipVersion != 6) {
            return null;
        }
        int port = in.getChar();
        return new AddressHeader(readAddress(in, ipVersion), port, readAddress(in, ipVersion));
    }

    /** The application's part of parsed private data. */
    public static Bytes strip(Bytes privateData) {
        return Bytes.of(Arrays.copyOfRange(privateData.toArray(), BYTES, privateData.length()));
    }

    /** The private data of a request: this header, and then the application's part. */
    public Bytes followedBy(Bytes applicationData) {
        ByteBuffer out = ByteBuffer.allocate(BYTES + applicationData.length());
        out.put((byte) 0).put((byte) (destination.isIpv4() ? 0x40 : 0x60)).putChar((char) sourcePort);
        writeAddress(out, source);
        writeAddress(out, destination);
        return Bytes.of(out.put(applicationData.toArray()).array());
    }

    // An IPv4 address follows twelve zeros here, without the prefix that it has in a GID.
    private static Gid readAddress(ByteBuffer in, int ipVersion) {
        long high = in.getLong();
        long low = in.getLong();
        return ipVersion == 4 ? Gid.of(0, IPV4_PREFIX | (low & 0xFFFF_FFFFL)) : Gid.of(high, low);
    }

    private static void writeAddress(ByteBuffer out, Gid address) {
        out.putLong(address.high()).putLong(address.isIpv4() ? address.low() & ~IPV4_PREFIX : address.low());
    }
}

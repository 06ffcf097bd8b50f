package io.jrxe.daemon.abi;

import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.Libc;
import io.jrxe.verbs.Gid;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads and writes a {@code sockaddr_in} or {@code sockaddr_in6}, in the room of the latter. */
public final class Sockaddrs {
    private static final int PORT = 2;
    private static final int IPV4_ADDRESS = 4;
    private static final int IPV6_ADDRESS = 8;
    private static final int IPV6_ZONE = 24;

    private Sockaddrs() {}

    /** Returns null if the family is 0. */
    public static @Nullable InetSocketAddress readIfAny(ByteBuffer struct) {
        return struct.getShort(0) == 0 ? null : read(struct);
    }

    public static InetSocketAddress read(ByteBuffer struct) {
        int family = struct.getShort(0);
        if (family != Libc.AF_INET && family != Libc.AF_INET6) {
            throw Errno.invalid("An address is of the family AF_INET or AF_INET6, not " + family + ".");
        }
        byte[] bytes = new byte[family == Libc.AF_INET ? Integer.BYTES : Gid.BYTES];
        struct.get(family == Libc.AF_INET ? IPV4_ADDRESS : IPV6_ADDRESS, bytes);
        try {
            InetAddress address = InetAddress.getByAddress(bytes);
            if (address instanceof Inet6Address && address.isLinkLocalAddress() && struct.getInt(IPV6_ZONE) > 0) {
                address = Inet6Address.getByAddress(null, bytes, struct.getInt(IPV6_ZONE));
            }
            return new InetSocketAddress(address, Character.reverseBytes(struct.getChar(PORT)));
        } catch (UnknownHostException e) {
            throw new AssertionError("Any 4 or 16 bytes are an address", e);
        }
    }

    /** Null leaves the struct empty. */
    public static void write(ByteBuffer struct, @Nullable InetSocketAddress socket) {
        if (socket == null) {
            return;
        }
        struct.putShort(PORT, Short.reverseBytes((short) socket.getPort()));
        if (socket.getAddress() instanceof Inet6Address address) {
            struct.putShort(0, (short) Libc.AF_INET6)
                    .put(IPV6_ADDRESS, address.getAddress())
                    .putInt(IPV6_ZONE, address.getScopeId());
        } else {
            struct.putShort(0, (short) Libc.AF_INET)
                    .put(IPV4_ADDRESS, socket.getAddress().getAddress());
        }
    }
}

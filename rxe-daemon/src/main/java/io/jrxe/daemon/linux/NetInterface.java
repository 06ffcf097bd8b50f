package io.jrxe.daemon.linux;

import io.jrxe.link.linux.NativeStruct;
import io.jrxe.verbs.Gid;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A network interface as it is now. The JDK does not list one that has no address, so the rest comes from ioctls.
 *
 * @param macAddress in the low 48 bits
 * @param addresses IPv4 first
 */
public record NetInterface(
        String name, int index, boolean isRunning, int mtu, long macAddress, List<InetAddress> addresses) {
    private static final int SIOCGIFFLAGS = 0x8913;
    private static final int SIOCGIFMTU = 0x8921;
    private static final int SIOCGIFHWADDR = 0x8927;
    private static final int SIOCGIFINDEX = 0x8933;
    private static final int IFF_RUNNING = 0x40;
    private static final long LINK_LOCAL_PREFIX = 0xFE80L << 48;
    private static final int NAME_BYTES = 16;
    private static final int IFREQ_BYTES = 40;

    /** Returns null if there is no such interface. */
    public static @Nullable NetInterface named(String name) {
        byte[] text = name.getBytes(StandardCharsets.UTF_8);
        if (text.length >= NAME_BYTES) {
            return null;
        }
        NativeStruct request = NativeStruct.allocate(IFREQ_BYTES);
        ByteBuffer bytes = request.bytes().put(0, text);
        int socket = Libc.check(Libc.SOCKET.call(Libc.AF_INET, Libc.SOCK_DGRAM | Libc.CLOEXEC, 0), "open a socket");
        try {
            if (Libc.IOCTL.call(socket, SIOCGIFFLAGS, request.address()) < 0) {
                return null;
            }
            boolean isRunning = (bytes.getShort(NAME_BYTES) & IFF_RUNNING) != 0;
            Libc.IOCTL.call(socket, SIOCGIFINDEX, request.address());
            int index = bytes.getInt(NAME_BYTES);
            Libc.IOCTL.call(socket, SIOCGIFMTU, request.address());
            int mtu = bytes.getInt(NAME_BYTES);
            Libc.IOCTL.call(socket, SIOCGIFHWADDR, request.address());
            // The address follows two bytes that give its family.
            long macAddress = Long.reverseBytes(bytes.getLong(NAME_BYTES)) & 0xFFFF_FFFF_FFFFL;
            return new NetInterface(name, index, isRunning, mtu, macAddress, addressesOf(name));
        } finally {
            Libc.close(socket);
        }
    }

    private static List<InetAddress> addressesOf(String name) {
        try {
            NetworkInterface where = NetworkInterface.getByName(name);
            List<InetAddress> addresses =
                    where == null ? new ArrayList<>() : Collections.list(where.getInetAddresses());
            // The JDK lists the newest first.
            Collections.reverse(addresses);
            addresses.sort(Comparator.comparing(address -> address instanceof Inet6Address));
            return addresses;
        } catch (SocketException _) {
            return List.of();
        }
    }

    /** As on Linux, GID 0 comes from the MAC address, whether or not the interface has it as an address. */
    public List<Gid> gids() {
        return Stream.concat(
                        Stream.of(Gid.of(LINK_LOCAL_PREFIX, eui64())),
                        addresses.stream().map(Gid::of))
                .distinct()
                .toList();
    }

    /** The modified EUI-64 of the MAC address, which is rxe's GUID and the interface ID of its GID 0. */
    public long eui64() {
        return (((macAddress >>> 24) << 40) | 0xFF_FE00_0000L | (macAddress & 0xFF_FFFF)) ^ (2L << 56);
    }
}

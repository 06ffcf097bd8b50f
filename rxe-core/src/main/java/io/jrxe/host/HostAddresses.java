package io.jrxe.host;

import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Packet;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.PortUnreachableException;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Queries this host's interfaces and routes. Nothing here sends a packet to another host. */
public final class HostAddresses {
    static final int PROBE_BYTES = 1;
    static final InetAddress LOOPBACK = ipv4(0x7F00_0001);

    /** The room for headers that Linux's CM leaves, so that both choose the same path MTU (Linux: iboe_get_mtu). */
    private static final int HEADER_ALLOWANCE = 96;

    private HostAddresses() {}

    static InetAddress ipv4(int bits) {
        return Gid.of(0, (0xFFFFL << 32) | Integer.toUnsignedLong(bits)).address();
    }

    /** Whether an address belongs to this host. */
    public static boolean isLocal(InetAddress address) {
        return address.isLoopbackAddress() || address.isAnyLocalAddress() || interfaceOf(address) != null;
    }

    /** The interface that has this address, or null. */
    public static @Nullable NetworkInterface interfaceOf(InetAddress address) {
        try {
            boolean inLoopbackRange = address instanceof Inet4Address && address.isLoopbackAddress();
            return NetworkInterface.getByInetAddress(inLoopbackRange ? LOOPBACK : address);
        } catch (SocketException _) {
            return null;
        }
    }

    /** Every address of every interface, IPv4 first. */
    public static List<InetAddress> all() {
        try {
            return NetworkInterface.networkInterfaces()
                    .flatMap(NetworkInterface::inetAddresses)
                    .map(address -> address.isLinkLocalAddress()
                            ? address
                            : Gid.of(address).address())
                    .distinct()
                    .sorted(Comparator.comparing(address -> address instanceof Inet6Address))
                    .toList();
        } catch (SocketException _) {
            return List.of(); // The JDK's way of saying that no interface has an address.
        }
    }

    /** The addresses that a wildcard listener opens. Link-local IPv6 ones, of which hosts have many, must be named. */
    public static List<InetAddress> external() {
        return all().stream()
                .filter(address -> !address.isLoopbackAddress() && !needsZone(address))
                .toList();
    }

    /** The MTU of an address's interface in bytes, or Ethernet's if that is unknown. */
    public static int linkMtu(InetAddress address) {
        try {
            NetworkInterface where = interfaceOf(address);
            return where == null || where.getMTU() <= 0 ? 1500 : where.getMTU();
        } catch (SocketException _) {
            return 1500;
        }
    }

    /** The largest RoCE MTU, up to {@code limit}, whose packets fit the interface of an address. */
    public static Mtu mtu(InetAddress address, Mtu limit) {
        return mtuForLink(linkMtu(address), limit);
    }

    /** The largest RoCE MTU, up to {@code limit}, whose packets fit a link with an MTU of this many bytes. */
    public static Mtu mtuForLink(int linkBytes, Mtu limit) {
        int room = linkBytes - HEADER_ALLOWANCE;
        return Mtu.ofBytes(Integer.highestOneBit(Math.clamp(room, Mtu.MTU_256.bytes(), limit.bytes())));
    }

    /**
     * The address that the routing table would send from.
     *
     * @throws VerbsException if there is no route
     */
    public static InetAddress sourceToward(InetAddress peer) {
        try (DatagramChannel probe = openChannel(peer)) {
            probe.connect(new InetSocketAddress(withZone(peer), Packet.UDP_PORT));
            InetAddress source = ((InetSocketAddress) probe.getLocalAddress()).getAddress();
            if (source.isAnyLocalAddress()) {
                throw new SocketException("The route's interface has no address");
            }
            return source;
        } catch (IOException e) {
            throw new VerbsException(
                    VerbsException.Reason.UNREACHABLE,
                    "There is no route to %s: %s. Check the address, and this host's routes with `ip route get %s`."
                            .formatted(peer.getHostAddress(), e.getMessage(), Gid.of(peer)),
                    e);
        }
    }

    /**
     * Sends one byte to a rendezvous address, and returns whether nobody holds it. On loopback the ICMP error is
     * immediate.
     */
    static boolean refusesProbe(InetAddress address, int udpPort) {
        try (DatagramChannel probe = openChannel(address)) {
            probe.connect(new InetSocketAddress(address, udpPort)).write(ByteBuffer.allocate(PROBE_BYTES));
            probe.read(ByteBuffer.allocate(1));
            return false;
        } catch (IOException e) {
            return e instanceof PortUnreachableException;
        }
    }

    /** An unbound, non-blocking channel of an address's IP version. */
    public static DatagramChannel openChannel(InetAddress address) throws IOException {
        try {
            DatagramChannel channel = DatagramChannel.open(
                    address instanceof Inet4Address ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6);
            channel.configureBlocking(false);
            return channel;
        } catch (UnsupportedOperationException e) {
            throw new IOException("IPv6 is switched off", e);
        }
    }

    /** Whether this is a link-local IPv6 address, which means nothing without its interface. */
    static boolean needsZone(InetAddress address) {
        return address instanceof Inet6Address && address.isLinkLocalAddress();
    }

    /**
     * Adds the zone that a link-local GID lacks. That is the address's own interface, or else that of the host's only
     * link-local address.
     */
    static InetAddress withZone(InetAddress address) throws IOException {
        if (!needsZone(address) || ((Inet6Address) address).getScopeId() != 0) {
            return address;
        }
        NetworkInterface where = interfaceOf(address);
        if (where != null) {
            return inZone(address, where);
        }
        List<InetAddress> candidates =
                all().stream().filter(HostAddresses::needsZone).toList();
        if (candidates.size() != 1) {
            throw new SocketException("A link-local address needs its interface, as in fe80::1%lan0");
        }
        return Inet6Address.getByAddress(
                null, address.getAddress(), ((Inet6Address) candidates.getFirst()).getScopeId());
    }

    static InetAddress inZone(InetAddress address, NetworkInterface where) throws UnknownHostException {
        return address instanceof Inet6Address
                ? Inet6Address.getByAddress(null, address.getAddress(), where.getIndex())
                : address;
    }

    /** The number of this process's network namespace, or "0" where there is none. */
    public static String networkNamespace() {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/ns/net"))
                    .toString()
                    .replaceAll("\\D", "");
        } catch (IOException _) {
            return "0";
        }
    }
}

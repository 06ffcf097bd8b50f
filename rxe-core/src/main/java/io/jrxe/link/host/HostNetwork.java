package io.jrxe.link.host;

import io.jrxe.config.Settings;
import io.jrxe.link.Network;
import io.jrxe.observe.Cause;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.VerbsException.Reason;
import io.jrxe.verbs.cm.PortSpace;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of this host's addresses a device opens, and when. RoCE has no authentication, so that is loopback
 * only, until the program names an address, listens on the wildcard or connects outward.
 */
public final class HostNetwork implements Network {
    private final int udpPort;
    private final @Nullable InetAddress named;
    private final boolean hasRendezvous;
    private final Consumer<Cause> warnings;
    private final GidTable table;
    private final CmPorts ports;
    private final Groups groups;
    private final Set<InetAddress> warnedAbout = ConcurrentHashMap.newKeySet();

    /** Opens the device's own address. */
    public HostNetwork(SocketLink link, Settings settings, long seed, Consumer<Cause> warnings) {
        this(link, settings, seed, warnings, hasWholeLoopbackRange());
    }

    HostNetwork(SocketLink link, Settings settings, long seed, Consumer<Cause> warnings, boolean wholeLoopbackRange) {
        var random = new SplittableRandom(seed);
        this.udpPort = settings.port();
        this.named = settings.address().orElse(null);
        this.warnings = warnings;
        this.hasRendezvous = wholeLoopbackRange && HostAddresses.interfaceOf(HostAddresses.LOOPBACK) != null;
        this.table = new GidTable(link, udpPort, settings.mtu(), random.split(), wholeLoopbackRange);
        this.ports = new CmPorts(link, udpPort, random.split(), hasRendezvous);
        this.groups = new Groups(link);
        if (named != null) {
            table.open(named);
        } else {
            table.loopback();
        }
    }

    /** macOS and the BSDs answer on 127.0.0.1 alone. */
    private static boolean hasWholeLoopbackRange() {
        String system = System.getProperty("os.name");
        return system.equals("Linux") || system.startsWith("Windows");
    }

    /** What a socket of this device holds, as the kernel counts it. */
    public int receiveBufferBytes() {
        return table.receiveBufferBytes();
    }

    @Override
    public List<Gid> gids() {
        return table.gids();
    }

    @Override
    public Mtu mtu(Gid local) {
        return table.mtu(local);
    }

    @Override
    public int open(InetAddress local) {
        return indexOf(table.open(local));
    }

    @Override
    public int indexToward(Gid peer) {
        return indexOf(gids().contains(peer) ? peer : sourceToward(peer.address()));
    }

    private int indexOf(Gid entry) {
        return gids().indexOf(entry);
    }

    private Gid sourceToward(InetAddress peer) {
        if (peer.isAnyLocalAddress()) {
            throw new VerbsException(
                    Reason.UNREACHABLE,
                    "The peer's GID is %s, which is nobody's. Use an entry of its GID table.".formatted(Gid.of(peer)));
        }
        if (peer.isMulticastAddress()) {
            return sourceForGroup(peer);
        }
        if (HostAddresses.isLocal(peer)) {
            return peer instanceof Inet4Address ? table.firstIpv4() : anyIpv6(peer);
        }
        if (HostAddresses.needsZone(peer) && ((Inet6Address) peer).getScopeId() == 0) {
            Gid linkLocal = table.find(entry -> HostAddresses.needsZone(entry.address()));
            if (linkLocal != null) {
                return linkLocal;
            }
        }
        InetAddress routed = HostAddresses.sourceToward(peer);
        boolean namedFits = named != null
                && sameVersion(named, peer)
                && !named.isLoopbackAddress()
                && HostAddresses.needsZone(named) == HostAddresses.needsZone(peer);
        return namedFits ? gids().getFirst() : table.open(routed);
    }

    /** A peer on this host is reached from any address that is free, loopback first. */
    private Gid anyIpv6(InetAddress peer) {
        Gid open = table.find(entry -> !entry.isIpv4());
        if (open != null) {
            return open;
        }
        List<InetAddress> candidates = new ArrayList<>(HostAddresses.all());
        candidates.removeIf(address -> address instanceof Inet4Address || HostAddresses.needsZone(address));
        candidates.sort(Comparator.comparing(address -> !address.isLoopbackAddress()));
        for (InetAddress candidate : candidates) {
            Gid gid = table.tryOpen(candidate);
            if (gid != null) {
                return gid;
            }
        }
        return table.open(peer);
    }

    private Gid sourceForGroup(InetAddress group) {
        InetAddress local = interfaceAddressFor(group);
        if (group instanceof Inet6Address) {
            return table.open(local);
        }
        Gid gid =
                local.isLoopbackAddress() ? null : openOrWarn(local, "Multicast from this device stays on this host.");
        return gid != null ? gid : table.loopback();
    }

    /** An address on the interface that a group uses when the program names none. */
    private InetAddress interfaceAddressFor(InetAddress group) {
        if (named != null && sameVersion(named, group)) {
            return named;
        }
        try {
            return HostAddresses.sourceToward(group);
        } catch (VerbsException noRoute) {
            if (group instanceof Inet6Address) {
                throw noRoute;
            }
            return HostAddresses.LOOPBACK;
        }
    }

    private @Nullable Gid openOrWarn(InetAddress address, String consequence) {
        Gid gid = table.tryOpen(address);
        if (gid == null && warnedAbout.add(address)) {
            warnings.accept(() -> consequence + " " + BindFailures.taken(address, udpPort));
        }
        return gid;
    }

    @Override
    public void checkPair(Gid source, Gid peer) {
        InetAddress address = peer.address();
        String cause;
        if (source.isIpv4() != peer.isIpv4()) {
            cause = "one is IPv4 and the other IPv6";
        } else if (address.isAnyLocalAddress()) {
            cause = "that is nobody's address";
        } else if (source.address().isLoopbackAddress() && !peer.isMulticast() && !HostAddresses.isLocal(address)) {
            cause = "a loopback address reaches only this host";
        } else {
            return;
        }
        throw new VerbsException(
                Reason.UNREACHABLE,
                "GID %s cannot reach %s: %s. %s".formatted(source, peer, cause, usableToward(address)));
    }

    /** Names an entry without opening it, since a refused call should change nothing. */
    private String usableToward(InetAddress peer) {
        if (peer.isAnyLocalAddress()) {
            return "Use an entry of the peer's GID table.";
        }
        try {
            Gid usable = peer instanceof Inet4Address
                            && HostAddresses.isLocal(peer)
                            && gids().getFirst().isIpv4()
                    ? gids().getFirst()
                    : Gid.of(HostAddresses.sourceToward(peer));
            String how = gids().contains(usable)
                    ? "GID index " + indexOf(usable)
                    : "open it with Device.gidIndexToward or JRXE_ADDRESS";
            return "Use %s (%s), and give the peer that GID.".formatted(usable, how);
        } catch (VerbsException noRoute) {
            return String.valueOf(noRoute.getMessage());
        }
    }

    @Override
    public PortClaim claimPort(PortSpace space, InetSocketAddress local) {
        InetAddress address = resolved(local);
        if (!HostAddresses.isLocal(address)) {
            throw BindFailures.notLocal(address);
        }
        if (hasRendezvous) {
            table.firstIpv4();
        }
        PortClaim claim = ports.claim(space, local.getPort(), () -> prepareListener(address));
        try {
            // A client of a server on this host never needs the address, so only listening insists on it.
            if (!address.isAnyLocalAddress() && !address.isLoopbackAddress()) {
                table.tryOpen(address);
            }
            return claim;
        } catch (VerbsException e) {
            claim.close();
            throw e;
        }
    }

    private void prepareListener(InetAddress address) {
        if (!address.isAnyLocalAddress()) {
            if (!address.isLoopbackAddress() || !hasRendezvous) {
                table.open(address);
            }
        } else if (named == null) {
            for (InetAddress external : HostAddresses.external()) {
                openForWildcard(external);
            }
        }
    }

    private void openForWildcard(InetAddress external) {
        String consequence = "Other hosts cannot reach this listener through " + external.getHostAddress() + ".";
        try {
            openOrWarn(external, consequence);
        } catch (VerbsException unusable) {
            if (warnedAbout.add(external)) {
                warnings.accept(() -> consequence + " " + unusable.getMessage());
            }
        }
    }

    @Override
    public CmRoute route(PortSpace space, @Nullable InetAddress boundTo, InetSocketAddress remote) {
        InetAddress peer = resolved(remote);
        if (peer.isAnyLocalAddress()) {
            peer = peer instanceof Inet4Address
                    ? HostAddresses.LOOPBACK
                    : Gid.of(0, 1).address();
        }
        InetAddress bound = boundTo == null || boundTo.isAnyLocalAddress() ? null : boundTo;
        if (bound != null) {
            checkPair(Gid.of(bound), Gid.of(peer));
        }
        if (hasRendezvous && HostAddresses.isLocal(peer)) {
            InetAddress target = Rendezvous.address(space, remote.getPort());
            return new Route(table.firstIpv4(), bound != null ? bound : peer, Gid.of(target), true, udpPort);
        }
        Gid source;
        if (bound == null) {
            source = sourceToward(peer);
        } else {
            source = bound instanceof Inet4Address && bound.isLoopbackAddress() ? table.loopback() : table.open(bound);
        }
        return new Route(source, bound != null ? bound : source.address(), Gid.of(peer), false, udpPort);
    }

    private record Route(Gid source, InetAddress shownSource, Gid requestTarget, boolean isRendezvous, int udpPort)
            implements CmRoute {
        @Override
        public boolean isRefused() {
            return isRendezvous && HostAddresses.isVacant(requestTarget.address(), udpPort);
        }
    }

    /** Only of this host can that be known. */
    @Override
    public boolean isVacant(Gid peer) {
        return HostAddresses.isLocal(peer.address()) && HostAddresses.isVacant(peer.address(), udpPort);
    }

    @Override
    public void joinGroup(Gid group, @Nullable Gid local) {
        InetAddress address = local != null ? local.address() : interfaceAddressFor(group.address());
        NetworkInterface where = HostAddresses.interfaceOf(address);
        if (where == null) {
            throw BindFailures.notLocal(address);
        }
        // A process that could not get the interface's address sends to the group over loopback.
        NetworkInterface loopback = group.isIpv4() ? HostAddresses.interfaceOf(HostAddresses.LOOPBACK) : null;
        groups.join(group, loopback == null ? List.of(where) : List.of(where, loopback));
    }

    @Override
    public void leaveGroup(Gid group) {
        groups.leave(group);
    }

    private static boolean sameVersion(InetAddress a, InetAddress b) {
        return a instanceof Inet4Address == b instanceof Inet4Address;
    }

    private static InetAddress resolved(InetSocketAddress address) {
        if (address.isUnresolved()) {
            throw new VerbsException(
                    Reason.UNREACHABLE,
                    "The host name \"%s\" does not resolve. Check its spelling, or use an IP address."
                            .formatted(address.getHostString()));
        }
        return address.getAddress();
    }
}

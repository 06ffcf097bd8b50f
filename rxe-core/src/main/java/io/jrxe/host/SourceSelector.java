package io.jrxe.host;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.VerbsException.Reason;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Picks the address of this host through which a peer or a group is reached, and opens it. Safe for any thread. */
final class SourceSelector {
    private final GidTable table;
    private final @Nullable InetAddress named;
    private final int udpPort;
    private final Consumer<Cause> warnings;
    private final Set<InetAddress> warnedAbout = ConcurrentHashMap.newKeySet();

    /** {@code named} is the address that the settings give, which is preferred wherever it can work. */
    SourceSelector(GidTable table, @Nullable InetAddress named, int udpPort, Consumer<Cause> warnings) {
        this.table = table;
        this.named = named;
        this.udpPort = udpPort;
        this.warnings = warnings;
    }

    Gid toward(InetAddress peer) {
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
        return namedFits ? table.gids().getFirst() : table.open(routed);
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
    InetAddress interfaceAddressFor(InetAddress group) {
        if (named != null && sameVersion(named, group)) {
            return named;
        }
        try {
            // A group of link scope has no route without a zone, so it takes the route of a site-scope group.
            boolean lacksZone = group instanceof Inet6Address && group.isMCLinkLocal();
            return HostAddresses.sourceToward(lacksZone ? InetAddress.ofLiteral("ff05::1") : group);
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

    /**
     * Opens an address for a wildcard listener. A failure is only a warning, so that the other addresses still serve.
     */
    void openForWildcard(InetAddress external) {
        String consequence = "Other hosts cannot reach this listener through " + external.getHostAddress() + ".";
        try {
            openOrWarn(external, consequence);
        } catch (VerbsException unusable) {
            if (warnedAbout.add(external)) {
                warnings.accept(() -> consequence + " " + unusable.getMessage());
            }
        }
    }

    void checkPair(Gid source, Gid peer) {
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
                            && table.gids().getFirst().isIpv4()
                    ? table.gids().getFirst()
                    : Gid.of(HostAddresses.sourceToward(peer));
            String how = table.gids().contains(usable)
                    ? "GID index " + table.gids().indexOf(usable)
                    : "open it with Device.gidIndexToward or JRXE_ADDRESS";
            return "Use %s (%s), and give the peer that GID.".formatted(usable, how);
        } catch (VerbsException noRoute) {
            return String.valueOf(noRoute.getMessage());
        }
    }

    private static boolean sameVersion(InetAddress a, InetAddress b) {
        return a instanceof Inet4Address == b instanceof Inet4Address;
    }
}

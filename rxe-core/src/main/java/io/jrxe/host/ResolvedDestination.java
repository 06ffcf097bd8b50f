package io.jrxe.host;

import io.jrxe.cm.CmAddressPair;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.ServiceId;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * What a CM ID was resolved to. Finding it may open sockets, so that is done without the lock.
 *
 * @param port the route to the CM port, or null if the destination is a multicast group
 */
public record ResolvedDestination(
        PortSpace space,
        InetSocketAddress remote,
        Gid source,
        InetAddress shownSource,
        Network.@Nullable CmRoute port) {
    public static ResolvedDestination find(
            Network network, PortSpace space, @Nullable InetAddress boundTo, InetSocketAddress named) {
        InetAddress address = resolved(named).getAddress();
        if (address.isMulticastAddress()) {
            Gid source = sourceForGroup(network, Gid.of(address), boundTo);
            return new ResolvedDestination(space, named, source, source.address(), null);
        }
        // As with sockets, connecting to the wildcard means this host.
        InetSocketAddress remote = address.isAnyLocalAddress()
                ? new InetSocketAddress(
                        InetAddress.ofLiteral(address instanceof Inet4Address ? "127.0.0.1" : "::1"), named.getPort())
                : named;
        Network.CmRoute port = network.route(space, boundTo, remote);
        return new ResolvedDestination(space, remote, port.source(), port.shownSource(), port);
    }

    /** The entry of the GID table from which an ID with this local address sends to a group. */
    public static Gid sourceForGroup(Network network, Gid group, @Nullable InetAddress local) {
        if (local == null || local.isAnyLocalAddress()) {
            int index = network.indexToward(group);
            return network.gids().get(index);
        }
        // A device does not own 127.0.0.1, so its own loopback address is used for that.
        int index = local.isLoopbackAddress() ? network.indexToward(Gid.of(local)) : network.open(local);
        return network.gids().get(index);
    }

    public static InetSocketAddress resolved(InetSocketAddress address) {
        if (address.isUnresolved()) {
            throw new VerbsException(
                    VerbsException.Reason.UNREACHABLE,
                    "The host name \"%s\" does not resolve. Check its spelling, or use an IP address."
                            .formatted(address.getHostString()));
        }
        return address;
    }

    /** Whether it is certain that nobody listens there. */
    public boolean isRefused() {
        if (port == null) {
            throw new IllegalStateException(
                    "Cannot connect to %s, which is a multicast group. Join it with joinMulticast."
                            .formatted(remote.getAddress().getHostAddress()));
        }
        return port.isRefused();
    }

    public CmAddressPair addressesFrom(int sourcePort) {
        Gid named = Gid.of(remote.getAddress());
        return new CmAddressPair(
                ServiceId.of(space, remote.getPort()),
                new AddressHeader(Gid.of(shownSource), sourcePort, named),
                true,
                source,
                port == null ? named : port.requestTarget(),
                port != null && port.isRendezvous());
    }
}

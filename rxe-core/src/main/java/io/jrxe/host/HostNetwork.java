package io.jrxe.host;

import io.jrxe.config.Settings;
import io.jrxe.observe.Cause;
import io.jrxe.verbs.DeviceEvent;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.PortSpace;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of this host's addresses a device opens, and when. RoCE has no authentication, so a device opens only
 * loopback until the program names an address, listens on the wildcard or connects to another host.
 */
public final class HostNetwork implements Network {
    private static final Set<HostNetwork> OPEN = ConcurrentHashMap.newKeySet();

    private final ForeignSockets foreign = new ForeignSockets(
            gid -> OPEN.stream().anyMatch(network -> network.gids().contains(gid)));
    private final int udpPort;
    private final @Nullable InetAddress named;
    private final boolean hasRendezvous;
    private final GidTable table;
    private final CmPorts ports;
    private final MulticastSockets groups;
    private final SourceSelector sources;
    private final HostChanges changes;
    private volatile boolean hasOpenedForWildcard;

    /** Opens the device's own address. */
    public HostNetwork(SocketOpener link, Settings settings, long seed, Consumer<Cause> warnings) {
        this(link, settings, seed, warnings, hasWholeLoopbackRange());
    }

    HostNetwork(SocketOpener link, Settings settings, long seed, Consumer<Cause> warnings, boolean wholeLoopbackRange) {
        var random = new SplittableRandom(seed);
        this.udpPort = settings.port();
        this.named = settings.address().orElse(null);
        this.hasRendezvous = wholeLoopbackRange && HostAddresses.interfaceOf(HostAddresses.LOOPBACK) != null;
        this.table = new GidTable(link, udpPort, settings.mtu(), random.split(), wholeLoopbackRange);
        this.ports = new CmPorts(link, udpPort, random.split(), hasRendezvous);
        this.groups = new MulticastSockets(link);
        this.sources = new SourceSelector(table, named, udpPort, warnings);
        this.changes = new HostChanges(table, named);
        if (named != null) {
            table.open(named);
        } else {
            table.loopback();
        }
    }

    /** On macOS and the BSDs, 127.0.0.1 is the only IPv4 loopback address. */
    private static boolean hasWholeLoopbackRange() {
        String system = System.getProperty("os.name");
        return system.equals("Linux") || system.startsWith("Windows");
    }

    /** The size of a socket's receive buffer, as the kernel counts it. */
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
        return indexOf(gids().contains(peer) ? peer : sources.toward(peer.address()));
    }

    private int indexOf(Gid entry) {
        return gids().indexOf(entry);
    }

    @Override
    public void checkPair(Gid source, Gid peer) {
        sources.checkPair(source, peer);
    }

    @Override
    public PortClaim claimPort(PortSpace space, InetSocketAddress local) {
        InetAddress address = resolved(local);
        prepareToBind(address);
        PortClaim claim = ports.claim(space, local.getPort());
        try {
            tryOpenToBind(address);
            return claim;
        } catch (VerbsException e) {
            claim.close();
            throw e;
        }
    }

    @Override
    public void bindAddress(InetAddress local) {
        prepareToBind(local);
        tryOpenToBind(local);
    }

    /** Whether rendezvous addresses work here, so that a CM port can be claimed for the whole host. */
    public boolean hasRendezvous() {
        return hasRendezvous;
    }

    /** Throws unless a CM ID may bind to this address, and opens the entry that answers requests from this host. */
    public void prepareToBind(InetAddress address) {
        if (!HostAddresses.isLocal(address)) {
            throw BindFailures.notLocal(address);
        }
        if (hasRendezvous) {
            table.firstIpv4();
        }
    }

    /** A client of a server on this host never needs the address, so only a listener fails if it is taken. */
    public void tryOpenToBind(InetAddress address) {
        if (!address.isAnyLocalAddress() && !address.isLoopbackAddress()) {
            table.tryOpen(address);
        }
    }

    @Override
    public void prepareListener(InetAddress address) {
        if (!address.isAnyLocalAddress()) {
            if (!address.isLoopbackAddress() || !hasRendezvous) {
                table.open(address);
            }
        } else if (named == null) {
            hasOpenedForWildcard = true;
            HostAddresses.external().forEach(sources::openForWildcard);
        }
    }

    /**
     * Follows the MTUs, link states and addresses of the host, and tells of each change. It costs nothing for a device
     * that is on loopback alone.
     */
    public void followHost(BooleanSupplier hasWildcardListener, BiConsumer<DeviceEvent.Type, Cause> events) {
        boolean opensNewAddresses = hasOpenedForWildcard && hasWildcardListener.getAsBoolean();
        if (opensNewAddresses || table.find(gid -> !gid.address().isLoopbackAddress()) != null) {
            changes.follow(opensNewAddresses, events);
        }
    }

    @Override
    public boolean isPortUp() {
        return changes.isPortUp();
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
            return new HostCmRoute(table.firstIpv4(), bound != null ? bound : peer, Gid.of(target), true, udpPort);
        }
        Gid source;
        if (bound == null) {
            source = sources.toward(peer);
        } else {
            source = bound instanceof Inet4Address && bound.isLoopbackAddress() ? table.loopback() : table.open(bound);
        }
        return new HostCmRoute(source, bound != null ? bound : source.address(), Gid.of(peer), false, udpPort);
    }

    private record HostCmRoute(
            Gid source, InetAddress shownSource, Gid requestTarget, boolean isRendezvous, int udpPort)
            implements CmRoute {
        @Override
        public boolean isRefused() {
            return isRendezvous && HostAddresses.refusesProbe(requestTarget.address(), udpPort);
        }
    }

    /**
     * This can be known only for an address of this host. It sends no probe, which a live peer would count as
     * malformed.
     */
    @Override
    public boolean isVacant(Gid peer) {
        return UdpPortOwner.isVacant(peer.address(), udpPort);
    }

    @Override
    public Map<Gid, Socket> socketsOf(Collection<Gid> peers) {
        return UdpPortOwner.socketsOf(peers, udpPort);
    }

    @Override
    public boolean isForeign(Gid peer, Socket socket) {
        return foreign.isForeign(peer, socket);
    }

    /** Has the other devices of this process take these sockets for a device's, until the result is run. */
    public Runnable registerInProcess() {
        OPEN.add(this);
        return () -> OPEN.remove(this);
    }

    @Override
    public void joinGroup(Gid group, @Nullable Gid local) {
        InetAddress address = local != null ? local.address() : sources.interfaceAddressFor(group.address());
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

    private static InetAddress resolved(InetSocketAddress address) {
        return ResolvedDestination.resolved(address).getAddress();
    }
}

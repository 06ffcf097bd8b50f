package io.jrxe.daemon.ucma;

import io.jrxe.cm.CmAddressPair;
import io.jrxe.cm.CmListener;
import io.jrxe.daemon.client.VisibleDevices;
import io.jrxe.daemon.stack.BoundPorts;
import io.jrxe.daemon.stack.Device;
import io.jrxe.host.HostNetwork;
import io.jrxe.host.Network;
import io.jrxe.host.ResolvedDestination;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.ServiceId;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The addresses of one CM ID, and its hold on a port (Linux: rdma_bind_addr, rdma_resolve_addr). */
final class CmAddresses {
    private static final InetAddress LOCALHOST = InetAddress.ofLiteral("127.0.0.1");

    @Nullable
    InetSocketAddress local;

    @Nullable
    InetSocketAddress remote;

    /** The entry of the GID table. Null until the ID is bound to the device, which a wildcard never is. */
    @Nullable
    Gid source;

    @Nullable
    ResolvedDestination destination;

    boolean reusesAddress;

    /** Null unless the program has set RDMA_OPTION_ID_AFONLY. */
    @Nullable
    Boolean familyOnly;

    /** The process's first device, until the ID has an address that belongs to another. */
    Device device;

    private final VisibleDevices devices;
    private final PortSpace space;
    private BoundPorts.@Nullable Binding binding;
    private boolean hasChosenPort;

    CmAddresses(VisibleDevices devices, PortSpace space) {
        this.devices = devices;
        this.device = devices.first();
        this.space = space;
    }

    boolean isBound() {
        return local != null;
    }

    /** Binding gives the peer's address its family, and no more (Linux: rdma_bind_addr_dst). */
    @Nullable
    InetSocketAddress remoteOrWildcard() {
        if (remote != null || local == null) {
            return remote;
        }
        return new InetSocketAddress(
                InetAddress.ofLiteral(local.getAddress() instanceof Inet4Address ? "0.0.0.0" : "::"), 0);
    }

    boolean isFamilyOnly() {
        return familyOnly != null ? familyOnly : Objects.requireNonNull(local).getAddress() instanceof Inet4Address;
    }

    void bind(InetSocketAddress named) {
        InetAddress address = named.getAddress();
        device = devices.holding(Gid.of(address));
        HostNetwork network = device.network();
        network.prepareToBind(address);
        boolean isFamilyOnly = familyOnly != null ? familyOnly : address instanceof Inet4Address;
        BoundPorts.Binding bound =
                device.stack().ports().bind(space, named, isFamilyOnly, reusesAddress, network.hasRendezvous());
        try {
            network.tryOpenToBind(address);
            source = sourceOf(address);
        } catch (RuntimeException e) {
            bound.release();
            throw e;
        }
        binding = bound;
        hasChosenPort = named.getPort() != 0;
        local = new InetSocketAddress(address, bound.port());
    }

    /** As on Linux, a loopback address belongs to no device, unless this one was made on it. */
    private @Nullable Gid sourceOf(InetAddress address) {
        Gid gid = Gid.of(address);
        boolean isOwn = device.network().gids().contains(gid);
        if (address.isAnyLocalAddress()
                || (address.isLoopbackAddress() && (!isOwn || address.equals(LOCALHOST) || !gid.isIpv4()))) {
            return null;
        }
        Gid entry = isOwn ? gid : device.sourceWithinHost(gid);
        device.indexOf(entry);
        return entry;
    }

    void listen(CmListener listener) {
        device.prepareListener(Objects.requireNonNull(local).getAddress());
        Objects.requireNonNull(binding).listen(listener);
    }

    /** Names the source of an ID that is about to be resolved. Only a chosen port is held. */
    void bindAsClient(InetSocketAddress named) {
        if (named.getPort() != 0) {
            bind(named);
        } else {
            device.network().prepareToBind(named.getAddress());
            local = named;
        }
    }

    void resolve(InetSocketAddress named, CmHandles handles) {
        device = local == null || local.getAddress().isAnyLocalAddress()
                ? devices.toward(named.getAddress())
                : devices.holding(Gid.of(local.getAddress()));
        ResolvedDestination found = device.resolve(space, local == null ? null : local.getAddress(), named);
        if (!hasChosenPort) {
            release();
        }
        destination = found;
        source = found.source();
        local = new InetSocketAddress(
                found.shownSource(),
                local == null || local.getPort() == 0 ? handles.nextSourcePort() : local.getPort());
        remote = found.remote();
    }

    void takeFrom(CmAddressPair request) {
        AddressHeader named = request.ipHeader();
        local = new InetSocketAddress(
                named.destination().address(), request.service().port());
        remote = new InetSocketAddress(named.source().address(), named.sourcePort());
        source = request.local();
        device = devices.holding(source);
    }

    /** The peer's GID as far as it is known before it has answered. One on this host is taken to share the device. */
    Gid expectedPeer() {
        ResolvedDestination found = Objects.requireNonNull(destination);
        Gid named = Gid.of(found.remote().getAddress());
        Network.CmRoute route = found.port();
        boolean isRendezvous = route != null && route.isRendezvous();
        return isRendezvous
                        && named.address().isLoopbackAddress()
                        && !device.stack().hasAddress(named)
                ? found.source()
                : named;
    }

    /** Whether it is certain that nobody holds the port that the ID was resolved to. */
    boolean isRefused() {
        ResolvedDestination found = Objects.requireNonNull(destination);
        return (found.port() == null
                        || !device.stack()
                                .ports()
                                .isBound(ServiceId.of(space, found.remote().getPort())))
                && found.isRefused();
    }

    void release() {
        if (binding != null) {
            binding.release();
            binding = null;
        }
    }
}

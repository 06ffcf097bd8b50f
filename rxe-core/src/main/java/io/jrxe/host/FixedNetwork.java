package io.jrxe.host;

import io.jrxe.transport.path.PeerSockets;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.VerbsException.Reason;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The addresses of a device that is a host of its own, with a fixed GID table: a simulated one, or one on frames. */
public final class FixedNetwork implements Network {
    private static final int FIRST_EPHEMERAL_PORT = 32_768;
    private static final int PORTS = 65_536;

    private final List<Gid> gids;
    private final Mtu mtu;
    private final PeerSockets peers;
    private final String addressSetting;
    private final Set<Claim> claims = new HashSet<>();
    private final Map<Gid, Integer> joinsByGroup = new HashMap<>();
    private int lastEphemeral;
    private @Nullable SharedPorts loopback;

    /** The CM ports on a loopback address that several devices share. */
    public interface SharedPorts {
        boolean isHeld(PortSpace space, int port);

        void claim(PortSpace space, int port, Gid device);

        void release(PortSpace space, int port, Gid device);
    }

    private record Claim(PortSpace space, int port) {}

    private record FixedCmRoute(Gid source, InetAddress shownSource, Gid requestTarget, boolean isRendezvous)
            implements CmRoute {
        @Override
        public boolean isRefused() {
            return false;
        }
    }

    /** {@code addressSetting} names what gives the device its addresses, for messages. */
    public FixedNetwork(List<Gid> gids, Mtu mtu, PeerSockets peers, String addressSetting) {
        this.addressSetting = addressSetting;
        this.peers = peers;
        this.gids = List.copyOf(gids);
        this.mtu = mtu;
    }

    /** From now on a loopback address also reaches the other devices that share it. That takes IPv4. */
    public void share(SharedPorts shared) {
        loopback = gids.getFirst().isIpv4() ? shared : null;
    }

    @Override
    public List<Gid> gids() {
        return gids;
    }

    @Override
    public Mtu mtu(Gid local) {
        return mtu;
    }

    @Override
    public boolean isVacant(Gid address) {
        return peers.isVacant(address);
    }

    @Override
    public Map<Gid, Socket> socketsOf(Collection<Gid> addresses) {
        return peers.socketsOf(addresses);
    }

    @Override
    public int open(InetAddress local) {
        int index = gids.indexOf(Gid.of(local));
        if (index < 0) {
            throw new VerbsException(
                    Reason.ADDRESS_NOT_AVAILABLE,
                    "%s is not an address of this device. Use one of %s, or give it that address with %s."
                            .formatted(local.getHostAddress(), gids, addressSetting));
        }
        return index;
    }

    @Override
    public int indexToward(Gid peer) {
        for (int index = 0; index < gids.size(); index++) {
            if (gids.get(index).isIpv4() == peer.isIpv4()) {
                return index;
            }
        }
        throw new VerbsException(
                Reason.UNREACHABLE,
                "None of %s has the IP version of %s. Give the device such an address with %s."
                        .formatted(gids, peer, addressSetting));
    }

    @Override
    public void checkPair(Gid source, Gid peer) {
        if (source.isIpv4() != peer.isIpv4()) {
            throw new VerbsException(
                    Reason.UNREACHABLE,
                    "%s cannot reach %s, which has another IP version. Use GID index %d."
                            .formatted(source, peer, indexToward(peer)));
        }
    }

    @Override
    public void bindAddress(InetAddress local) {
        if (isSpecific(local)) {
            open(local);
        }
    }

    @Override
    public void prepareListener(InetAddress local) {}

    @Override
    public synchronized PortClaim claimPort(PortSpace space, InetSocketAddress local) {
        bindAddress(local.getAddress());
        Claim claim = new Claim(space, local.getPort() == 0 ? freePort(space) : local.getPort());
        SharedPorts shared = isSpecific(local.getAddress()) ? null : loopback;
        boolean isTakenOnLoopback =
                shared != null && local.getAddress().isLoopbackAddress() && shared.isHeld(space, claim.port);
        if (isTakenOnLoopback || !claims.add(claim)) {
            throw new VerbsException(
                    Reason.ADDRESS_IN_USE,
                    "CM port %d is taken on this device. Close its ID, or choose another.".formatted(claim.port));
        }
        if (shared != null) {
            shared.claim(space, claim.port, gids.getFirst());
        }
        return new PortClaim() {
            private boolean held = true;

            @Override
            public int port() {
                return claim.port;
            }

            @Override
            public void close() {
                synchronized (FixedNetwork.this) {
                    if (held) {
                        held = false;
                        claims.remove(claim);
                        if (shared != null) {
                            shared.release(space, claim.port, gids.getFirst());
                        }
                    }
                }
            }
        };
    }

    private int freePort(PortSpace space) {
        for (int tries = FIRST_EPHEMERAL_PORT; tries < PORTS; tries++) {
            lastEphemeral = (lastEphemeral + 1) % (PORTS - FIRST_EPHEMERAL_PORT);
            int port = FIRST_EPHEMERAL_PORT + lastEphemeral;
            if (!claims.contains(new Claim(space, port)) && (loopback == null || !loopback.isHeld(space, port))) {
                return port;
            }
        }
        throw new VerbsException(Reason.ADDRESS_IN_USE, "No CM port is free on this device. Close some IDs.");
    }

    @Override
    public synchronized CmRoute route(PortSpace space, @Nullable InetAddress boundTo, InetSocketAddress remote) {
        InetAddress address = remote.getAddress();
        Gid target = Gid.of(address);
        if (!isSpecific(address)) {
            boolean isOwn = loopback == null || claims.contains(new Claim(space, remote.getPort()));
            Gid holder = isOwn ? gids.getFirst() : Gid.of(Rendezvous.address(space, remote.getPort()));
            return new FixedCmRoute(gids.getFirst(), address, holder, true);
        }
        Gid source = gids.get(boundTo != null && isSpecific(boundTo) ? open(boundTo) : indexToward(target));
        checkPair(source, target);
        return new FixedCmRoute(source, source.address(), target, false);
    }

    private boolean isSpecific(InetAddress address) {
        return !address.isAnyLocalAddress()
                && (!address.isLoopbackAddress()
                        || gids.stream().anyMatch(gid -> gid.address().isLoopbackAddress()));
    }

    @Override
    public synchronized void joinGroup(Gid group, @Nullable Gid local) {
        checkPair(local == null ? gids.get(indexToward(group)) : local, group);
        joinsByGroup.merge(group, 1, Integer::sum);
    }

    @Override
    public synchronized void leaveGroup(Gid group) {
        joinsByGroup.computeIfPresent(group, (_, joins) -> joins == 1 ? null : joins - 1);
    }

    public synchronized boolean hasJoined(Gid group) {
        return joinsByGroup.containsKey(group);
    }
}

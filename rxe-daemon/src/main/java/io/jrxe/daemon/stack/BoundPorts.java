package io.jrxe.daemon.stack;

import io.jrxe.cm.CmListener;
import io.jrxe.cm.ConnectionManager;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.host.CmPorts;
import io.jrxe.host.Network;
import io.jrxe.host.SocketOpener;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.cm.ServiceId;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * The CM ports of a stack, by Linux's rules for sharing one (Linux: cma_check_port). Each is also claimed for the whole
 * host, so that Java programs and other stacks find it.
 */
public final class BoundPorts {
    /**
     * Linux rejects a request for a bound port at once. qperf announces its port and then listens, and on a busy host
     * the scheduler can let its client come first.
     */
    private static final long LISTENER_GRACE_NANOS = 200_000_000;

    private record BoundPort(ServiceId service, Network.PortClaim claim, List<Binding> bindings) {}

    private final ConnectionManager cm;
    private final CmPorts hostWideClaims;
    private final CmPorts ownClaims;
    private final Map<ServiceId, BoundPort> ports = new HashMap<>();

    BoundPorts(ConnectionManager cm, SocketOpener sockets, int udpPort, SplittableRandom random) {
        this.cm = cm;
        this.hostWideClaims = new CmPorts(sockets, udpPort, random, /* hostWide= */ true);
        this.ownClaims = new CmPorts(sockets, udpPort, random, /* hostWide= */ false);
    }

    boolean hasWildcardListener() {
        return ports.values().stream()
                .flatMap(port -> port.bindings.stream())
                .anyMatch(binding -> binding.listener != null && binding.address.isAnyLocalAddress());
    }

    public boolean isBound(ServiceId service) {
        return ports.containsKey(service);
    }

    /**
     * Port 0 picks a free one.
     *
     * @param hostWide false where loopback is down, and so there are no rendezvous addresses
     */
    public Binding bind(
            PortSpace space, InetSocketAddress local, boolean isFamilyOnly, boolean reusesAddress, boolean hostWide) {
        BoundPort port = ports.get(ServiceId.of(space, local.getPort()));
        if (port == null) {
            Network.PortClaim claim = claim(hostWide ? hostWideClaims : ownClaims, space, local.getPort());
            port = new BoundPort(ServiceId.of(space, claim.port()), claim, new ArrayList<>(1));
            ports.put(port.service, port);
            cm.expectListener(port.service, LISTENER_GRACE_NANOS);
        }
        var binding = new Binding(port, local.getAddress(), isFamilyOnly, reusesAddress);
        binding.checkOthers();
        port.bindings.add(binding);
        return binding;
    }

    private Network.PortClaim claim(CmPorts claims, PortSpace space, int port) {
        Network.PortClaim claim = claims.claim(space, port);
        if (!isBound(ServiceId.of(space, claim.port()))) {
            return claim;
        }
        // The other kind of claim holds this port, which was free when loopback was last up or down.
        try (claim) {
            return claim(claims, space, 0);
        }
    }

    /** One CM ID's hold on a port. */
    public final class Binding {
        private final BoundPort port;
        private final InetAddress address;
        private final boolean isFamilyOnly;
        private boolean reusesAddress;
        private @Nullable CmListener listener;

        private Binding(BoundPort port, InetAddress address, boolean isFamilyOnly, boolean reusesAddress) {
            this.port = port;
            this.address = address;
            this.isFamilyOnly = isFamilyOnly;
            this.reusesAddress = reusesAddress;
        }

        public int port() {
            return port.service.port();
        }

        private void checkOthers() {
            for (Binding other : port.bindings) {
                boolean differsInFamily = isFamilyOnly
                        && other.isFamilyOnly
                        && !address.getClass().equals(other.address.getClass());
                if (other.equals(this) || differsInFamily || (reusesAddress && other.reusesAddress)) {
                    continue;
                }
                boolean hasWildcard = address.isAnyLocalAddress() || other.address.isAnyLocalAddress();
                if (hasWildcard || address.equals(other.address)) {
                    throw new Errno(
                            hasWildcard ? Errno.EADDRNOTAVAIL : Errno.EADDRINUSE,
                            "CM port %d is already in use on %s. Stop its user, or choose another port."
                                    .formatted(port(), other.address.getHostAddress()));
                }
            }
        }

        /** Only one of the IDs that reuse an address can listen, and only once the others have gone. */
        public void listen(CmListener newListener) {
            boolean reused = reusesAddress;
            reusesAddress = false;
            try {
                checkOthers();
            } catch (Errno clash) {
                reusesAddress = reused;
                throw clash;
            }
            listener = newListener;
            cm.listen(port.service, newListener);
        }

        public void release() {
            port.bindings.remove(this);
            if (port.bindings.isEmpty()) {
                ports.remove(port.service);
                cm.stopListening(port.service);
                port.claim.close();
            } else if (listener != null) {
                cm.removeListener(port.service, listener);
            }
        }
    }
}

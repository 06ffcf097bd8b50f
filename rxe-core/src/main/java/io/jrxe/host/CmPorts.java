package io.jrxe.host;

import io.jrxe.host.SocketOpener.Role;
import io.jrxe.host.SocketOpener.Socket;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.VerbsException.Reason;
import io.jrxe.verbs.cm.PortSpace;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The CM ports that one device holds, each by a socket on its {@link Rendezvous} address. Safe for any thread. */
public final class CmPorts {
    // Linux's default range of ephemeral ports.
    private static final int FIRST_EPHEMERAL = 32_768;
    private static final int EPHEMERAL_COUNT = 28_232;

    private final SocketOpener link;
    private final int udpPort;
    private final SplittableRandom random;
    private final boolean hostWide;
    private final Set<InetAddress> held = ConcurrentHashMap.newKeySet();

    /** {@code hostWide} is false on a host with no rendezvous addresses. A claim then holds only within this device. */
    public CmPorts(SocketOpener link, int udpPort, SplittableRandom random, boolean hostWide) {
        this.link = link;
        this.udpPort = udpPort;
        this.random = random;
        this.hostWide = hostWide;
    }

    /** Takes a port, or a free one for 0. */
    public Network.PortClaim claim(PortSpace space, int port) {
        if (port == 0) {
            return claimAny(space);
        }
        Claim claim = tryClaim(space, port);
        if (claim == null) {
            InetAddress address = Rendezvous.address(space, port);
            String who = held.contains(address)
                    ? "this device"
                    : UdpPortOwner.of(address, udpPort).map(UdpPortOwner::who).orElse("another jrxe device");
            throw new VerbsException(
                    Reason.ADDRESS_IN_USE,
                    "CM port %d is already in use on this host, by %s. Stop that, or choose another port."
                            .formatted(port, who));
        }
        return claim;
    }

    private synchronized Claim claimAny(PortSpace space) {
        int start = random.nextInt(EPHEMERAL_COUNT);
        for (int i = 0; i < EPHEMERAL_COUNT; i++) {
            Claim claim = tryClaim(space, FIRST_EPHEMERAL + (start + i) % EPHEMERAL_COUNT);
            if (claim != null) {
                return claim;
            }
        }
        throw new VerbsException(
                Reason.ADDRESS_IN_USE,
                "All %d automatic CM ports of this host are in use. Close some connections."
                        .formatted(EPHEMERAL_COUNT));
    }

    private @Nullable Claim tryClaim(PortSpace space, int port) {
        InetAddress address = Rendezvous.address(space, port);
        if (!held.add(address)) {
            return null;
        }
        try {
            return new Claim(port, address, hostWide ? link.open(address, Role.RENDEZVOUS) : null);
        } catch (IOException e) {
            held.remove(address);
            if (BindFailures.isTaken(address, e)) {
                return null;
            }
            throw BindFailures.explain(address, udpPort, e);
        }
    }

    private final class Claim implements Network.PortClaim {
        private final int port;
        private final InetAddress address;
        private final @Nullable Socket socket;

        private final AtomicBoolean closed = new AtomicBoolean();

        Claim(int port, InetAddress address, @Nullable Socket socket) {
            this.port = port;
            this.address = address;
            this.socket = socket;
        }

        @Override
        public int port() {
            return port;
        }

        @Override
        public void close() {
            if (closed.compareAndSet(false, true)) {
                if (socket != null) {
                    socket.close();
                }
                held.remove(address);
            }
        }
    }
}

package io.jrxe.host;

import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.VerbsException.Reason;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.DatagramChannel;
import java.util.Optional;
import java.util.stream.Collectors;

/** Turns a failed bind into an exception that gives the cause and the remedies. */
final class BindFailures {
    private static final int FIRST_UNPRIVILEGED_PORT = 1024;

    private BindFailures() {}

    /**
     * Whether another socket holds the port. The JDK throws the same exception for that and for an unusable address.
     */
    static boolean isTaken(InetAddress address, IOException failure) {
        if (!(failure instanceof BindException)
                || String.valueOf(failure.getMessage()).contains("denied")) {
            return false;
        }
        try (DatagramChannel probe = HostAddresses.openChannel(address)) {
            probe.bind(new InetSocketAddress(HostAddresses.withZone(address), 0));
            return true;
        } catch (IOException _) {
            return false;
        }
    }

    static VerbsException explain(InetAddress address, int udpPort, IOException failure) {
        if (isTaken(address, failure)) {
            return new VerbsException(Reason.ADDRESS_IN_USE, taken(address, udpPort), failure);
        }
        String what = "Cannot open UDP port %d on %s: %s. "
                .formatted(udpPort, address.getHostAddress(), failure.getMessage());
        if (failure instanceof BindException && udpPort < FIRST_UNPRIVILEGED_PORT) {
            return new VerbsException(Reason.IO, what + "Set JRXE_PORT to 1024 or above.", failure);
        }
        if (address instanceof Inet6Address) {
            return new VerbsException(
                    Reason.ADDRESS_NOT_AVAILABLE,
                    what
                            + "IPv6 may be switched off, or the address still tentative: see `ip -6 address`, or use IPv4.",
                    failure);
        }
        return new VerbsException(Reason.IO, what + "Run `jrxe doctor`, and check `ulimit -n`.", failure);
    }

    static String taken(InetAddress address, int udpPort) {
        Optional<UdpPortOwner> owner = UdpPortOwner.of(address, udpPort);
        String who = owner.map(UdpPortOwner::who).orElse("another program");
        if (owner.filter(UdpPortOwner::holdsEveryAddress).isPresent()) {
            String stop =
                    who.contains("rdma_rxe") ? "Unload it (`rdma link delete`, `modprobe -r rdma_rxe`)" : "Stop it";
            return ("UDP port %d is owned on every address by %s. %s, use a network namespace of your own, or move all "
                            + "jrxe peers to another port with JRXE_PORT.")
                    .formatted(udpPort, who, stop);
        }
        return ("UDP port %d on %s is already owned by %s, and an address can have only one RoCE device. Stop that one, "
                        + "or use another address of this host. Peers on this host need no address at all.")
                .formatted(udpPort, address.getHostAddress(), who);
    }

    static VerbsException notLocal(InetAddress address) {
        String usable =
                HostAddresses.all().stream().map(InetAddress::getHostAddress).collect(Collectors.joining(", "));
        return new VerbsException(
                Reason.ADDRESS_NOT_AVAILABLE,
                "%s is not an address of this host. Use one of: %s.".formatted(address.getHostAddress(), usable));
    }

    static VerbsException loopbackDown() {
        return new VerbsException(
                Reason.ADDRESS_NOT_AVAILABLE,
                "The loopback interface is down. Bring it up with `ip link set lo up`, or name another address of this "
                        + "host with JRXE_ADDRESS.");
    }
}

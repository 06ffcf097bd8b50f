package io.jrxe.tools.doctor;

import io.jrxe.Rxe;
import io.jrxe.config.Settings;
import io.jrxe.host.HostAddresses;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Packet;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** Sends a peer a CM REQ that it will reject. If there is no reply, UDP probes find out where the REQ was lost. */
final class PeerChecks {
    /** The discard port. Nothing should listen there, so the peer's CM sends a REJ and no program is disturbed. */
    private static final int CM_PORT = 9;
    /** Traceroute's base port, which is normally closed. */
    private static final int CLOSED_UDP_PORT = 33_434;

    private static final int CM_RESENDS = 3;
    /** What RoCE's longest headers and its ICRC add to a payload. */
    private static final int HEADER_BYTES = Packet.MAX_BYTES - Packet.MAX_PAYLOAD_BYTES;

    private final DoctorReport report;
    private final Settings settings;
    private final InetAddress peer;
    private final String name;
    private final Duration timeout;

    PeerChecks(DoctorReport report, Settings settings, InetAddress peer, Duration timeout) {
        this.report = report;
        this.settings = settings;
        this.peer = peer;
        this.name = peer.getHostAddress();
        this.timeout = timeout;
    }

    void run() {
        if (HostAddresses.isLocal(peer)) {
            report.ok("Peer", name + " is this host, whose listeners are the CM ports listed above");
            return;
        }
        try (Device device = Rxe.open(settings)) {
            InetAddress routed = HostAddresses.sourceToward(peer);
            InetAddress source = settings.address()
                    .filter(named -> !named.isLoopbackAddress() && named.getClass() == peer.getClass())
                    .orElse(routed);
            report.ok("Route", "to " + name + " from " + source.getHostAddress());
            probe(device, source);
        } catch (VerbsException e) {
            report.fail("Peer", e);
        }
    }

    private void probe(Device device, InetAddress source) {
        long badChecksumsBefore = badIpv6Checksums();
        if (answersCm(device)) {
            report.ok("Peer", name + " answers RoCE connection requests");
            checkPathMtu(source);
        } else if (device.counters().getOrDefault("drop_clear_df", 0L) > 0) {
            report.fail(
                    "Peer",
                    name + " answers with Don't Fragment clear, which RoCEv2 forbids.",
                    "Have the peer set that flag, or set JRXE_ACCEPT_CLEAR_DF=on.");
        } else if (device.counters().getOrDefault("drop_bad_icrc", 0L) > 0) {
            report.fail(
                    "Peer",
                    name + " answers, but the ICRC of its packets is wrong, so something rewrites their headers.",
                    "Avoid NAT, as with `docker run --network host`. For a new RoCE stack, the device's log names the mistake.");
        } else if (peer instanceof Inet6Address && badIpv6Checksums() > badChecksumsBefore) {
            report.fail(
                    "Peer",
                    name
                            + " answers without a UDP checksum, as Linux's rxe and NICs do, and over IPv6 the netty link cannot receive that.",
                    "Use the linux link, or IPv4.");
        } else {
            explainNoReply(source);
        }
    }

    /** How many IPv6 datagrams Linux has dropped for their checksum, which includes one of zero. */
    private static long badIpv6Checksums() {
        try (Stream<String> rows = Files.lines(Path.of("/proc/net/snmp6"))) {
            return rows.filter(row -> row.startsWith("Udp6InCsumErrors"))
                    .mapToLong(row -> Long.parseLong(row.split("\\s+", 2)[1].strip()))
                    .sum();
        } catch (IOException _) {
            return 0;
        }
    }

    private boolean answersCm(Device device) {
        CmChannel channel = device.createCmChannel();
        CmId id = channel.createId(PortSpace.TCP).responseTimeout(timeout.dividedBy(2 * (CM_RESENDS + 1)), CM_RESENDS);
        id.resolve(new InetSocketAddress(peer, CM_PORT));
        id.createQp(device.allocatePd(), new QpSpec(QpType.RC, device.createCq(16)));
        id.connect(new ConnectionParams());
        CmEvent event = channel.poll(timeout);
        return event != null && !event.timedOut();
    }

    private void explainNoReply(InetAddress source) {
        int port = settings.port();
        String allow = HostChecks.firewallRemedy(port);
        switch (send(source, port, 1)) {
            case REFUSED ->
                report.fail(
                        "Peer",
                        "%s is up, but no RoCE device has UDP port %d there, or its firewall rejects it."
                                .formatted(name, port),
                        "Start a jrxe listener on that address or the wildcard, or on Linux run `rdma link add rxe0 type rxe netdev IFACE`.");
            case BLOCKED_HERE ->
                report.fail("Peer", "A firewall on this host drops outgoing UDP to port " + port + ".", allow);
            case UNREACHABLE ->
                report.fail(
                        "Peer",
                        name + " is unreachable: it does not answer on the link, or a firewall rejects the packet.",
                        "Check the address, and that the host is up. " + allow);
            case NO_REPLY, DELIVERED, TOO_BIG, UNKNOWN -> explainDrop(source, allow);
        }
    }

    private void explainDrop(InetAddress source, String allow) {
        if (send(source, CLOSED_UDP_PORT, 1) != UdpProbe.REFUSED) {
            report.fail(
                    "Peer",
                    name + " answers on no UDP port: it is down, or a firewall drops everything.",
                    "Check the address, and that the host is up. On both hosts and between them: " + allow);
            return;
        }
        report.fail(
                "Peer",
                "%s is up, but is silent on UDP port %d alone: a firewall drops it, on the way there or back."
                        .formatted(name, settings.port()),
                "On both hosts and between them: " + allow
                        + " If there is none, look for NAT on the way, and for this address in the peer's GID table.");
    }

    /**
     * If small datagrams cause an ICMP port unreachable and full-sized ones do not, the path MTU is below the
     * interface's.
     */
    private void checkPathMtu(InetAddress source) {
        Mtu offered = HostAddresses.mtu(source, settings.mtu());
        if (pathCarries(source, offered)) {
            report.ok("Path MTU", "packets of RoCE MTU " + offered.bytes() + " arrive");
        } else if (send(source, CLOSED_UDP_PORT, 1) == UdpProbe.REFUSED) {
            Mtu fits = offered;
            while (fits != Mtu.MTU_256) {
                fits = Mtu.ofCode(fits.code() - 1);
                if (pathCarries(source, fits)) {
                    break;
                }
            }
            report.fail(
                    "Path MTU",
                    "Packets of RoCE MTU %d do not reach %s, so connections come up and then stall."
                            .formatted(offered.bytes(), name),
                    "Set JRXE_MTU=%d, or give every interface on the way the same MTU.".formatted(fits.bytes()));
        } else {
            report.ok("Path MTU", "not measured, because the peer sends no ICMP errors");
        }
    }

    private boolean pathCarries(InetAddress source, Mtu mtu) {
        return send(source, CLOSED_UDP_PORT, mtu.bytes() + HEADER_BYTES) == UdpProbe.REFUSED;
    }

    private UdpProbe send(InetAddress source, int udpPort, int bytes) {
        return UdpProbe.toPeer(source, new InetSocketAddress(peer, udpPort), bytes, timeout.dividedBy(2));
    }
}

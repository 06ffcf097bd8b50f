package io.jrxe.tools.doctor;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import io.jrxe.host.HostAddresses;
import io.jrxe.host.Rendezvous;
import io.jrxe.host.UdpPortOwner;
import io.jrxe.link.choice.LinkFactory;
import io.jrxe.link.shm.RingDirectory;
import io.jrxe.tools.cli.GidText;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Packet;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The checks that need no peer. They send only to this host. */
final class HostChecks {
    private static final Duration LOOPBACK_TIMEOUT = Duration.ofMillis(500);
    /** The skb truesize of a packet of the largest MTU: what Linux charges to the socket's receive buffer. */
    private static final int PACKET_TRUESIZE_BYTES = 8448;
    /** How many packets Linux's rxe sends before it waits for an ACK (rxe: RXE_MAX_UNACKED_PSNS). */
    private static final int RXE_WINDOW_PACKETS = 128;

    private final DoctorReport report;
    private final Settings settings;

    HostChecks(DoctorReport report, Settings settings) {
        this.report = report;
        this.settings = settings;
    }

    static String firewallRemedy(int udpPort) {
        return ("Allow UDP port %1$d in and out, as with `ufw allow %1$d/udp` or `firewall-cmd --add-port=%1$d/udp`; "
                        + "`nft list ruleset` shows the rules.")
                .formatted(udpPort);
    }

    /** Returns whether a device can be opened. */
    boolean run() {
        checkSettings();
        List<UdpPortOwner> owners = UdpPortOwner.of(settings.port());
        LinkFactory.LinkInfo survey;
        try {
            survey = LinkFactory.probe(settings);
        } catch (VerbsException e) {
            report.fail("Device", e);
            return false;
        }
        checkLink(survey);
        checkSharedMemory();
        checkGso(survey);
        checkBuffer(survey.receiveBufferBytes());
        checkOwners(owners);
        checkNics();
        HostAddresses.all().forEach(address -> checkAddress(address, owners));
        checkFirewall(survey.ownAddress(), owners);
        return true;
    }

    private void checkNics() {
        if (settings.port() != Packet.UDP_PORT) {
            return;
        }
        for (RoceNics.Nic nic : RoceNics.in(Path.of("/sys"))) {
            report.warn(
                    nic.interfaceName(),
                    "This ConnectX has RoCE on, and keeps UDP 4791 to itself, so jrxe receives nothing through it.",
                    nic.remedy());
        }
    }

    private void checkSettings() {
        if (!settings.faults().equals(FaultPlan.none())) {
            report.warn(
                    "Settings",
                    "Faults are injected: " + settings.faults() + ".",
                    "Unset JRXE_FAULTS, unless this is a test.");
        }
        if (settings.port() != Packet.UDP_PORT) {
            report.warn(
                    "Settings",
                    "The UDP port is %d, so only jrxe peers on that port can be reached.".formatted(settings.port()),
                    "Unset JRXE_PORT to talk to Linux or a NIC.");
        }
    }

    private void checkLink(LinkFactory.LinkInfo survey) {
        Optional<String> obstacle = LinkFactory.obstacleToLinux();
        if (survey.kind() == LinkKind.LINUX) {
            report.ok("Link", "linux: batched system calls, on the caller's thread");
        } else if (obstacle.isPresent()) {
            report.warn(
                    "Link",
                    "netty, the slower one: " + obstacle.get() + ".",
                    "Where the linux link can work, give the JVM that flag.");
        } else {
            report.warn("Link", "netty, the slower one, as the settings ask.", "Unset JRXE_LINK.");
        }
    }

    private void checkSharedMemory() {
        if (!LinkFactory.sharesMemory(settings.link())) {
            report.ok("Shared memory", "not used: peers on this host are reached over UDP");
            return;
        }
        RingDirectory.ofThisHost()
                .obstacle()
                .ifPresentOrElse(
                        obstacle -> report.warn(
                                "Shared memory",
                                "%s, so peers on this host are reached over UDP, which is slower.".formatted(obstacle),
                                "Make room in /dev/shm, or remove a jrxe- directory there that is not yours."),
                        () -> report.ok(
                                "Shared memory", "on for peers on this host. To see them in tcpdump, set JRXE_LINK"));
    }

    private void checkGso(LinkFactory.LinkInfo survey) {
        if (survey.gso()) {
            report.ok("GSO", "on: a run of packets leaves as one");
        } else if (survey.kind() != LinkKind.LINUX) {
            report.ok("GSO", "not used by this link");
        } else if (settings.gso()) {
            report.warn("GSO", "This kernel lacks it, so large messages are slow.", "Use Linux 5.0 or later.");
        } else {
            report.warn("GSO", "It is switched off, so large messages are slow.", "Unset JRXE_GSO.");
        }
    }

    private void checkBuffer(int countedBytes) {
        int packets = countedBytes / PACKET_TRUESIZE_BYTES;
        String fact =
                "%d KiB as the kernel counts it, about %d packets of 4 KiB".formatted(countedBytes / 1024, packets);
        if (packets >= RXE_WINDOW_PACKETS) {
            report.ok("Socket buffer", fact);
            return;
        }
        boolean capped = countedBytes / 2 < settings.receiveBuffer();
        report.warn(
                "Socket buffer",
                fact + ". jrxe peers adapt, but Linux's rxe sends " + RXE_WINDOW_PACKETS
                        + " at once, and the rest are lost and resent.",
                capped
                        ? "Raise the cap: `sudo sysctl -w net.core.rmem_max=%d`.".formatted(settings.receiveBuffer())
                        : "Unset JRXE_RECEIVE_BUFFER.");
    }

    private void checkOwners(List<UdpPortOwner> owners) {
        String subject = "UDP " + settings.port();
        if (owners.isEmpty()) {
            report.ok(subject, "free on every address");
        }
        Map<String, List<String>> holdings = new TreeMap<>();
        for (UdpPortOwner owner : owners) {
            OptionalInt cmPort = Rendezvous.port(owner.address());
            holdings.computeIfAbsent(owner.who(), _ -> new ArrayList<>())
                    .add(
                            cmPort.isPresent()
                                    ? "CM port " + cmPort.getAsInt()
                                    : owner.address().getHostAddress());
        }
        holdings.forEach((who, held) -> report.ok(subject, who + " has " + abridged(held)));
    }

    private static String abridged(List<String> items) {
        int shown = Math.min(items.size(), 6);
        String first = items.stream().sorted().limit(shown).collect(Collectors.joining(", "));
        return shown == items.size() ? first : first + " and " + (items.size() - shown) + " more";
    }

    private void checkAddress(InetAddress address, List<UdpPortOwner> owners) {
        NetworkInterface where = HostAddresses.interfaceOf(address);
        int linkMtu = HostAddresses.linkMtu(address);
        Mtu mtu = HostAddresses.mtu(address, settings.mtu());
        Gid gid = Gid.of(address);
        String fact = "GID %s on %s: RoCE MTU %d (link MTU %d)"
                .formatted(GidText.of(gid), where == null ? "?" : where.getName(), mtu.bytes(), linkMtu);
        Optional<UdpPortOwner> owner = ownerOf(address, owners);
        if (owner.isPresent() && !address.isLoopbackAddress()) {
            report.warn(
                    "Address",
                    fact + ", but " + owner.get().who() + " owns the RoCE port there.",
                    "If another program is to reach other hosts, stop that one or add an address for it.");
        } else {
            report.ok("Address", fact);
        }
    }

    private static Optional<UdpPortOwner> ownerOf(InetAddress address, List<UdpPortOwner> owners) {
        return owners.stream().filter(owner -> owner.address().equals(address)).findFirst();
    }

    /**
     * Packets to this host's own addresses go over loopback. A rule for another interface therefore shows only when a
     * peer is probed.
     */
    private void checkFirewall(InetAddress own, List<UdpPortOwner> owners) {
        List<InetAddress> blocked = Stream.concat(Stream.of(own), HostAddresses.external().stream())
                .distinct()
                .parallel()
                .filter(address -> ownerOf(address, owners).isEmpty() && isBlocked(address))
                .toList();
        if (blocked.isEmpty()) {
            report.ok("Firewall", "this host can reach its own UDP port " + settings.port());
            return;
        }
        report.fail(
                "Firewall",
                "A firewall on this host drops UDP port %d: a datagram to %s never arrived."
                        .formatted(
                                settings.port(),
                                abridged(blocked.stream()
                                        .map(InetAddress::getHostAddress)
                                        .toList())),
                firewallRemedy(settings.port()));
    }

    private boolean isBlocked(InetAddress address) {
        UdpProbe result = UdpProbe.toSelf(new InetSocketAddress(address, settings.port()), LOOPBACK_TIMEOUT);
        return result != UdpProbe.DELIVERED && result != UdpProbe.UNKNOWN;
    }
}

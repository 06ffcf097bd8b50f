package io.jrxe.tools.peer;

import io.jrxe.config.Settings;
import io.jrxe.device.raw.FramePeer;
import io.jrxe.link.choice.LinkFactory;
import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.twin.Flags;
import io.jrxe.tools.twin.LocalGid;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a tool reaches another device: through the host's network, or in frames over a Unix socket. */
public final class LinkFlags {
    private static final Pattern MAC = Pattern.compile("\\p{XDigit}{2}([:-]?\\p{XDigit}{2}){5}");
    private static final Duration POLL_INTERVAL = Duration.ofMillis(2);

    @Option(
            names = "--local",
            paramLabel = "IP",
            description = "Our IP address. The default is the one from which this host reaches the peer.")
    private @Nullable InetAddress local;

    @Option(
            names = "--frames",
            paramLabel = "SOCKET",
            description =
                    "Exchange Ethernet frames over this Unix socket, as QEMU's -netdev stream does. It needs --local.")
    private @Nullable Path frames;

    @Option(
            names = "--peer-mac",
            paramLabel = "MAC",
            description = "With --frames, the MAC address of a peer that does not answer ARP.")
    private @Nullable String peerMac;

    @Option(names = "--mtu", paramLabel = "BYTES", description = "The path MTU. The default is 1024.")
    private int mtuBytes = 1024;

    /** Checks the flags, and adds them to the settings of the environment. */
    public Settings settings(Flags flags, Settings.Builder builder) {
        flags.isMtu("--mtu", mtuBytes);
        flags.require(
                peerMac == null || MAC.matcher(peerMac).matches(),
                "--peer-mac must be like 02:00:00:00:00:01, but is '%s'.".formatted(peerMac));
        if (local != null) {
            builder.address(local);
        }
        if (frames != null) {
            builder.frames(frames);
        }
        // Shared memory and GSO would hide the packets from tcpdump. The connection manager proposes the device's MTU.
        Settings settings = builder.link(LinkFactory.resolve(builder.build().link()))
                .gso(false)
                .mtu(mtu())
                .build();
        flags.onlyIf(settings.frames().isPresent(), "with --frames", "--peer-mac");
        flags.require(
                settings.frames().isEmpty() || settings.address().orElse(null) instanceof Inet4Address,
                "On frames we are a host of our own. Give --local an IPv4 address, such as 192.0.2.1.");
        return settings;
    }

    public Mtu mtu() {
        return Mtu.ofBytes(mtuBytes);
    }

    /** Our address toward a peer. Throws unless its interface carries the MTU. */
    public LocalGid gidToward(Device device, InetAddress peer) {
        LocalGid gid = local != null ? LocalGid.at(device, 0) : LocalGid.toward(device, peer, "--local", null);
        if (gid.gid().isIpv4() != Gid.of(peer).isIpv4()) {
            throw new ToolException("%s cannot reach %s, which has another IP version. Change --local."
                    .formatted(gid.gid(), peer.getHostAddress()));
        }
        if (gid.activeMtu().bytes() < mtuBytes) {
            throw new ToolException("The interface of %s carries an MTU of %d at most. Lower --mtu, on both sides."
                    .formatted(gid.gid(), gid.activeMtu().bytes()));
        }
        return gid;
    }

    /**
     * On frames, waits for the other end of the socket, and then briefly for the peer's MAC address. A peer that tells
     * none gets broadcasts until it has sent a frame. Returns false if nothing has attached in time.
     */
    public boolean awaitFramePeer(Device device, Gid peer, Duration attachLimit, Duration arpLimit)
            throws InterruptedException {
        FramePeer other = FramePeer.of(device).orElse(null);
        if (other == null) {
            return true;
        }
        if (!await(other::isAttached, attachLimit)) {
            return false;
        }
        if (peerMac != null) {
            other.setMacOf(peer, HexFormat.fromHexDigitsToLong(peerMac.replaceAll("[:-]", "")));
        } else if (!other.knowsMacOf(peer)) {
            other.askForMacOf(peer);
            await(() -> other.knowsMacOf(peer), arpLimit);
        }
        return true;
    }

    private static boolean await(BooleanSupplier condition, Duration limit) throws InterruptedException {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > limit.toNanos()) {
                return false;
            }
            Thread.sleep(POLL_INTERVAL);
        }
        return true;
    }
}

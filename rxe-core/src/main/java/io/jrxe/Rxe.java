package io.jrxe;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.Settings;
import io.jrxe.device.RxeDevice;
import io.jrxe.device.SimulatedOpen;
import io.jrxe.engine.EngineOptions;
import io.jrxe.host.BlockingThreads;
import io.jrxe.host.FixedNetwork;
import io.jrxe.host.HostNetwork;
import io.jrxe.host.Network;
import io.jrxe.link.Link;
import io.jrxe.link.LinkOptions;
import io.jrxe.link.SocketLink;
import io.jrxe.link.choice.LinkFactory;
import io.jrxe.link.frame.FrameLink;
import io.jrxe.monitor.Monitor;
import io.jrxe.runtime.CallerWaiter;
import io.jrxe.runtime.DeviceConfig;
import io.jrxe.transport.path.PeerSockets;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;

/**
 * Opens devices on real UDP sockets.
 *
 * {@snippet :
 * try (Device device = Rxe.open()) {
 *     IO.println(device.gids());
 * }
 * }
 *
 * <p>A device's threads never keep the JVM alive. A device that is still open when the JVM exits, as on Ctrl-C,
 * disconnects its peers.
 *
 * <p>In a task of a {@link io.jrxe.sim.Simulation}, these methods open a simulated device.
 */
public final class Rxe {
    private static final long HOST_INTERVAL_MILLIS = 500;

    private Rxe() {}

    /**
     * Opens a device with the {@link Settings} of the system properties and the environment. By default it takes a free
     * loopback address. It opens other addresses when the program listens on them or connects through them.
     *
     * @throws IllegalArgumentException if a setting has a bad value
     * @throws io.jrxe.verbs.VerbsException if another socket holds the RoCE UDP port
     */
    public static Device open() {
        return openWith(Settings.builder());
    }

    /**
     * Opens a device whose GID 0 is this address of the host.
     *
     * @throws io.jrxe.verbs.VerbsException if the address is not local, or another socket holds its RoCE UDP port
     */
    public static Device open(InetAddress address) {
        return openWith(Settings.builder().address(address));
    }

    private static Device openWith(Settings.Builder chosen) {
        return open(SimulatedOpen.CURRENT.isBound() ? chosen.buildIsolated() : chosen.build());
    }

    /**
     * Opens a device.
     *
     * @throws io.jrxe.verbs.VerbsException if its address, link or capture file cannot be opened
     */
    public static Device open(Settings settings) {
        if (SimulatedOpen.CURRENT.isBound()) {
            return SimulatedOpen.CURRENT.get().open(settings);
        }
        OpenDevices.Entry entry = OpenDevices.add(settings.name().orElse(null));
        // Releases what has been acquired, newest first. The link is not listed, because the device closes it.
        Deque<Runnable> releases = new ArrayDeque<>(List.of(() -> OpenDevices.remove(entry)));
        Monitor monitor;
        Link link = null;
        RxeDevice device;
        try {
            monitor = new Monitor(entry.name(), settings);
            releases.push(monitor::close);
            var assembly = new Assembly(entry.name(), settings, monitor, releases);
            if (settings.frames().isPresent()) {
                Gid address = addressOnFrames(settings);
                link = new FrameLink(
                        settings.frames().get(),
                        address,
                        LinkOptions.of(settings, entry.name(), monitor.tap(), monitor::warnAsync));
                device = assembly.onFrames(link, address);
            } else {
                SocketLink sockets = LinkFactory.open(settings, entry.name(), monitor.tap(), monitor::warnAsync);
                link = sockets;
                device = assembly.onSockets(sockets);
            }
        } catch (RuntimeException | Error e) {
            if (link != null) {
                link.close();
            }
            releases.forEach(Runnable::run);
            throw e;
        }
        entry.onOpened(device, exitAction(device, monitor));
        String linkName = settings.frames().isPresent()
                ? "frames"
                : LinkFactory.resolve(settings.link()).name();
        monitor.registerJmx(device, linkName.toLowerCase(Locale.ROOT));
        return device;
    }

    private static Runnable exitAction(RxeDevice device, Monitor monitor) {
        return () -> {
            device.disconnectPeers();

            monitor.close();
        };
    }

    private static Gid addressOnFrames(Settings settings) {
        return settings.address()
                .map(Gid::of)
                .filter(Gid::isIpv4)
                .orElseThrow(() -> new IllegalArgumentException(
                        "A device on frames is a host of its own, and needs an IPv4 address. Set JRXE_ADDRESS."));
    }

    /** Puts a device together around its link. */
    private record Assembly(String name, Settings settings, Monitor monitor, Deque<Runnable> releases) {
        RxeDevice onSockets(SocketLink link) {
            ByteBuffer entropy = ByteBuffer.wrap(randomBytes(3 * Long.BYTES));
            var network = new HostNetwork(link, settings, entropy.getLong(), monitor::warn);
            releases.push(network.registerInProcess());
            RxeDevice device = open(link, network, network.receiveBufferBytes(), entropy);
            followHost(device, network);
            return device;
        }

        RxeDevice onFrames(Link link, Gid address) {
            var network = new FixedNetwork(List.of(address), settings.mtu(), PeerSockets.UNKNOWN, "JRXE_ADDRESS");
            return open(link, network, settings.receiveBuffer(), ByteBuffer.wrap(randomBytes(2 * Long.BYTES)));
        }

        private RxeDevice open(Link link, Network network, int receiveBufferBytes, ByteBuffer entropy) {
            // The GUID is an EUI-64 with the locally administered bit set and the group bit clear.
            long guid = (entropy.getLong() & ~(1L << 56)) | (2L << 56);
            var options = new EngineOptions(
                    guid,
                    entropy.getLong(),
                    settings.strict(),
                    settings.acceptClearDf(),
                    receiveBufferBytes,
                    settings.slowPeerLimit());
            var config = new DeviceConfig(
                    name,
                    options,
                    link,
                    network,
                    CallerWaiter.BLOCKING,
                    BlockingThreads::execute,
                    monitor::report,
                    () -> releases.forEach(Runnable::run));
            RxeDevice device = RxeDevice.open(config, network);
            if (!settings.faults().equals(FaultPlan.none())) {
                device.setFaults(settings.faults());
            }
            return device;
        }
    }

    /** Java has no portable way to be told of a change to an interface. */
    private static void followHost(RxeDevice device, HostNetwork network) {
        Runnable check = () -> {
            if (!device.runtime().isClosed()) {
                device.follow(network);
                followHost(device, network);
            }
        };
        var _ = ForkJoinPool.commonPool().schedule(check, HOST_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Avoids SecureRandom if it can, because loading its providers takes as long as the rest of opening a device. */
    private static byte[] randomBytes(int count) {
        try (InputStream source = new FileInputStream("/dev/urandom")) {
            return source.readNBytes(count);
        } catch (IOException _) {
            return new SecureRandom().generateSeed(count);
        }
    }
}

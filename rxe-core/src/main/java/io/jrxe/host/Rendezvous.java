package io.jrxe.host;

import io.jrxe.verbs.Gid;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetAddress;
import java.util.OptionalInt;
import java.util.SplittableRandom;

/**
 * Loopback addresses that stand for CM ports. Binding the RoCE port on one claims that CM port for the whole host, so
 * the kernel detects clashes and cleans up after a crash, with no daemon.
 */
public final class Rendezvous {
    private static final int FIRST_PREFIX = (127 << 8) | 201;
    private static final int PREFIXES = 4;

    private Rendezvous() {}

    /** For port P this is 127.201.P/256.P%256 in the TCP space, and 127.202... in the UDP space. */
    public static InetAddress address(PortSpace space, int port) {
        int prefix = FIRST_PREFIX + (space == PortSpace.TCP ? 0 : 1);
        // The JDK refuses to bind a loopback address that ends in 255, so those ports use the prefix that is two
        // higher.
        boolean moved = (port & 0xFF) == 0xFF;
        return HostAddresses.ipv4(moved ? ((prefix + 2) << 16) | (port - 1) : (prefix << 16) | port);
    }

    /** The CM port that an address stands for, if it is a rendezvous address. */
    public static OptionalInt port(InetAddress address) {
        Gid gid = Gid.of(address);
        int prefix = ((int) gid.low() >>> 16) - FIRST_PREFIX;
        return gid.isIpv4() && prefix >= 0 && prefix < PREFIXES
                ? OptionalInt.of(((int) gid.low() & 0xFFFF) + prefix / 2)
                : OptionalInt.empty();
    }

    /**
     * A random address for a device. It is below the rendezvous range, and outside 127.0/16, which people choose from.
     */
    static InetAddress randomDeviceAddress(SplittableRandom random) {
        return HostAddresses.ipv4(
                (127 << 24) | (random.nextInt(1, 200) << 16) | (random.nextInt(256) << 8) | random.nextInt(1, 255));
    }
}

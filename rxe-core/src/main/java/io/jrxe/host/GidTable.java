package io.jrxe.host;

import io.jrxe.host.SocketOpener.Role;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.VerbsException.Reason;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The addresses on which a device owns the RoCE port. It only grows. Safe for any thread. */
final class GidTable {
    /** A clash among 13 million addresses is rare, so this many clashes in a row mean that all are taken. */
    private static final int RANDOM_ATTEMPTS = 8;

    private final SocketOpener link;
    private final int udpPort;
    private final Mtu mtuLimit;
    private final SplittableRandom random;
    private final boolean wholeLoopbackRange;
    private final Map<Gid, Mtu> mtus = new ConcurrentHashMap<>();
    private volatile List<Gid> gids = List.of();
    private int receiveBufferBytes;

    GidTable(SocketOpener link, int udpPort, Mtu mtuLimit, SplittableRandom random, boolean wholeLoopbackRange) {
        this.link = link;
        this.udpPort = udpPort;
        this.mtuLimit = mtuLimit;
        this.random = random;
        this.wholeLoopbackRange = wholeLoopbackRange;
    }

    List<Gid> gids() {
        return gids;
    }

    Mtu mtu(Gid local) {
        return mtus.getOrDefault(local, mtuLimit);
    }

    /** Looks at the interface of an entry again, and returns whether its MTU has changed. */
    boolean updateMtu(Gid local) {
        Mtu now = HostAddresses.mtu(local.address(), mtuLimit);
        return mtus.put(local, now) != now;
    }

    synchronized int receiveBufferBytes() {
        return receiveBufferBytes;
    }

    /** The first entry that passes the test, or null. */
    @Nullable
    Gid find(Predicate<Gid> test) {
        for (Gid gid : gids) {
            if (test.test(gid)) {
                return gid;
            }
        }
        return null;
    }

    Gid open(InetAddress address) {
        Gid gid = tryOpen(address);
        if (gid == null) {
            throw new VerbsException(Reason.ADDRESS_IN_USE, BindFailures.taken(address, udpPort));
        }
        return gid;
    }

    /** Opens an address unless it is open, or returns null if somebody else owns it. */
    synchronized @Nullable Gid tryOpen(InetAddress address) {
        Gid gid = Gid.of(address);
        if (gids.contains(gid)) {
            return gid;
        }
        checkUsable(address);
        try {
            receiveBufferBytes =
                    link.open(HostAddresses.withZone(address), Role.ADDRESS).receiveBufferBytes();
        } catch (IOException e) {
            if (BindFailures.isTaken(address, e)) {
                return null;
            }
            throw BindFailures.explain(address, udpPort, e);
        }
        mtus.put(gid, HostAddresses.mtu(address, mtuLimit));
        List<Gid> grown = new ArrayList<>(gids);
        grown.add(gid);
        gids = List.copyOf(grown);
        return gid;
    }

    private void checkUsable(InetAddress address) {
        if (gids.size() == Network.MAX_GIDS) {
            throw new VerbsException(
                    Reason.NO_RESOURCES,
                    "Cannot open %s: the GID table is full at %d entries. Open another device for it."
                            .formatted(address.getHostAddress(), Network.MAX_GIDS));
        }
        if (Rendezvous.port(address).isPresent()) {
            throw new VerbsException(
                    Reason.ADDRESS_NOT_AVAILABLE,
                    "%s is reserved: 127.201.0.0 to 127.204.255.255 stand for CM ports. Use one such as 127.0.0.2."
                            .formatted(address.getHostAddress()));
        }
        boolean loopback = address.isLoopbackAddress();
        if (HostAddresses.interfaceOf(address) == null && !(loopback && address instanceof Inet6Address)) {
            throw loopback ? BindFailures.loopbackDown() : BindFailures.notLocal(address);
        }
    }

    /** An IPv4 loopback entry. If there is none, a free address is taken, so that processes need not agree on any. */
    synchronized Gid loopback() {
        Gid gid = find(entry -> entry.isIpv4() && entry.address().isLoopbackAddress());
        if (gid == null && !wholeLoopbackRange) {
            return open(HostAddresses.LOOPBACK);
        }
        for (int attempt = 1; gid == null; attempt++) {
            InetAddress address = Rendezvous.randomDeviceAddress(random);
            gid = attempt < RANDOM_ATTEMPTS ? tryOpen(address) : open(address);
        }
        return gid;
    }

    /** The entry that sends to rendezvous addresses, and responds to requests that arrive at one. */
    Gid firstIpv4() {
        Gid gid = find(Gid::isIpv4);
        return gid != null ? gid : loopback();
    }
}

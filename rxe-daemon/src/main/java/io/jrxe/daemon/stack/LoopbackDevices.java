package io.jrxe.daemon.stack;

import io.jrxe.host.UdpPortOwner;
import io.jrxe.verbs.Gid;
import java.util.LinkedHashSet;
import java.util.SequencedSet;

/**
 * The loopback GIDs that devices of this host are known to have had. Nothing in such a GID names its host, so only this
 * tells a peer that has ended from one on another host.
 */
final class LoopbackDevices {
    private static final int CAPACITY = 4096;

    private final SequencedSet<Gid> known = new LinkedHashSet<>();

    /** It allocates nothing, since it is asked about packets. */
    static boolean isLoopback(Gid gid) {
        return gid.isIpv4() ? (int) gid.low() >>> 24 == 127 : gid.high() == 0 && gid.low() == 1;
    }

    /** Notes a GID that the daemon has held or heard from, if it is a loopback one. */
    void remember(Gid gid) {
        if (isLoopback(gid) && known.add(gid) && known.size() > CAPACITY) {
            known.removeFirst();
        }
    }

    /** Whether this is a loopback GID that no device of this host has, or is known to have had. */
    boolean isForeign(Gid gid, int udpPort) {
        if (!isLoopback(gid) || known.contains(gid)) {
            return false;
        }
        if (UdpPortOwner.isVacant(gid.address(), udpPort)) {
            return true;
        }
        remember(gid);
        return false;
    }
}

package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.IcmpError;
import io.jrxe.verbs.Gid;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/** The activity of each address, across connections. It distinguishes a dead host from a QP that does not respond. */
final class HostTable {
    private static final int MAX_HOSTS = 32_768;
    private static final long NEVER = Long.MIN_VALUE;

    private final LinkedHashMap<Gid, HostActivity> hosts = new LinkedHashMap<>(16, 0.75f, true);

    static final class HostActivity {
        long lastRoceNanos = NEVER;
        long lastOtherNanos = NEVER;
        boolean sentIntactPacket;
        /** The destination of its latest unicast packet that was not RoCEv2. */
        @Nullable
        Gid lastOtherDestination;
        /** The latest ICMP error about a packet for this address. */
        @Nullable
        IcmpError icmpError;

        boolean sentRoce() {
            return lastRoceNanos != NEVER;
        }

        boolean sentOther() {
            return lastOtherNanos != NEVER;
        }
    }

    HostActivity get(Gid address) {
        HostActivity host = hosts.computeIfAbsent(address, _ -> new HostActivity());
        if (hosts.size() > MAX_HOSTS) {
            hosts.pollFirstEntry();
        }
        return host;
    }
}

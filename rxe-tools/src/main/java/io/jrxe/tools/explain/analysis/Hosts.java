package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.explain.capture.Bounce;
import io.jrxe.verbs.Gid;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/** What the capture shows of each address, across connections. It tells a dead host from a deaf QP. */
final class Hosts {
    private static final int MAX_HOSTS = 32_768;
    private static final long NEVER = Long.MIN_VALUE;

    private final LinkedHashMap<Gid, Host> hosts = new LinkedHashMap<>(16, 0.75f, true);

    static final class Host {
        long lastRoceNanos = NEVER;
        long lastOtherNanos = NEVER;
        boolean sentIntactPacket;
        /** Whom it last exchanged something other than RoCEv2 with. */
        @Nullable
        Gid otherPartner;
        /** The latest ICMP error about a packet for this address. */
        @Nullable
        Bounce bounce;

        boolean spokeRoce() {
            return lastRoceNanos != NEVER;
        }

        boolean spokeOther() {
            return lastOtherNanos != NEVER;
        }
    }

    Host get(Gid address) {
        Host host = hosts.computeIfAbsent(address, _ -> new Host());
        if (hosts.size() > MAX_HOSTS) {
            hosts.pollFirstEntry();
        }
        return host;
    }
}

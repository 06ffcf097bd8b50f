package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.tools.capture.FrameTime;
import io.jrxe.tools.capture.IcmpError;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.IcrcDiagnosis;
import io.jrxe.wire.Psn;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/** The activity of each address, across connections. It distinguishes a dead host from a QP that does not respond. */
final class HostTable {
    private static final int MAX_HOSTS = 32_768;
    private static final long NEVER = Long.MIN_VALUE;

    private final LinkedHashMap<Gid, HostActivity> hosts = new LinkedHashMap<>(16, 0.75f, true);

    /** A packet with a wrong ICRC. The diagnosis is costly, so only a host's first such packet gets one. */
    record WrongIcrc(FrameTime at, IcrcDiagnosis diagnosis) {
        static WrongIcrc of(CapturedPacket captured) {
            return new WrongIcrc(captured.at(), IcrcDiagnosis.of(captured.datagram()));
        }

        @Override
        public String toString() {
            return "Frame " + at.frame() + ": " + diagnosis.describe();
        }
    }

    static final class HostActivity {
        /** CM packets closer together than this may have been reordered or duplicated on the way. */
        private static final long MIN_RESTART_NANOS = 5_000_000;

        long lastRoceNanos = NEVER;
        long lastOtherNanos = NEVER;
        boolean sentIntactPacket;
        /** The destination of its latest unicast packet that was not RoCEv2. */
        @Nullable
        Gid lastOtherDestination;
        /** The latest ICMP error about a packet for this address. */
        @Nullable
        IcmpError icmpError;

        @Nullable
        WrongIcrc firstBadIcrc;

        @Nullable
        WrongIcrc firstWrongIpId;

        private long lastCmNanos = NEVER;
        private int lastCmPsn;
        private boolean cmPsnsCount;
        private @Nullable FrameTime cmPsnWentBack;

        void onRoce(CapturedPacket captured) {
            lastRoceNanos = captured.at().nanos();
            CapturedPacket.Condition condition = captured.condition();
            sentIntactPacket |= condition != CapturedPacket.Condition.BAD_ICRC;
            if (condition == CapturedPacket.Condition.BAD_ICRC && firstBadIcrc == null) {
                firstBadIcrc = WrongIcrc.of(captured);
            } else if (condition == CapturedPacket.Condition.WRONG_IP_ID && firstWrongIpId == null) {
                firstWrongIpId = WrongIcrc.of(captured);
            }
        }

        void onCmPacket(FrameTime at, int psn) {
            if (lastCmNanos != NEVER) {
                int step = Psn.distance(lastCmPsn, psn);
                cmPsnsCount |= step == 1;
                cmPsnWentBack = step <= 0 && at.nanos() - lastCmNanos >= MIN_RESTART_NANOS ? at : cmPsnWentBack;
            }
            lastCmNanos = at.nanos();
            lastCmPsn = psn;
        }

        /** Where the PSNs of its CM packets last started again, if it counts them at all. */
        @Nullable
        FrameTime cmPsnRestart() {
            return cmPsnsCount ? cmPsnWentBack : null;
        }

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

package io.jrxe.transport.path;

import io.jrxe.port.Port;
import io.jrxe.verbs.Gid;
import org.jspecify.annotations.Nullable;

/** The path from one local address to one peer: its port, round-trip time, window and last dropped packet. */
public final class PeerPath {
    private static final long UNMEASURED = -1;

    /** On a path without recent loss, a late ACK means a busy peer, so a probe waits longer than scheduling delays. */
    private static final long LOSSLESS_PROBE_FLOOR_NANOS = 5_000_000;

    /** Before a round trip has been measured. A new peer is often a cold JVM. */
    private static final long FIRST_PROBE_NANOS = 10_000_000;

    private static final long LOSSY_PROBE_FLOOR_NANOS = 50_000;
    private static final long LOSS_MEMORY_NANOS = 200_000_000;
    private static final int GO_BACK_N_GAPS = 64;

    private final Gid peer;
    private final Port port;
    private final PeerSendWindow window;

    private final SlowPeer slowPeer;
    private long roundTripNanos = UNMEASURED;
    private long lossyUntil;
    private int goBackNGapsLeft;
    private @Nullable DroppedPacket lastDrop;

    PeerPath(Gid peer, Port port, PeerSendWindow window, SlowPeer slowPeer) {
        this.slowPeer = slowPeer;
        this.peer = peer;
        this.port = port;
        this.window = window;
    }

    Gid peer() {
        return peer;
    }

    public Port port() {
        return port;
    }

    public PeerSendWindow window() {
        return window;
    }

    public SlowPeer slowPeer() {
        return slowPeer;
    }

    public boolean hasRoundTrip() {
        return roundTripNanos != UNMEASURED;
    }

    public void onRoundTrip(long nanos) {
        roundTripNanos = hasRoundTrip() ? (3 * roundTripNanos + nanos) / 4 : nanos;
    }

    public void onLoss(long now) {
        lossyUntil = now + LOSS_MEMORY_NANOS;
    }

    /** It is 0 until it has been measured. */
    public long roundTripNanos() {
        return Math.max(0, roundTripNanos);
    }

    /** The least wait for an ACK before a tail-loss probe. */
    public long probeFloorNanos(long now) {
        if (!hasRoundTrip()) {
            return FIRST_PROBE_NANOS;
        }
        return now < lossyUntil ? LOSSY_PROBE_FLOOR_NANOS : LOSSLESS_PROBE_FLOOR_NANOS;
    }

    /**
     * Whether to retransmit only this gap, which assumes that the peer has stored the packets after it. A peer that
     * discards them, as rxe does, gets go-back-N for the next {@link #GO_BACK_N_GAPS} gaps.
     */
    public boolean allowsSelectiveRepeat() {
        if (goBackNGapsLeft == 0) {
            return true;
        }
        goBackNGapsLeft--;
        return false;
    }

    public void onOutOfOrderPacketsDiscarded() {
        goBackNGapsLeft = GO_BACK_N_GAPS;
    }

    /** The last packet from this address that was dropped before it reached a QP. */
    public @Nullable DroppedPacket lastDrop() {
        return lastDrop;
    }

    void onDrop(DroppedPacket drop) {
        lastDrop = drop;
    }
}

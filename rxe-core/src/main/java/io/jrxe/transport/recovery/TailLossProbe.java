package io.jrxe.transport.recovery;

import io.jrxe.transport.path.PeerPath;
import java.util.SplittableRandom;

/**
 * Decides when an RC requester probes a peer that has not responded. No NAK reports the loss of the last packet or of
 * an ACK, so without a probe such a loss would cost an ACK timeout. A probe does not count as a retry.
 */
public final class TailLossProbe {
    /** After this long without progress, what a QP has in flight is taken to have left the network. */
    private static final long STALL_NANOS = 20_000_000;

    private final PeerPath path;
    private final SplittableRandom random;
    private long delayNanos;

    TailLossProbe(PeerPath path, SplittableRandom random) {
        this.path = path;
        this.random = random;
    }

    /**
     * Restarts the wait for a response, and returns the delay until the first probe. An ACK timeout of 0 asks for no
     * retransmission on a timer at all, and the delay is then until the QP has stalled.
     */
    public long restart(long now, long ackTimeoutNanos) {
        delayNanos = Math.max(path.probeFloorNanos(now), 2 * path.roundTripNanos());
        return ackTimeoutNanos == 0 ? STALL_NANOS : withJitter(ackTimeoutNanos);
    }

    /** Whether a QP that has been silent for this long should give up its part of the windows to the other QPs. */
    public static boolean isStalled(long silentNanos) {
        return silentNanos >= STALL_NANOS;
    }

    /** Returns the delay until the next probe, which doubles each time. */
    public long onProbeSent(long ackTimeoutNanos) {
        delayNanos *= 2;
        return withJitter(ackTimeoutNanos);
    }

    /**
     * Senders that have overrun one buffer together must not come back together. Their ACK timeouts do, so there is
     * a probe between two of those, unless the path is too slow for that.
     */
    private long withJitter(long ackTimeoutNanos) {
        delayNanos = Math.min(delayNanos, Math.max(ackTimeoutNanos / 2, 2 * path.roundTripNanos()));
        return delayNanos + random.nextLong(delayNanos / 2 + 1);
    }
}

package io.jrxe.transport.recovery;

import io.jrxe.transport.path.PeerPath;

/**
 * Decides when an RC requester probes a peer that has not responded. No NAK reports the loss of the last packet or of
 * an ACK, so without a probe such a loss would cost an ACK timeout. A probe does not count as a retry.
 */
public final class TailLossProbe {
    /** After this long without progress, what a QP has in flight is taken to have left the network. */
    private static final long STALL_NANOS = 20_000_000;

    private final PeerPath path;
    private long silentSince;
    private long delayNanos;

    TailLossProbe(PeerPath path) {
        this.path = path;
    }

    /** Restarts the wait for a response, and returns the delay until the first probe or stall check. */
    public long restart(long now, boolean hasAckTimeout) {
        silentSince = now;
        delayNanos = mayProbe(hasAckTimeout) ? path.probeDelayNanos(now) : STALL_NANOS;
        return delayNanos;
    }

    /** Whether the QP should give up its part of the peer's window, so as not to hold up the other QPs. */
    public boolean isStalled(long now) {
        return now - silentSince >= STALL_NANOS;
    }

    /** An ACK timeout of 0 asks for no retransmission on a timer at all. */
    public boolean mayProbe(boolean hasAckTimeout) {
        return hasAckTimeout && path.hasRoundTrip();
    }

    /** Returns the delay until the next probe, which doubles each time. */
    public long onProbeSent() {
        delayNanos *= 2;
        return delayNanos;
    }
}

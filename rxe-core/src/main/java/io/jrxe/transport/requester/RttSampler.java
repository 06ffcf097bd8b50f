package io.jrxe.transport.requester;

import io.jrxe.transport.path.PeerPath;

/** Times one packet of a requester at a time, and gives the round trip to its path. */
final class RttSampler {
    private static final long NOT_TIMING = Long.MAX_VALUE;

    private final PeerPath path;
    private long timedEnd = NOT_TIMING;
    private long timedSince;

    RttSampler(PeerPath path) {
        this.path = path;
    }

    /** A packet that ends at {@code end} has left. It is {@code timeable} if it is new and asks for an ACK. */
    void onSent(long acknowledged, long end, boolean timeable, long now) {
        if (timedEnd == NOT_TIMING && !path.hasRoundTrip()) {
            // Under heavy loss a clean sample may never come. A rough one makes the probes come sooner.
            timeUntil(acknowledged + 1, now);
        } else if (timedEnd == NOT_TIMING && timeable) {
            timeUntil(end, now);
        }
    }

    void onAcknowledged(long acknowledged, long now) {
        if (acknowledged >= timedEnd) {
            path.onRoundTrip(now - timedSince);
            cancel();
        }
    }

    void timeUntil(long end, long now) {
        timedEnd = end;
        timedSince = now;
    }

    /** Drops the sample, because the ACK of a packet that is sent twice could be for either copy. */
    void cancel() {
        timedEnd = NOT_TIMING;
    }
}

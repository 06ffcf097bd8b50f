package io.jrxe.transport.recovery;

/**
 * Decides how long an RC requester waits after an RNR NAK, and how many PSNs it may then have unacknowledged. The
 * responder drops all that follows the packet that it NAKs, so the limit falls to one, and grows by what is delivered.
 */
public final class RnrBackoff {
    /** A receive that is posted late is used within this time, unless the NAK asks for a longer wait. */
    private static final long LONGEST_WAIT_NANOS = 5_000_000;

    private static final int MAX_DOUBLINGS = 16;

    private final int maxPsns;
    private final boolean backsOff;
    private int psns;

    private RnrBackoff(int maxPsns, boolean backsOff) {
        this.maxPsns = maxPsns;
        this.backsOff = backsOff;
        this.psns = maxPsns;
    }

    /** Resends everything, after exactly the wait that each NAK asks for. */
    static RnrBackoff none(int maxPsns) {
        return new RnrBackoff(maxPsns, /* backsOff= */ false);
    }

    static RnrBackoff adaptive(int maxPsns) {
        return new RnrBackoff(maxPsns, /* backsOff= */ true);
    }

    public int maxPsnsInFlight() {
        return psns;
    }

    /**
     * Returns how long to wait.
     *
     * @param earlierNaks how many came before this one with no progress between. It is 0 if the retries are limited,
     *     because the receiver has then chosen its timer to give the time that it wants in all
     */
    public long onRnrNak(long askedNanos, long earlierNaks) {
        if (!backsOff) {
            return askedNanos;
        }
        psns = 1;
        return Math.max(askedNanos, Math.min(askedNanos << Math.min(earlierNaks, MAX_DOUBLINGS), LONGEST_WAIT_NANOS));
    }

    public void onAcknowledged(long delivered) {
        psns = (int) Math.min(maxPsns, psns + delivered);
    }
}

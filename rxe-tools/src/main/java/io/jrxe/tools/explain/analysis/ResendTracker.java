package io.jrxe.tools.explain.analysis;

/** Counts a requester's resend rounds, and decides whether they have failed. A round starts when its PSN goes back. */
final class ResendTracker {
    /** A requester that has sent this far past a PSN has had an ACK for it, even if the capture shows no responses. */
    private static final int MAX_OUTSTANDING_PSNS = 1024;

    /** Rounds for requests that have no response. */
    final RetrySeries unanswered = new RetrySeries();
    /** Rounds for requests whose response the capture shows. */
    final RetrySeries alreadyAcked = new RetrySeries();

    private long from = Long.MIN_VALUE;
    /**
     * Whether new requests have followed the resends. In a capture of one direction, that is the only sign of success.
     */
    private boolean newRequestsFollowed;

    void onRound(long position, boolean wasAnswered, long previousNanos, long nanos) {
        if (position > from) {
            alreadyAcked.reset();
            if (newRequestsFollowed) {
                onProgress();
            }
        }
        from = position;
        (wasAnswered ? alreadyAcked : unanswered).add(previousNanos, nanos);
    }

    void onNewRequest(long position, boolean responsesAreSeen) {
        alreadyAcked.reset();
        if (!responsesAreSeen && unanswered.rounds() > 0) {
            newRequestsFollowed = true;
            if (position - from > MAX_OUTSTANDING_PSNS) {
                onProgress();
            }
        }
    }

    void onProgress() {
        unanswered.reset();
        newRequestsFollowed = false;
    }

    /** Where the latest round began. */
    long from() {
        return from;
    }

    boolean arePending() {
        return newRequestsFollowed ? areUnanswered() : unanswered.rounds() > 0;
    }

    boolean areUnanswered() {
        return unanswered.indicateFailure(newRequestsFollowed ? 4 : 2);
    }

    /** Needs four rounds rather than two, because two ACKs lost by chance look the same as ACKs that are ignored. */
    boolean areAcksIgnored() {
        return alreadyAcked.indicateFailure(4);
    }
}

package io.jrxe.tools.explain.analysis;

/** The rounds in which a requester goes back to send something again, and whether they lead anywhere. */
final class ResendTracker {
    /** A requester that has sent this far past a packet was answered for it, even if the capture shows no answers. */
    private static final int MAX_OUTSTANDING_PSNS = 1024;

    /** Rounds for requests that have no answer. */
    final RetrySeries unanswered = new RetrySeries();
    /** Rounds for requests whose answer the capture shows. */
    final RetrySeries alreadyAcked = new RetrySeries();

    private long from = Long.MIN_VALUE;
    /** Whether new requests have followed the resends. In a capture of one direction, that is how success looks. */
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

    /** An answer can be lost twice by chance, and then the capture looks just like this. So it takes more rounds. */
    boolean areAcksIgnored() {
        return alreadyAcked.indicateFailure(4);
    }
}

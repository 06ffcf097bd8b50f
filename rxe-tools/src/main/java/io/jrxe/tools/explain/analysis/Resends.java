package io.jrxe.tools.explain.analysis;

/** The rounds in which a requester goes back to send something again, and whether they lead anywhere. */
final class Resends {
    /** A requester that has sent this far past a packet was answered for it, even if the capture shows no answers. */
    private static final int BEYOND_ANY_WINDOW = 1024;

    /** Rounds for requests that have no answer. */
    final Retries unanswered = new Retries();
    /** Rounds for requests whose answer the capture shows. */
    final Retries ignored = new Retries();

    private long from = Long.MIN_VALUE;
    /** Whether new requests have followed the resends. In a capture of one direction, that is how success looks. */
    private boolean movedOn;

    void onRound(long position, boolean wasAnswered, long previousNanos, long nanos) {
        if (position > from) {
            ignored.reset();
            if (movedOn) {
                onProgress();
            }
        }
        from = position;
        (wasAnswered ? ignored : unanswered).add(previousNanos, nanos);
    }

    void onNewRequest(long position, boolean answersAreSeen) {
        ignored.reset();
        if (!answersAreSeen && unanswered.rounds() > 0) {
            movedOn = true;
            if (position - from > BEYOND_ANY_WINDOW) {
                onProgress();
            }
        }
    }

    void onProgress() {
        unanswered.reset();
        movedOn = false;
    }

    /** Where the latest round began. */
    long from() {
        return from;
    }

    boolean arePending() {
        return movedOn ? areUnanswered() : unanswered.rounds() > 0;
    }

    boolean areUnanswered() {
        return unanswered.areHopeless(movedOn ? 4 : 2);
    }

    /** An answer can be lost twice by chance, and then the capture looks just like this. So it takes more rounds. */
    boolean areIgnored() {
        return ignored.areHopeless(4);
    }
}

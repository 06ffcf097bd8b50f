package io.jrxe.device;

import io.jrxe.time.Backoff;

/**
 * Notices a program whose every post is answered by one one-sided request, as in {@code ib_write_lat}. It polls for
 * its completion and then spins on its memory, on a core that the link's thread would have to win back to deliver the
 * answer. So that poll stays a moment longer, and receives the answer itself. Guarded by the device's lock.
 */
final class Rally {
    static final long PATIENCE_NANOS = 100_000;

    private static final int ROUNDS_TO_NOTICE = 8;

    private final Backoff backoff = new Backoff();
    private long requestsAtLastPost;
    private int rounds;
    private boolean mayWait;

    /** {@code requests} is how many one-sided requests have arrived in all. */
    void onPost(long requests) {
        rounds = requests == requestsAtLastPost + 1 ? Math.min(rounds + 1, ROUNDS_TO_NOTICE) : 0;
        requestsAtLastPost = requests;
        mayWait = rounds == ROUNDS_TO_NOTICE;
    }

    /** Whether a poll that has found completions should wait for the answer. That is so at most once for each post. */
    boolean startsWaiting(long requests) {
        boolean waits = mayWait && !isAnswered(requests) && backoff.allows();
        mayWait = false;
        return waits;
    }

    boolean isAnswered(long requests) {
        return requests != requestsAtLastPost;
    }

    void onWaited(long requests) {
        backoff.onTried(isAnswered(requests));
    }
}

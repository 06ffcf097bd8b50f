package io.jrxe.link.linux;

import io.jrxe.time.Backoff;

/**
 * Decides when the link's thread spins for a moment before it sleeps. In a stream the next burst is microseconds away,
 * and waking a sleeper is a large part of what it costs its sender. Where spinning finds nothing, as when the sender
 * needs this very core, it is tried ever less often.
 */
final class Lingering {
    static final long NANOS = 100_000;

    /** Fewer than this between two sleeps are a conversation, in which the application needs the core next. */
    private static final int BURST_PACKETS = 8;
    /** A stream has short runs between its bursts, such as the start of each WRITE. */
    private static final int SLEEPS_AFTER_BURST = 4;

    private final Backoff backoff = new Backoff();
    private long packets;
    private int sleepsLeftInStream;

    void onPackets(long count) {
        packets += count;
    }

    /** To be asked once before each sleep. */
    boolean isWorthTrying() {
        sleepsLeftInStream = packets >= BURST_PACKETS ? SLEEPS_AFTER_BURST : Math.max(0, sleepsLeftInStream - 1);
        packets = 0;
        return sleepsLeftInStream > 0 && backoff.allows();
    }

    void onTried(boolean foundWork) {
        backoff.onTried(foundWork);
    }
}

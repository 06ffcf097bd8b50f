package io.jrxe.link.shm;

import io.jrxe.time.Timers;
import io.jrxe.verbs.Gid;
import org.jspecify.annotations.Nullable;

/** One of our addresses and one that it talks to, and when they next try to share memory. Guarded by the lock. */
final class AddressPair {
    /** Half of the time for which a peer waits for us, so that we find its file. */
    private static final long RETRY_NANOS = 500_000_000;

    final Gid local;
    final Gid remote;

    @Nullable
    RingChannel channel;

    /** The sender's ID in the last doorbell, which may come before the channel does. */
    long lastDoorbellId;

    private long nextAttemptAt;
    private int attempts;

    AddressPair(Gid local, Gid remote) {
        this.local = local;
        this.remote = remote;
    }

    boolean isAttemptDue(long now) {
        return now >= nextAttemptAt;
    }

    /** A peer that never answers, such as one with another user, costs a file ever less often. */
    boolean nextAttemptCreates() {
        return Integer.bitCount(attempts + 1) == 1;
    }

    void onAttemptStarted() {
        attempts++;
        nextAttemptAt = Timers.NEVER;
    }

    void retryLater(long now) {
        nextAttemptAt = now + RETRY_NANOS;
    }

    /** The address may now be vacant, or a new device's. That device creates the file, so we only look for it. */
    void onChannelClosed() {
        channel = null;
        attempts = -1;
        nextAttemptAt = 0;
    }

    /** A packet has shown that the address has a new device. */
    void onNewPeer() {
        attempts = 0;
    }
}

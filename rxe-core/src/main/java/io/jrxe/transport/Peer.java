package io.jrxe.transport;

import org.jspecify.annotations.Nullable;

/** What the RC QPs of a device have learnt about one remote address. */
final class Peer {
    private static final long UNMEASURED = -1;

    /** On a path that loses nothing, silence is a busy peer, so a probe waits out scheduling delays. */
    private static final long CALM_PROBE_FLOOR_NANOS = 5_000_000;

    private static final long LOSSY_PROBE_FLOOR_NANOS = 50_000;
    private static final long LOSS_MEMORY_NANOS = 200_000_000;
    private static final int GAPS_BEFORE_TRYING_AGAIN = 64;

    final Budget budget;
    int users;

    private long roundTripNanos = UNMEASURED;
    private long lossyUntil;
    private int gapsToGoBackFor;
    private @Nullable Drop lastDrop;

    Peer(Budget budget) {
        this.budget = budget;
    }

    boolean isMeasured() {
        return roundTripNanos != UNMEASURED;
    }

    void onRoundTrip(long nanos) {
        roundTripNanos = isMeasured() ? (3 * roundTripNanos + nanos) / 4 : nanos;
    }

    void onLoss(long now) {
        lossyUntil = now + LOSS_MEMORY_NANOS;
    }

    /** How long a silence is suspicious, once the round trip has been measured. */
    long probeDelayNanos(long now) {
        long floor = now < lossyUntil ? LOSSY_PROBE_FLOOR_NANOS : CALM_PROBE_FLOOR_NANOS;
        return Math.max(floor, 2 * roundTripNanos);
    }

    /** Whether to fill this gap alone, trusting that the peer kept what followed it. Linux and NICs keep nothing. */
    boolean trustWithGap() {
        if (gapsToGoBackFor == 0) {
            return true;
        }
        gapsToGoBackFor--;
        return false;
    }

    void onKeptNothing() {
        gapsToGoBackFor = GAPS_BEFORE_TRYING_AGAIN;
    }

    /** The last packet from this address that was dropped before it reached a QP. */
    @Nullable
    Drop lastDrop() {
        return lastDrop;
    }

    void onDrop(Drop drop) {
        lastDrop = drop;
    }
}

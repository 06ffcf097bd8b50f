package io.jrxe.link;

import org.jspecify.annotations.Nullable;

/**
 * Decides which of a link's sockets a poll reads. Nearly always one has all the traffic, and it is read directly, so
 * that an empty poll or an arriving message costs one system call. The others are scanned at intervals. Guarded by the
 * device's lock.
 */
public final class ScanSchedule<S> {
    /** The longest that a polling caller leaves the quiet sockets unread. */
    private static final long INTERVAL_NANOS = 100_000;

    /** After traffic on a second socket, every poll looks at them all for this long. */
    private static final long SCAN_ALL_NANOS = 10_000_000;

    private @Nullable S busiest;
    private long nextScanAt;
    private long scanAllUntil;

    /** The socket that has the traffic, or null if a scan is due. */
    public @Nullable S onlySocketToRead(long now) {
        return now < nextScanAt ? busiest : null;
    }

    /** A scan has found datagrams in a socket. */
    public void onTraffic(S socket, long now) {
        if (!socket.equals(busiest)) {
            scanAllUntil = busiest == null ? now : now + SCAN_ALL_NANOS;
            busiest = socket;
        }
    }

    public void onScanned(long now) {
        nextScanAt = now < scanAllUntil ? now : now + INTERVAL_NANOS;
    }
}

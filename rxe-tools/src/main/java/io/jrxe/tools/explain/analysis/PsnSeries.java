package io.jrxe.tools.explain.analysis;

import java.util.ArrayList;
import java.util.List;

/**
 * PSNs against time, for the plot. When the series is full, neighbouring points are merged, so it covers any duration.
 */
final class PsnSeries {
    private static final int INITIAL_POINTS = 4;
    private static final int MAX_POINTS = 2048;

    private final MemoryQuota quota;
    private final List<ConnectionReport.Point> points = new ArrayList<>(0);
    private int capacity = INITIAL_POINTS;
    private long packetsPerPoint = 1;
    private long packetsInLast = 1;

    PsnSeries(MemoryQuota quota) {
        this.quota = quota;
    }

    void add(long nanos, long offset, EventKind kind) {
        var point = new ConnectionReport.Point(nanos, offset, kind);
        if (packetsInLast < packetsPerPoint) {
            points.add(moreSevere(points.removeLast(), point));
            packetsInLast++;
            return;
        }
        if (points.size() == capacity) {
            makeRoom();
        }
        points.add(point);
        packetsInLast = 1;
    }

    private void makeRoom() {
        if (capacity < MAX_POINTS && quota.tryAcquire(capacity)) {
            capacity *= 2;
            return;
        }
        for (int i = 0; i < capacity / 2; i++) {
            points.set(i, moreSevere(points.get(2 * i), points.get(2 * i + 1)));
        }
        points.subList(capacity / 2, capacity).clear();
        packetsPerPoint *= 2;
    }

    private static ConnectionReport.Point moreSevere(ConnectionReport.Point earlier, ConnectionReport.Point later) {
        return earlier.kind().compareTo(later.kind()) > 0 ? earlier : later;
    }

    List<ConnectionReport.Point> points() {
        return List.copyOf(points);
    }

    void release() {
        quota.release(capacity - INITIAL_POINTS);
    }
}

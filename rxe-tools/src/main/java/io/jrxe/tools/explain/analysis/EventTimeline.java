package io.jrxe.tools.explain.analysis;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A bounded selection of one connection's rows: the first, the last, and those around each CM message or problem. */
final class EventTimeline {
    private static final int OPENING_ROWS = 300;
    private static final int MAX_ROWS = 2000;
    /** The latest rows are always held. They are either the connection's last, or the context for the next problem. */
    private static final int RECENT_ROWS = 10;

    private static final int ROWS_AFTER_PROBLEM = 6;

    private final MemoryQuota quota;
    private final List<TimelineRow> kept = new ArrayList<>(0);
    private final ArrayDeque<TimelineRow> recent = new ArrayDeque<>(1);
    /** How many of the rows that next leave {@link #recent} are near something notable. */
    private int rowsToKeep;

    private long omitted;

    EventTimeline(MemoryQuota quota) {
        this.quota = quota;
    }

    void add(TimelineRow row) {
        if (!recent.isEmpty() && recent.getLast().tryExtend(row)) {
            return;
        }
        if (recent.size() == RECENT_ROWS) {
            keepOrOmit(recent.removeFirst());
        }
        recent.add(row);
        if (!row.kind.isData()) {
            rowsToKeep = recent.size() + ROWS_AFTER_PROBLEM;
        }
    }

    private void keepOrOmit(TimelineRow row) {
        boolean keep = rowsToKeep > 0 || (kept.size() < OPENING_ROWS && omitted == 0 && quota.isLessThanHalfUsed());
        rowsToKeep = Math.max(rowsToKeep - 1, 0);
        if (keep && kept.size() < MAX_ROWS && quota.tryAcquire(1)) {
            row.omittedBefore += omitted;
            omitted = 0;
            kept.add(row);
        } else {
            omitted += row.omittedBefore + row.packets();
        }
    }

    /** Merges in the rows of a timeline that turns out to be the same connection's. */
    void merge(EventTimeline other) {
        List<TimelineRow> all = drain();
        all.addAll(other.drain());
        all.sort(Comparator.comparingLong(row -> row.at.frame()));
        all.forEach(this::add);
    }

    List<TimelineRow> rows() {
        if (!recent.isEmpty()) {
            recent.getFirst().omittedBefore += omitted;
            omitted = 0;
        }
        var rows = new ArrayList<>(kept);
        rows.addAll(recent);
        return rows;
    }

    /** Empties this timeline, and returns its rows to the quota. */
    List<TimelineRow> drain() {
        List<TimelineRow> rows = rows();
        quota.release(kept.size());
        kept.clear();
        recent.clear();
        rowsToKeep = 0;
        return rows;
    }
}

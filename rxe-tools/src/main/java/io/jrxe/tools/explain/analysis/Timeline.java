package io.jrxe.tools.explain.analysis;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The rows of one connection that are worth keeping: its start, its end, and what surrounds each trouble. */
final class Timeline {
    private static final int OPENING_ROWS = 300;
    private static final int MAX_ROWS = 2000;
    /** The latest rows are always there. They are the end of the story, or the lead-up to the next trouble. */
    private static final int RECENT_ROWS = 10;

    private static final int ROWS_AFTER_TROUBLE = 6;

    private final Budget budget;
    private final List<Row> kept = new ArrayList<>(0);
    private final ArrayDeque<Row> recent = new ArrayDeque<>(1);
    /** How many of the rows that next leave {@link #recent} are near something notable. */
    private int wanted;

    private long omitted;

    Timeline(Budget budget) {
        this.budget = budget;
    }

    void add(Row row) {
        if (!recent.isEmpty() && recent.getLast().tryExtend(row)) {
            return;
        }
        if (recent.size() == RECENT_ROWS) {
            retire(recent.removeFirst());
        }
        recent.add(row);
        if (!row.mark.isOrdinary()) {
            wanted = recent.size() + ROWS_AFTER_TROUBLE;
        }
    }

    private void retire(Row row) {
        boolean worthIt = wanted > 0 || (kept.size() < OPENING_ROWS && omitted == 0 && budget.isAmple());
        wanted = Math.max(wanted - 1, 0);
        if (worthIt && kept.size() < MAX_ROWS && budget.tryTake(1)) {
            row.omittedBefore += omitted;
            omitted = 0;
            kept.add(row);
        } else {
            omitted += row.omittedBefore + row.packets();
        }
    }

    /** Takes over the rows of a timeline that turns out to be the same connection's. */
    void absorb(Timeline other) {
        List<Row> all = drain();
        all.addAll(other.drain());
        all.sort(Comparator.comparingLong(row -> row.at.frame()));
        all.forEach(this::add);
    }

    List<Row> rows() {
        if (!recent.isEmpty()) {
            recent.getFirst().omittedBefore += omitted;
            omitted = 0;
        }
        var rows = new ArrayList<>(kept);
        rows.addAll(recent);
        return rows;
    }

    /** Empties this timeline, and gives its share of the budget back. */
    List<Row> drain() {
        List<Row> rows = rows();
        budget.giveBack(kept.size());
        kept.clear();
        recent.clear();
        wanted = 0;
        return rows;
    }
}

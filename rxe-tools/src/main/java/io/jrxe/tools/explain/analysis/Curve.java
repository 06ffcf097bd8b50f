package io.jrxe.tools.explain.analysis;

import java.util.ArrayList;
import java.util.List;

/** Positions against time, for the plot. When it is full, neighbouring points merge, so it covers any length. */
final class Curve {
    private static final int FREE_POINTS = 4;
    private static final int MAX_POINTS = 2048;

    private final Budget budget;
    private final List<Story.Point> points = new ArrayList<>(0);
    private int capacity = FREE_POINTS;
    private long packetsPerPoint = 1;
    private long packetsInLast = 1;

    Curve(Budget budget) {
        this.budget = budget;
    }

    void add(long nanos, long offset, Mark mark) {
        var point = new Story.Point(nanos, offset, mark);
        if (packetsInLast < packetsPerPoint) {
            points.add(moreTelling(points.removeLast(), point));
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
        if (capacity < MAX_POINTS && budget.tryTake(capacity)) {
            capacity *= 2;
            return;
        }
        for (int i = 0; i < capacity / 2; i++) {
            points.set(i, moreTelling(points.get(2 * i), points.get(2 * i + 1)));
        }
        points.subList(capacity / 2, capacity).clear();
        packetsPerPoint *= 2;
    }

    private static Story.Point moreTelling(Story.Point earlier, Story.Point later) {
        return earlier.mark().compareTo(later.mark()) > 0 ? earlier : later;
    }

    List<Story.Point> points() {
        return List.copyOf(points);
    }

    void release() {
        budget.giveBack(capacity - FREE_POINTS);
    }
}

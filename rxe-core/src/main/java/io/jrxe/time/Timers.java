package io.jrxe.time;

import java.util.ArrayList;
import java.util.List;

/** The time, and the timers of one device in a binary heap. */
public final class Timers {
    public static final long NEVER = Long.MAX_VALUE;

    private final List<Timer> heap = new ArrayList<>();
    private long now;

    public Timer newTimer(Runnable action) {
        return new Timer(this, action);
    }

    public long now() {
        return now;
    }

    /** Sets the time, which never goes back. No timer fires until {@link #fireDue}. */
    public void advanceTo(long nanos) {
        now = Math.max(now, nanos);
    }

    /** A lower bound on the next deadline. The timer that it belongs to may have been cancelled or postponed. */
    public long nextDeadline() {
        return heap.isEmpty() ? NEVER : heap.getFirst().filedAt;
    }

    /** Runs the timers due by {@code asOf}. */
    public void fireDue(long asOf) {
        while (nextDeadline() <= asOf) {
            Timer timer = heap.getFirst();
            if (timer.isArmed() && timer.deadline > timer.filedAt) {
                file(timer);
                continue;
            }
            remove(timer);
            if (timer.isArmed()) {
                timer.cancel();
                timer.action.run();
            }
        }
    }

    void file(Timer timer) {
        timer.filedAt = timer.deadline;
        if (timer.heapIndex < 0) {
            timer.heapIndex = heap.size();
            heap.add(timer);
        }
        settle(timer, timer.heapIndex);
    }

    void remove(Timer timer) {
        int index = timer.heapIndex;
        if (index < 0) {
            return;
        }
        timer.heapIndex = -1;
        timer.filedAt = NEVER;
        Timer last = heap.removeLast();
        if (index < heap.size()) {
            settle(last, index);
        }
    }

    /** Puts a timer in its place, searching up and then down from a vacant index. */
    private void settle(Timer timer, int vacant) {
        while (vacant > 0 && heap.get((vacant - 1) / 2).filedAt > timer.filedAt) {
            vacant = moveInto(vacant, (vacant - 1) / 2);
        }
        for (int child = 2 * vacant + 1; child < heap.size(); child = 2 * vacant + 1) {
            if (child + 1 < heap.size() && heap.get(child + 1).filedAt < heap.get(child).filedAt) {
                child++;
            }
            if (heap.get(child).filedAt >= timer.filedAt) {
                break;
            }
            vacant = moveInto(vacant, child);
        }
        place(timer, vacant);
    }

    private int moveInto(int vacant, int from) {
        place(heap.get(from), vacant);
        return from;
    }

    private void place(Timer timer, int index) {
        heap.set(index, timer);
        timer.heapIndex = index;
    }
}

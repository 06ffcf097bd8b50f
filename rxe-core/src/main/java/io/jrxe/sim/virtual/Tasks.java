package io.jrxe.sim.virtual;

import io.jrxe.time.Timer;
import io.jrxe.time.Timers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tasks of a simulation: which can run, what the others wait for, and whose turn is next. */
public final class Tasks {
    /** What a task waits for if it must test a condition whenever anything has happened. */
    static final Object ANY_EVENT = new Object();

    private final VirtualClock clock;
    private final SplittableRandom random;
    private final Timers timeouts = new Timers();
    private final Map<Thread, Entry> live = new LinkedHashMap<>();
    private final Queue<Entry> runnable = new PriorityQueue<>(Comparator.comparingLong(task -> task.priority));
    private final IdentityHashMap<Object, Set<Entry>> waitersByEvent = new IdentityHashMap<>();
    private int spawned;
    private boolean anyHasRun;
    private @Nullable AssertionError failure;
    private @Nullable String stuckReport;

    /** One task. It is also the event that its end signals. */
    public final class Entry {
        private final TaskThread thread;
        private final @Nullable TaskGroup group;
        private final Timer timeout = timeouts.newTimer(() -> wake(this));
        /** Each task draws its own, so that one fault more or less changes little of the order. */
        private final SplittableRandom priorities = random.split();

        private long priority;
        private @Nullable Object awaited;
        private boolean hasOnlyRetested;

        private Entry(String name, @Nullable TaskGroup group, Runnable body) {
            this.thread = new TaskThread(name, body);
            this.group = group;
        }

        public boolean hasEnded() {
            return !live.containsKey(thread);
        }

        @Override
        public String toString() {
            return thread.getName();
        }
    }

    public Tasks(VirtualClock clock, long seed) {
        this.clock = clock;
        this.random = new SplittableRandom(seed);
    }

    /** Adds a task, which first runs when the caller waits. */
    public Entry spawn(@Nullable TaskGroup group, Runnable body) {
        var task = new Entry("Task " + ++spawned + (group == null ? "" : " on " + group), group, body);
        live.put(task.thread, task);
        wake(task);
        return task;
    }

    /** The task of the calling thread, if it is one. A task that has been killed gets no further. */
    @Nullable
    Entry current() {
        endCallerIfKilled();
        return live.isEmpty() ? null : live.get(Thread.currentThread());
    }

    public void endCallerIfKilled() {
        if (Thread.currentThread() instanceof TaskThread thread) {
            thread.throwIfKilled();
        }
    }

    public int count() {
        return live.size();
    }

    /** Whether there are tasks, and none has had a turn. */
    public boolean areUnstarted() {
        return !live.isEmpty() && !anyHasRun;
    }

    /** When a task can run next, unless an event wakes one sooner. */
    long nextTurnAt() {
        return runnable.isEmpty() ? timeouts.nextDeadline() : clock.now();
    }

    /**
     * Ends the turn of the calling task, until the event is signalled or the time is up.
     *
     * @param nanos the timeout, or {@link Timers#NEVER}
     * @param hasOnlyRetested whether the turn has done nothing that another task could be waiting for
     */
    void block(Entry task, @Nullable Object event, long nanos, boolean hasOnlyRetested) {
        if (nanos != Timers.NEVER) {
            timeouts.advanceTo(clock.now());
            task.timeout.armAfter(nanos);
        }
        if (event != null) {
            waitersByEvent.computeIfAbsent(event, _ -> new LinkedHashSet<>()).add(task);
        }
        task.awaited = event;
        task.hasOnlyRetested = hasOnlyRetested;
        task.thread.endTurn();
    }

    void signal(Object event) {
        Set<Entry> waiters = waitersByEvent.isEmpty() ? null : waitersByEvent.remove(event);
        if (waiters != null) {
            waiters.forEach(this::wake);
        }
    }

    private void wake(Entry task) {
        stopWaiting(task);
        task.priority = task.priorities.nextLong();
        runnable.add(task);
    }

    private void stopWaiting(Entry task) {
        task.timeout.dispose();
        waitersByEvent.computeIfPresent(task.awaited, (_, waiters) -> {
            waiters.remove(task);
            return waiters.isEmpty() ? null : waiters;
        });
        task.awaited = null;
    }

    /** Gives one task a turn, and returns false if none can run now. Throws if that task fails or is stuck. */
    boolean runNext() {
        if (stuckReport != null) {
            throw new StuckTaskError(stuckReport);
        }
        timeouts.advanceTo(clock.now());
        timeouts.fireDue(clock.now());
        Entry task = runnable.poll();
        if (task == null) {
            return false;
        }
        if (task.group != null && task.group.pausedUntilNanos > clock.now()) {
            task.timeout.armAfter(task.group.pausedUntilNanos - clock.now());
            return true;
        }
        anyHasRun = true;
        task.hasOnlyRetested = false;
        runTurn(task);
        if (!task.hasOnlyRetested) {
            signal(ANY_EVENT);
        }
        Throwable thrown = task.thread.failure();
        if (thrown != null && !task.thread.isKilled()) {
            throw failureOf(task.toString(), thrown);
        }
        AssertionError ofCallback = failure;
        failure = null;
        if (ofCallback != null) {
            throw ofCallback;
        }
        return true;
    }

    private void runTurn(Entry task) {
        String finding = task.thread.runTurn();
        if (finding != null) {
            stuckReport = "At " + clock + ", " + task + " " + finding + describeStacks();
            task.thread.abandon();
            remove(task);
            throw new StuckTaskError(stuckReport);
        }
        if (task.thread.hasEnded()) {
            remove(task);
        }
    }

    private void remove(Entry task) {
        live.remove(task.thread);
        signal(task);
    }

    /** Has the driving thread throw what a callback threw on the calling task's thread, before that task goes on. */
    void failInCallback(Entry task, Throwable thrown) {
        failure = failureOf("A callback", thrown);
        block(task, null, 0, /* hasOnlyRetested= */ false);
    }

    AssertionError failureOf(String who, Throwable thrown) {
        return new AssertionError(who + " failed at " + clock + ": " + thrown, thrown);
    }

    /** Gives a group no turn for a time. That includes the calling task, if it is in the group. */
    public void pause(TaskGroup group, long nanos) {
        group.pausedUntilNanos = Math.max(group.pausedUntilNanos, clock.now() + nanos);
        Entry caller = current();
        if (caller != null && group.equals(caller.group)) {
            block(caller, null, 0, /* hasOnlyRetested= */ false);
        }
    }

    /** Ends the tasks of a group, and its pause. If the caller is one of them, see {@link #endCallerIfKilled}. */
    public void kill(TaskGroup group) {
        group.pausedUntilNanos = 0;
        killEach(task -> group.equals(task.group));
    }

    public void killAll() {
        killEach(_ -> true);
    }

    /** Each unwinds in a last turn, so that it releases its locks and its thread. What it throws then is ignored. */
    private void killEach(Predicate<Entry> isChosen) {
        List<Entry> chosen = new ArrayList<>(live.values());
        chosen.removeIf(isChosen.negate());
        for (Entry task : chosen) {
            task.thread.markKilled();
            stopWaiting(task);
        }
        runnable.removeIf(isChosen);
        for (Entry task : chosen) {
            if (!task.thread.hasStarted()) {
                remove(task);
            } else if (!task.hasEnded() && !task.thread.isInTurn()) {
                runTurn(task);
            }
        }
    }

    /** The stack of every task, each after a blank line. */
    public String describeStacks() {
        return live.values().stream()
                .map(task -> "\n\n" + task.thread.describeStack())
                .collect(Collectors.joining());
    }
}

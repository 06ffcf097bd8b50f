package io.jrxe.sim;

import io.jrxe.sim.virtual.Scheduler;
import io.jrxe.sim.virtual.Tasks;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** Blocking code that runs in a simulation, from {@link Simulation#spawn(Runnable)}. */
public final class Task {
    private final Scheduler scheduler;
    private final Tasks tasks;
    private final Tasks.Entry entry;

    Task(Scheduler scheduler, Tasks tasks, Tasks.Entry entry) {
        this.scheduler = scheduler;
        this.tasks = tasks;
        this.entry = entry;
    }

    /**
     * Lets time pass until the task has returned, or a crash has ended it.
     *
     * @throws IllegalStateException with the stack of every task, if that can never happen
     */
    public void join() {
        join(ChronoUnit.FOREVER.getDuration());
    }

    /**
     * Waits as {@link #join()} does, for a limited virtual time.
     *
     * @throws AssertionError with the stack of every task, if the limit comes first
     */
    public void join(Duration limit) {
        if (!scheduler.join(entry, limit)) {
            throw new AssertionError(
                    "%s did not end within %d ms.%s".formatted(entry, limit.toMillis(), tasks.describeStacks()));
        }
    }

    /** Tells whether the task has ended. */
    public boolean isDone() {
        scheduler.afterZeroWait();
        return entry.hasEnded();
    }

    /** Returns its name, such as "Task 3 on sim1". */
    @Override
    public String toString() {
        return entry.toString();
    }
}

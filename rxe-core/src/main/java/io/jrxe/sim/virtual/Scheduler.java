package io.jrxe.sim.virtual;

import io.jrxe.runtime.CallerWaiter;
import io.jrxe.time.Timers;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries out every wait and empty poll of a simulation. A task ends its turn. Any other thread drives the simulation:
 * it gives the tasks their turns, and when none can run it moves the clock.
 */
public final class Scheduler implements CallerWaiter {
    private static final long MIN_POLL_NANOS = 1_000;
    private static final long MAX_POLL_NANOS = 1_000_000;
    private static final long MAX_IDLE_STEPS = 5_000_000;

    /** A wait with a zero timeout takes no time, but so many in a row are a busy loop. */
    private static final int MAX_ZERO_WAITS = 1_000;

    private final VirtualClock clock;
    private final Tasks tasks;
    private final ReentrantLock driver = new ReentrantLock();

    /** Whether the driving thread is in a call of the simulation itself, and not in a verb. */
    private boolean isAdvancing;

    private long pollsSinceEvent;
    private long zeroWaitsInARow;
    private long endlessWaitId;
    private long endlessWaitSteps;

    public Scheduler(VirtualClock clock, Tasks tasks) {
        this.clock = clock;
        this.tasks = tasks;
    }

    public boolean isIdle() {
        return nextWorkAt() == Timers.NEVER;
    }

    private long nextWorkAt() {
        return Math.min(clock.nextEventAt(), tasks.nextTurnAt());
    }

    public void sleep(Duration time) {
        waitUntil(() -> false, null, time);
    }

    /** Lets time pass until the condition holds or the time is up, and returns whether it holds. */
    public boolean runUntil(BooleanSupplier condition, Duration limit) {
        return waitUntil(condition, Tasks.ANY_EVENT, limit);
    }

    /** Returns whether the task has ended in time. */
    public boolean join(Tasks.Entry task, Duration limit) {
        if (task.equals(tasks.current())) {
            throw new IllegalStateException(task + " cannot wait for its own end.");
        }
        return waitUntil(task::hasEnded, task, limit);
    }

    /** A task tests the condition only after {@code event}, because each test costs two switches of thread. */
    private boolean waitUntil(BooleanSupplier condition, @Nullable Object event, Duration limit) {
        if (limit.isNegative()) {
            throw new IllegalArgumentException("Simulated time cannot go back, by " + limit.negated() + ".");
        }
        long nanos = TimeUnit.NANOSECONDS.convert(limit);
        if (nanos > 0) {
            zeroWaitsInARow = 0;
        }
        Tasks.Entry task = tasks.current();
        boolean holds = task == null ? driveUntil(condition, nanos) : blockUntil(task, condition, event, nanos);
        if (!holds && nanos == 0) {
            afterZeroWait();
        }
        return holds;
    }

    private boolean driveUntil(BooleanSupplier condition, long nanos) {
        beginDriving();
        try {
            long start = clock.now();
            while (!condition.getAsBoolean()) {
                long left = nanos - (clock.now() - start);
                if (left <= 0 && nextWorkAt() > clock.now()) {
                    return false;
                }
                advance(Math.max(0, left));
            }
            return true;
        } finally {
            driver.unlock();
        }
    }

    private void advance(long maxNanos) {
        isAdvancing = true;
        try {
            step(maxNanos);
        } finally {
            isAdvancing = false;
        }
    }

    private boolean blockUntil(Tasks.Entry task, BooleanSupplier condition, @Nullable Object event, long nanos) {
        long start = clock.now();
        for (boolean isRetest = false; !condition.getAsBoolean(); isRetest = true) {
            long left = nanos - (clock.now() - start);
            if (left <= 0) {
                return false;
            }
            tasks.block(task, event, timeoutOf(left), isRetest);
        }
        return true;
    }

    private static long timeoutOf(long nanos) {
        return nanos >= FOR_EVER_NANOS ? Timers.NEVER : nanos;
    }

    @Override
    public void await(ReentrantLock lock, Condition condition, long nanos) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        zeroWaitsInARow = 0;
        lock.unlock();
        try {
            letPass(nanos, condition);
        } finally {
            lock.lock();
        }
    }

    @Override
    public void signalAll(Condition condition) {
        tasks.signal(condition);
    }

    @Override
    public boolean afterEmptyPoll() {
        zeroWaitsInARow = 0;
        return poll();
    }

    @Override
    public void afterZeroWait() {
        if (++zeroWaitsInARow > MAX_ZERO_WAITS) {
            poll();
        }
    }

    /** Each empty poll advances the clock further, so that a busy loop also gets through a long timeout. */
    private boolean poll() {
        if (clock.isFiring()) {
            return false;
        }
        if (++pollsSinceEvent > MAX_IDLE_STEPS && isIdle()) {
            pollsSinceEvent = 0;
            throw neverEnds("polling", "no packet is on its way and no timer is running");
        }
        letPass(Math.min(MIN_POLL_NANOS * (1 + pollsSinceEvent / 100), MAX_POLL_NANOS), null);
        return true;
    }

    @Override
    public void yieldCore() {}

    /**
     * A verb that has run the callback is unrelated to it, and its caller must not take this for the verb's failure.
     */
    @Override
    public void onCallbackFailure(Throwable thrown) {
        Tasks.Entry task = tasks.current();
        if (task != null) {
            tasks.failInCallback(task, thrown);
            return;
        }
        switch (thrown) {
            case Error error -> throw error;
            case RuntimeException unchecked when isAdvancing -> throw unchecked;
            default -> throw tasks.failureOf("A callback", thrown);
        }
    }

    /** May return early. */
    private void letPass(long nanos, @Nullable Object event) {
        Tasks.Entry task = tasks.current();
        if (task != null) {
            tasks.block(task, event, timeoutOf(nanos), /* hasOnlyRetested= */ false);
            return;
        }
        beginDriving();
        try {
            step(nanos);
        } finally {
            driver.unlock();
        }
    }

    private void beginDriving() {
        if (!driver.tryLock()) {
            throw new IllegalStateException(("Thread \"%s\" cannot wait or poll in a simulation while another thread"
                            + " drives it. Run its code with Simulation.spawn, or let one thread wait at a time.")
                    .formatted(Thread.currentThread().getName()));
        }
    }

    /** Gives one task a turn, or else runs the next event, or else lets this much time pass. */
    private void step(long maxNanos) {
        if (clock.isFiring()) {
            throw new IllegalStateException("A callback must not wait or advance the time. It may poll and post.");
        }
        if (maxNanos >= FOR_EVER_NANOS) {
            checkEndlessWait(clock.now() + maxNanos);
        }
        if (!tasks.runNext() && clock.step(Math.min(maxNanos, tasks.nextTurnAt() - clock.now()))) {
            pollsSinceEvent = 0;
            tasks.signal(Tasks.ANY_EVENT);
        }
    }

    /**
     * Throws if an unlimited wait can never end. The steps of one wait have the same deadline, even if it overflows.
     */
    private void checkEndlessWait(long deadline) {
        if (isIdle()) {
            throw neverEnds("wait", "no packet is on its way and no timer is running");
        }
        endlessWaitSteps = deadline == endlessWaitId ? endlessWaitSteps + 1 : 0;
        endlessWaitId = deadline;
        if (endlessWaitSteps > MAX_IDLE_STEPS) {
            throw neverEnds("wait", "it has outlasted five million events, as with unlimited RNR retries");
        }
    }

    private IllegalStateException neverEnds(String what, String reason) {
        String advice = tasks.count() == 0
                ? "Post the other side's work before you wait, or run it with Simulation.spawn."
                : (isIdle() ? "The tasks are deadlocked." : "If it only needs longer, give it a limit.")
                        + tasks.describeStacks();
        return new IllegalStateException("This %s can never end: at %s, %s. %s".formatted(what, clock, reason, advice));
    }
}

package io.jrxe.sim.virtual;

import io.jrxe.runtime.CallerWaiter;
import io.jrxe.time.Timer;
import io.jrxe.time.Timers;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The time of a simulation. It moves only when the program waits, and then jumps from one event to the next. */
public final class VirtualClock implements CallerWaiter {
    /** A wait this long was meant to be for ever. Jumping to its end would hide a hang, or overflow the clock. */
    private static final long FOR_EVER_NANOS = Duration.ofDays(365).toNanos();

    private static final long END_OF_TIME_NANOS = 200 * FOR_EVER_NANOS;
    private static final long MIN_POLL_NANOS = 1_000;
    private static final long MAX_POLL_NANOS = 1_000_000;
    private static final long MAX_IDLE_STEPS = 5_000_000;

    private final Timers timers = new Timers();
    private @Nullable Thread owner;
    private boolean isFiring;
    private long pollsSinceEvent;
    private long endlessWaitId;
    private long endlessWaitSteps;

    public long now() {
        return timers.now();
    }

    public Timer newTimer(Runnable action) {
        return timers.newTimer(action);
    }

    public boolean isIdle() {
        return timers.nextDeadline() == Timers.NEVER;
    }

    /** Runs events until the condition holds or the time is up, and returns whether it holds. */
    public boolean runUntil(BooleanSupplier condition, Duration limit) {
        if (limit.isNegative()) {
            throw new IllegalArgumentException("Simulated time cannot go back, by " + limit.negated() + ".");
        }
        long start = now();
        long nanos = TimeUnit.NANOSECONDS.convert(limit);
        while (!condition.getAsBoolean()) {
            long left = nanos - (now() - start);
            if (left <= 0 && timers.nextDeadline() > now()) {
                return false;
            }
            step(Math.max(0, left));
        }
        return true;
    }

    @Override
    public void await(ReentrantLock lock, Condition condition, long nanos) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        lock.unlock();
        try {
            step(nanos);
        } finally {
            lock.lock();
        }
    }

    /** Each empty poll advances the clock further, so that a busy loop also gets through a long timeout. */
    @Override
    public boolean afterEmptyPoll() {
        if (isFiring) {
            return false;
        }
        if (++pollsSinceEvent > MAX_IDLE_STEPS && isIdle()) {
            pollsSinceEvent = 0;
            throw neverEnds("polling", "no packet is on its way and no timer is running");
        }
        step(Math.min(MIN_POLL_NANOS * (1 + pollsSinceEvent / 100), MAX_POLL_NANOS));
        return true;
    }

    @Override
    public void yieldCore() {}

    /** Goes to the next event and runs it, or lets this much time pass if that is sooner. */
    private void step(long maxNanos) {
        checkCaller();
        if (maxNanos >= FOR_EVER_NANOS) {
            checkEndlessWait(now() + maxNanos);
        }
        long nanos = Math.min(maxNanos, timers.nextDeadline() - now());
        if (nanos > END_OF_TIME_NANOS - now()) {
            throw new IllegalStateException("A simulation cannot last more than 200 years. Use shorter timeouts.");
        }
        timers.advanceTo(now() + nanos);
        if (timers.nextDeadline() <= now()) {
            pollsSinceEvent = 0;
            isFiring = true;
            try {
                timers.fireDue(now());
            } finally {
                isFiring = false;
            }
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
        return new IllegalStateException(("This %s can never end: after %s of simulated time, %s. One thread plays"
                        + " every device, so post the other side's work before you wait.")
                .formatted(what, Duration.ofNanos(now()), reason));
    }

    private void checkCaller() {
        Thread caller = Thread.currentThread();
        if (owner == null) {
            owner = caller;
        }
        if (!caller.equals(owner)) {
            throw new IllegalStateException(("Thread \"%s\" cannot wait or poll in a simulation that thread \"%s\""
                            + " drives. Play every device from one thread.")
                    .formatted(caller.getName(), owner.getName()));
        }
        if (isFiring) {
            throw new IllegalStateException("A callback must not wait or advance the time. It may poll and post.");
        }
    }
}

package io.jrxe.runtime;

import java.time.Duration;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** How an application's thread lets time pass: by blocking on a real device, and by advancing a simulation's clock. */
public interface CallerWaiter {
    /** A wait or timer this long was meant to be for ever. A simulation that jumped to its end would hide a hang. */
    long FOR_EVER_NANOS = Duration.ofDays(365).toNanos();

    CallerWaiter BLOCKING = new CallerWaiter() {
        @Override
        @SuppressWarnings("WaitNotInLoop") // The caller loops.
        public void await(ReentrantLock lock, Condition condition, long nanos) throws InterruptedException {
            condition.awaitNanos(nanos);
        }

        @Override
        public boolean afterEmptyPoll() {
            return true;
        }

        @Override
        @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
        public void yieldCore() {
            Thread.yield();
        }
    };

    /**
     * Lets up to {@code nanos} pass, with the device's lock released meanwhile. It may return early: the caller checks
     * what it waits for and calls again. The lock is held once on entry and on return.
     */
    void await(ReentrantLock lock, Condition condition, long nanos) throws InterruptedException;

    /** Wakes those that {@link #await} a condition. Called under the lock. */
    default void signalAll(Condition condition) {
        condition.signalAll();
    }

    /** Called without the lock after a call that a busy loop may repeat, but that takes no time by itself. */
    default void afterZeroWait() {}

    /** Called without the lock once what a callback threw has been logged. A simulation fails its test. */
    default void onCallbackFailure(Throwable thrown) {}

    /** Called without the lock when a poll finds nothing. Returns false if no time can pass while the caller loops. */
    boolean afterEmptyPoll();

    /** Called when a poll depends on another thread, which may be waiting for this very core. */
    void yieldCore();
}

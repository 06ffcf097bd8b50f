package io.jrxe.device;

import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** How a caller passes time: by blocking on a real device, and by advancing the world in a simulation. */
public interface CallerWaiter {
    @SuppressWarnings("WaitNotInLoop") // The caller loops.
    CallerWaiter BLOCKING = (lock, condition, nanos) -> condition.awaitNanos(nanos);

    /**
     * Lets up to {@code nanos} pass, with the device's lock released meanwhile. It may return early: the caller checks
     * what it waits for and calls again. The lock is held once on entry and on return.
     */
    void await(ReentrantLock lock, Condition condition, long nanos) throws InterruptedException;

    /** Called without the lock when a poll finds nothing, so that a simulation can move on under a busy loop. */
    default void afterEmptyPoll() {}
}

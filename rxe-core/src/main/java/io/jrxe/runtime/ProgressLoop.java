package io.jrxe.runtime;

import io.jrxe.link.Progress;
import io.jrxe.time.Timers;
import java.util.function.LongSupplier;

/** The body of the progress loop, which every link runs: a thread on sockets, and a timer in a simulation. */
final class ProgressLoop implements Progress {
    private final DeviceLock lock;
    private final GuardedEngine engine;
    private final ProgressPolicy policy;
    private final LongSupplier clock;
    private long deadline;

    ProgressLoop(DeviceLock lock, GuardedEngine engine, ProgressPolicy policy, LongSupplier clock) {
        this.lock = lock;
        this.engine = engine;
        this.policy = policy;
        this.clock = clock;
    }

    @Override
    public Wait runOnce() {
        if (policy.napsAgain()) {
            // The polling caller does the work, and would lose time if it had to share the lock.
            deadline = clock.getAsLong() + ProgressPolicy.NAP_NANOS;
            return Wait.PARK_UNWATCHED;
        }
        if (!lock.lockIfOpen()) {
            deadline = Timers.NEVER;
            return Wait.PARK_UNWATCHED;
        }
        try {
            policy.onIterationStart(engine.readClock());
            int datagrams = engine.receive();
            engine.flush();
            long now = engine.readClock();
            Wait wait = policy.onIterationEnd(now, datagrams, engine.hasMoreToReceive() ? now : engine.deadline());
            deadline = policy.threadDueAt();
            return wait;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public long deadline() {
        return deadline;
    }
}

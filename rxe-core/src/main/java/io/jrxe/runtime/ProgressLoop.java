package io.jrxe.runtime;

import io.jrxe.link.Link;
import io.jrxe.link.Progress;
import io.jrxe.time.Timers;

/** The body of the progress loop, which every link runs: a thread on sockets, and a timer in a simulation. */
final class ProgressLoop implements Progress {
    private final DeviceLock lock;
    private final GuardedEngine engine;
    private final ProgressPolicy policy;
    private final Link link;
    private long deadline;

    ProgressLoop(DeviceLock lock, GuardedEngine engine, ProgressPolicy policy, Link link) {
        this.lock = lock;
        this.engine = engine;
        this.policy = policy;
        this.link = link;
    }

    @Override
    public Wait runOnce() {
        if (policy.napsAgain()) {
            // The polling caller does the work, and would lose time if it had to share the lock.
            deadline = link.nanoTime() + ProgressPolicy.NAP_NANOS;
            return Wait.PARK_UNWATCHED;
        }

        if (!lock.lockIfOpen()) {
            deadline = Timers.NEVER;
            return Wait.PARK_UNWATCHED;
        }
        try {
            policy.onIterationStart(link.nanoTime());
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

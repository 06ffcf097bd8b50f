package io.jrxe.runtime;

import io.jrxe.time.Timers;

/**
 * Decides when a caller that polls in vain gives up its core. With more busy threads than cores, the peer that it waits
 * for may need that core, and would otherwise get it only at the end of a time slice. Callers share it without a lock,
 * since a lost update costs only time.
 */
final class YieldPolicy {
    /** A peer that has a core of its own has usually answered by then. */
    static final long MAX_IDLE_NANOS = 50_000;

    /** A shorter yield has found no other thread to run. */
    private static final long SWITCH_NANOS = 2_000;

    /** After a longer one, the core went to a thread that does not give it back. */
    private static final long TIME_SLICE_NANOS = 1_000_000;

    private long idleSince = Timers.NEVER;
    private long idleLimit = MAX_IDLE_NANOS;

    void onWork() {
        idleSince = Timers.NEVER;
    }

    /** A poll has found nothing. Returns whether to yield. */
    boolean onIdle(long now) {
        idleSince = Math.min(idleSince, now);
        return now - idleSince >= idleLimit;
    }

    /** While yields let other pollers run, they come ever sooner. */
    void onYielded(long nanos) {
        idleLimit = nanos >= SWITCH_NANOS && nanos <= TIME_SLICE_NANOS ? idleLimit / 2 : MAX_IDLE_NANOS;
    }
}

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

    /** For this long after a yield has lost a time slice, waits block at once. A blocked thread is run sooner. */
    static final long BLOCKING_NANOS = 30_000_000;

    /** A shorter yield has found no other thread to run. */
    private static final long SWITCH_NANOS = 2_000;

    /** After a longer one, the core went to a thread that does not give it back, such as the JIT compiler's. */
    private static final long TIME_SLICE_NANOS = 300_000;

    private static final long IDLE_STEP_NANOS = 1_000;

    private long idleSince = Timers.NEVER;
    private long idleLimit = MAX_IDLE_NANOS;
    private boolean hasYielded;
    private long blockingUntil;

    /** A poll has found packets. If they came between two polls with no yield, the peer runs on another core. */
    void onWork() {
        if (idleSince != Timers.NEVER && !hasYielded) {
            idleLimit = MAX_IDLE_NANOS;
        }
        idleSince = Timers.NEVER;
        hasYielded = false;
    }

    /** A poll has found nothing. Returns whether to yield. */
    boolean onIdle(long now) {
        idleSince = Math.min(idleSince, now);
        return now - idleSince >= idleLimit;
    }

    /** Returns whether the yield has let other pollers run. The next one then comes at once. */
    boolean onYielded(long start, long end) {
        hasYielded = true;
        idleSince = Timers.NEVER;
        if (end - start < SWITCH_NANOS) {
            idleLimit = Math.min(idleLimit + IDLE_STEP_NANOS, MAX_IDLE_NANOS);
            return false;
        }
        if (end - start > TIME_SLICE_NANOS) {
            idleLimit = MAX_IDLE_NANOS;
            blockingUntil = end + BLOCKING_NANOS;
            return false;
        }
        idleLimit = 0;
        return true;
    }

    boolean allowsWaitSpin(long now) {
        return now >= blockingUntil;
    }
}

package io.jrxe.time;

/**
 * A deadline with its action. Arming and cancelling allocate nothing, and postponing the deadline is a single store.
 */
public final class Timer {
    private final Timers timers;
    final Runnable action;
    long deadline = Timers.NEVER;
    /** The time by which the heap orders this timer. It may be earlier than the deadline, never later. */
    long filedAt = Timers.NEVER;

    int heapIndex = -1;

    Timer(Timers timers, Runnable action) {
        this.timers = timers;
        this.action = action;
    }

    /** Runs the action once, this long from now, in place of any deadline set before. */
    public void armAfter(long delayNanos) {
        deadline = timers.now() + delayNanos;
        if (deadline < filedAt) {
            timers.file(this);
        }
    }

    public boolean isArmed() {
        return deadline != Timers.NEVER;
    }

    /** Cancels cheaply: the timer stays in the heap until its old deadline, ready to be armed again. */
    public void cancel() {
        deadline = Timers.NEVER;
    }

    /** Cancels the timer and removes it from the heap, so that the garbage collector can free its owner. */
    public void dispose() {
        cancel();
        timers.remove(this);
    }
}

package io.jrxe.sim.virtual;

import io.jrxe.time.Timer;
import io.jrxe.time.Timers;
import java.time.Duration;
import java.util.Locale;

/** The time of a simulation, and the events of its devices and network. It jumps from one event to the next. */
public final class VirtualClock {
    private static final long END_OF_TIME_NANOS = Duration.ofDays(200 * 365).toNanos();

    private final Timers timers = new Timers();
    private boolean isFiring;

    public long now() {
        return timers.now();
    }

    public Timer newTimer(Runnable action) {
        return timers.newTimer(action);
    }

    long nextEventAt() {
        return timers.nextDeadline();
    }

    /** Whether an event is running, so that the caller is one of its callbacks. */
    boolean isFiring() {
        return isFiring;
    }

    /** Goes to the next event and runs it, or lets this much time pass if that is sooner. Returns whether one ran. */
    boolean step(long maxNanos) {
        long nanos = Math.min(maxNanos, nextEventAt() - now());
        if (nanos > END_OF_TIME_NANOS - now()) {
            throw new IllegalStateException("A simulation cannot last more than 200 years. Use shorter timeouts.");
        }
        timers.advanceTo(now() + nanos);
        if (nextEventAt() > now()) {
            return false;
        }
        isFiring = true;
        try {
            timers.fireDue(now());
        } finally {
            isFiring = false;
        }
        return true;
    }

    /** Returns the present time, as {@link #format} does. */
    @Override
    public String toString() {
        return format(now());
    }

    /** A virtual time for a message, such as "1.000250 s". */
    public static String format(long nanos) {
        long micros = nanos / 1000;
        return String.format(Locale.ROOT, "%d.%06d s", micros / 1_000_000, micros % 1_000_000);
    }
}

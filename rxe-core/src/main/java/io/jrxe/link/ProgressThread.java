package io.jrxe.link;

import io.jrxe.time.Timers;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The thread that runs a device's progress loop on a socket link, and waits between its iterations as it is told. */
public final class ProgressThread {
    private static final int AWAKE = 0;
    private static final int ASLEEP = 1;
    private static final int WANTED = 2;

    /** The thread may be stuck in a user's callback, and closing must not hang with it. */
    public static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

    private final LongSupplier clock;
    private final Waiter waiter;
    private final Thread thread;
    private final AtomicInteger state = new AtomicInteger(AWAKE);
    private @Nullable Progress progress;
    private volatile boolean stopped;

    public ProgressThread(String name, LongSupplier clock, Waiter waiter) {
        this.clock = clock;
        this.waiter = waiter;
        this.thread = new Thread(this::run, name);
        thread.setDaemon(true);
    }

    public void start(Progress device) {
        progress = device;
        thread.start();
    }

    public boolean isCurrent() {
        return Thread.currentThread().equals(thread);
    }

    private void run() {
        waiter.onThreadStart();
        for (state.set(AWAKE); !stopped; state.set(AWAKE)) {
            Progress device = Objects.requireNonNull(progress);
            Progress.Wait wait = device.runOnce();
            long deadline = device.deadline();
            long nanos = deadline == Timers.NEVER ? Timers.NEVER : deadline - clock.getAsLong();
            if (nanos > 0 && state.compareAndSet(AWAKE, ASLEEP)) {
                switch (wait) {
                    case SPIN -> spinUntil(deadline);
                    case PARK -> waiter.await(nanos, /* watchSockets= */ true);
                    case PARK_UNWATCHED -> waiter.await(nanos, /* watchSockets= */ false);
                }
            }
        }
        synchronized (this) {
            waiter.close();
        }
    }

    private void spinUntil(long deadline) {
        while (!waiter.await(0, /* watchSockets= */ true) && clock.getAsLong() < deadline) {
            Thread.onSpinWait();
        }
    }

    /** Has another iteration run soon. It costs a system call only if the thread is waiting. */
    public void wake() {
        if (state.getAndSet(WANTED) == ASLEEP) {
            synchronized (this) {
                if (!stopped) {
                    waiter.wake();
                }
            }
        }
    }

    /** Ends the thread, and waits for that unless this is the thread. */
    public void stop() {
        synchronized (this) {
            stopped = true;
            state.set(WANTED);
            waiter.wake();
        }
        if (progress == null) {
            // The waiter is closed on its own thread.
            thread.start();
        }
        if (!isCurrent()) {
            join(thread);
        }
    }

    /** Waits for a thread of a link to end, for a bounded time, even if the caller has been interrupted. */
    public static void join(Thread thread) {
        boolean interrupted = Thread.interrupted();
        try {
            thread.join(CLOSE_TIMEOUT);
        } catch (InterruptedException _) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}

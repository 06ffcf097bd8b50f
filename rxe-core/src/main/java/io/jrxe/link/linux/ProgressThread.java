package io.jrxe.link.linux;

import io.jrxe.link.Progress;
import io.jrxe.time.Timers;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes the device's turns while its user does not. It blocks between them, and never spins or yields: on a busy
 * machine either would add milliseconds to every wake-up.
 */
final class ProgressThread {
    private static final int AWAKE = 0;
    private static final int ASLEEP = 1;
    private static final int WANTED = 2;

    private static final int POLLFD_BYTES = 8;
    private static final int POLLFD_EVENTS = 4;
    private static final int POLLFD_RESULT = 6;
    private static final short POLLIN = 1;

    /** Linux's default of 50 µs is several round trips. */
    private static final long TIMER_SLACK_NANOS = 5_000;
    /** The thread may be stuck in a user's callback, and closing must not hang with it. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final String name;
    private final LongSupplier clock;
    private final Libc sleeperCalls = new Libc();
    /** Guards the event descriptor against being closed, as well as serving for calls on it. */
    private final Libc wakerCalls = new Libc();
    /** The event descriptor, and then the sockets' epoll descriptor. */
    private final Struct descriptors = Struct.allocate(2 * POLLFD_BYTES);

    private final int event;
    private final AtomicInteger state = new AtomicInteger(AWAKE);
    private volatile @Nullable Thread thread;
    private volatile boolean stopped;

    ProgressThread(String name, LongSupplier clock, int epoll) throws IOException {
        this.name = name;
        this.clock = clock;
        this.event = wakerCalls.check(wakerCalls.eventFd());
        descriptors.bytes().putInt(0, event).putShort(POLLFD_EVENTS, POLLIN);
        descriptors.bytes().putInt(POLLFD_BYTES, epoll).putShort(POLLFD_BYTES + POLLFD_EVENTS, POLLIN);
    }

    void start(Progress progress) {
        Thread started = new Thread(() -> run(progress), name);
        started.setDaemon(true);
        thread = started;
        started.start();
    }

    boolean isCurrent() {
        return Thread.currentThread().equals(thread);
    }

    private void run(Progress progress) {
        sleeperCalls.timerSlack(TIMER_SLACK_NANOS);
        while (true) {
            state.set(AWAKE);
            if (stopped) {
                return;
            }
            long deadline = progress.turn(clock.getAsLong());
            long nanos = deadline == Timers.NEVER ? -1 : Math.max(0, deadline - clock.getAsLong());
            if (nanos != 0 && state.compareAndSet(AWAKE, ASLEEP)) {
                sleep(nanos, progress.isStandingDown() ? 1 : 2);
            }
        }
    }

    private void sleep(long nanos, int descriptorCount) {
        int ready = sleeperCalls.poll(descriptors.address(), descriptorCount, nanos);
        if (ready > 0 && descriptors.bytes().getShort(POLLFD_RESULT) != 0 && !stopped) {
            sleeperCalls.clearEvent(event);
        }
    }

    /** Costs a system call only if the thread is asleep. */
    void wake() {
        if (state.getAndSet(WANTED) == ASLEEP) {
            synchronized (wakerCalls) {
                if (!stopped) {
                    wakerCalls.signalEvent(event);
                }
            }
        }
    }

    void stop() {
        synchronized (wakerCalls) {
            stopped = true;
            state.set(WANTED);
            wakerCalls.signalEvent(event);
        }
        Thread running = thread;
        if (running != null && !isCurrent()) {
            awaitEnd(running);
        }
        wakerCalls.close(event);
    }

    private static void awaitEnd(Thread running) {
        boolean interrupted = Thread.interrupted();
        try {
            running.join(PATIENCE);
        } catch (InterruptedException _) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}

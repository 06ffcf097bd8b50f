package io.jrxe.link.linux;

import io.jrxe.link.Progress;
import io.jrxe.time.Timers;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes the device's turns while its user does not. It blocks between them, and spins only briefly within a stream
 * of packets: on a busy machine, more spinning or a yield would add milliseconds to every wake-up.
 */
final class ProgressThread {
    private static final int AWAKE = 0;
    private static final int ASLEEP = 1;
    private static final int WANTED = 2;

    /** Linux's default of 50 µs is several round trips. */
    private static final long TIMER_SLACK_NANOS = 5_000;
    /** The thread may be stuck in a user's callback, and closing must not hang with it. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final String name;
    private final LongSupplier clock;
    private final Libc sleeperCalls = new Libc();
    /** Guards the event descriptor against being closed, as well as serving for calls on it. */
    private final Libc wakerCalls = new Libc();

    private final SocketSet sockets;
    private final PollFds pollList;
    private final int event;
    private final AtomicInteger state = new AtomicInteger(AWAKE);
    private volatile @Nullable Thread thread;
    private volatile boolean stopped;
    private final Lingering lingering = new Lingering();
    private boolean readSockets;

    ProgressThread(String name, LongSupplier clock, SocketSet sockets) throws IOException {
        this.name = name;
        this.clock = clock;
        this.event = wakerCalls.check(wakerCalls.eventFd());
        this.sockets = sockets;
        this.pollList = new PollFds(sleeperCalls, event, sockets);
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
            readSockets = false;
            long deadline = progress.turn(clock.getAsLong());
            long nanos = deadline == Timers.NEVER ? PollFds.FOR_EVER : Math.max(0, deadline - clock.getAsLong());
            // A device that has broken down reads nothing, and must not be woken by the same datagram for ever.
            boolean brokenDown = deadline == Timers.NEVER && !readSockets;
            if (nanos != 0 && state.compareAndSet(AWAKE, ASLEEP)) {
                sleep(nanos, !brokenDown && !progress.isStandingDown());
            }
        }
    }

    /** For this thread only. */
    void onSocketsRead(long packets) {
        readSockets = true;
        lingering.onPackets(packets);
    }

    private void sleep(long nanos, boolean watchSockets) {
        boolean woken = watchSockets ? awaitAny(nanos) && pollList.isEventReady() : pollList.awaitEvent(nanos);
        if (woken && !stopped) {
            sleeperCalls.clearEvent(event);
        }
    }

    private boolean awaitAny(long nanos) {
        if (!lingering.isWorthTrying()) {
            return pollList.awaitAny(sockets.addresses(), nanos);
        }
        long until =
                clock.getAsLong() + (nanos == PollFds.FOR_EVER ? Lingering.NANOS : Math.min(nanos, Lingering.NANOS));
        boolean ready;
        do {
            ready = pollList.awaitAny(sockets.addresses(), 0);
        } while (!ready && clock.getAsLong() < until);
        lingering.onTried(ready);
        return ready;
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

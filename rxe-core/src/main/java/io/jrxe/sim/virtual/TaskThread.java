package io.jrxe.sim.virtual;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The thread of a task. It runs only while another thread waits in {@link #runTurn}, so the two never run at once. It
 * is a platform thread, because only such a thread has a CPU time for the {@link Watchdog} to read.
 */
final class TaskThread extends Thread {
    private static final int FRAMES_SHOWN = 30;
    private static final long SPIN_NANOS = 50_000;
    private static final Duration INTERRUPT_TIMEOUT = Duration.ofSeconds(1);
    private static final List<String> SCHEDULING_PACKAGES =
            List.of("java.", "jdk.", "io.jrxe.sim.virtual.", "io.jrxe.runtime.", "io.jrxe.device.channel.");

    private final Runnable body;
    private final Semaphore turnBegins = new Semaphore(0);
    private final Semaphore turnEnds = new Semaphore(0);
    private volatile boolean killed;
    private boolean isInTurn;
    private boolean hasEnded;
    private @Nullable Throwable failure;

    /** Unwinds the stack of a task that has been killed. It is an error, so that a program does not catch it. */
    static final class Killed extends Error {
        private static final long serialVersionUID = 1L;

        Killed(String task) {
            super(task + " was ended by a crash, or by the end of its simulation.");
        }
    }

    TaskThread(String name, Runnable body) {
        super(name);
        this.body = body;
        setDaemon(true);
    }

    @Override
    public void run() {
        turnBegins.acquireUninterruptibly();
        try {
            body.run();
        } catch (Throwable e) {
            failure = e;
        } finally {
            hasEnded = true;
            turnEnds.release();
        }
    }

    /** Lets the task run until it waits or ends. Returns null, or what it does instead for far too long. */
    @Nullable
    String runTurn() {
        if (!hasStarted()) {
            start();
        }
        isInTurn = true;
        turnBegins.release();
        spinWhileTurnLasts();
        var watchdog = new Watchdog(this, Watchdog.MAX_CPU_TIME);
        while (!awaitEndOfTurn(Watchdog.SAMPLE_INTERVAL)) {
            String finding = watchdog.sample();
            if (finding != null) {
                return finding;
            }
        }
        isInTurn = false;
        return null;
    }

    /** Most turns are over sooner than a parked thread wakes up. */
    private void spinWhileTurnLasts() {
        long start = System.nanoTime();
        while (turnEnds.availablePermits() == 0 && System.nanoTime() - start < SPIN_NANOS) {
            Thread.onSpinWait();
        }
    }

    /** An interrupt must not end this wait, or two threads would run at once. */
    private boolean awaitEndOfTurn(Duration timeout) {
        boolean wasInterrupted = false;
        try {
            while (true) {
                try {
                    return turnEnds.tryAcquire(timeout.toNanos(), TimeUnit.NANOSECONDS);
                } catch (InterruptedException _) {
                    wasInterrupted = true;
                }
            }
        } finally {
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Called by the task. Returns when its next turn begins. */
    void endTurn() {
        turnEnds.release();
        turnBegins.acquireUninterruptibly();
        throwIfKilled();
    }

    /** Makes the task's present wait, and every later one, throw {@link Killed}. */
    void markKilled() {
        killed = true;
    }

    /** Gives up on a task whose turn does not end. Java cannot stop a thread, so it may live on. */
    void abandon() {
        markKilled();
        turnBegins.release();
        interrupt();
        awaitEndOfTurn(INTERRUPT_TIMEOUT);
    }

    void throwIfKilled() {
        if (killed) {
            throw new Killed(getName());
        }
    }

    boolean isKilled() {
        return killed;
    }

    boolean hasStarted() {
        return getState() != State.NEW;
    }

    /** Whether it runs, or is itself waiting in another task's {@link #runTurn}. */
    boolean isInTurn() {
        return isInTurn;
    }

    boolean hasEnded() {
        return hasEnded;
    }

    @Nullable
    Throwable failure() {
        return failure;
    }

    /** A heading, and a line for each frame. Those that every wait has are left out. */
    String describeStack() {
        if (!hasStarted()) {
            return getName() + " has not started.";
        }
        return Stream.of(getStackTrace())
                .dropWhile(
                        frame -> !isInTurn && SCHEDULING_PACKAGES.stream().anyMatch(frame.getClassName()::startsWith))
                .limit(FRAMES_SHOWN)
                .map(frame -> "\n\tat " + frame)
                .collect(Collectors.joining("", getName() + (isInTurn ? " is stuck" : " waits"), ""));
    }
}

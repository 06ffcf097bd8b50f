package io.jrxe.runtime;

import io.jrxe.observe.Cause;
import io.jrxe.observe.Incident;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Callbacks and log calls, which are queued under the device's lock and run after it is released. */
final class CallbackQueue {
    /** While a callback is stuck, incidents beyond this many are dropped. */
    private static final int MAX_INCIDENTS = 4096;

    private final ReentrantLock lock;
    private final Consumer<Incident> incidents;
    private final Consumer<Throwable> onFailure;
    private final ArrayDeque<Runnable> queue = new ArrayDeque<>();

    /** One thread at a time runs the queue, so that a callback which calls the device does not recurse. */
    private volatile @Nullable Thread runner;

    /** {@code onFailure} is given the first exception of each run of the queue, and may throw. */
    CallbackQueue(ReentrantLock lock, Consumer<Incident> incidents, Consumer<Throwable> onFailure) {
        this.lock = lock;
        this.incidents = incidents;
        this.onFailure = onFailure;
    }

    void add(Runnable action) {
        queue.addLast(action);
    }

    void report(Incident incident) {
        if (queue.size() < MAX_INCIDENTS) {
            add(() -> log(incident));
        }
    }

    boolean hasWork() {
        return !queue.isEmpty();
    }

    boolean isRunningHere() {
        return Thread.currentThread().equals(runner);
    }

    /** Under the lock: whether this thread must call {@link #run} once it has unlocked. */
    boolean claim() {
        if (queue.isEmpty() || runner != null) {
            return false;
        }
        runner = Thread.currentThread();
        return true;
    }

    /** Runs every callback, whatever the others throw. This may be the progress thread, or an unrelated caller. */
    void run() {
        Throwable first = null;
        for (Runnable action = next(); action != null; action = next()) {
            try {
                action.run();
            } catch (Throwable e) {
                first = first == null ? e : first;
                log(new Incident(
                        Incident.Kind.WARNING, 0, Cause.of("A callback threw %s %s", e, List.of(e.getStackTrace()))));
            }
        }
        if (first != null) {
            onFailure.accept(first);
        }
    }

    private void log(Incident incident) {
        try {
            incidents.accept(incident);
        } catch (Throwable _) {
            // The application's logger has failed, so there is nowhere left to report that.
        }
    }

    private @Nullable Runnable next() {
        lock.lock();
        try {
            Runnable action = queue.pollFirst();
            if (action == null) {
                runner = null;
            }
            return action;
        } finally {
            lock.unlock();
        }
    }
}

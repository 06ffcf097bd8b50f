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
    private final ArrayDeque<Runnable> queue = new ArrayDeque<>();
    /** One thread at a time runs the queue, so that a callback which calls the device does not recurse. */
    private volatile @Nullable Thread runner;

    CallbackQueue(ReentrantLock lock, Consumer<Incident> incidents) {
        this.lock = lock;
        this.incidents = incidents;
    }

    void add(Runnable action) {
        queue.addLast(action);
    }

    void report(Incident incident) {
        if (queue.size() < MAX_INCIDENTS) {
            add(() -> incidents.accept(incident));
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

    void run() {
        for (Runnable action = next(); action != null; action = next()) {
            try {
                action.run();
            } catch (RuntimeException e) {
                incidents.accept(new Incident(
                        Incident.Kind.WARNING, 0, Cause.of("A callback threw %s %s", e, List.of(e.getStackTrace()))));
            } catch (Error e) {
                runner = null;
                throw e;
            }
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

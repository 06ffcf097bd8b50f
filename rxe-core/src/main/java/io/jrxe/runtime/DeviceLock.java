package io.jrxe.runtime;

import io.jrxe.link.Link;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Incident;
import io.jrxe.verbs.VerbsException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The device's one lock, which refuses entry once the device has closed, and runs callbacks as it is released. */
final class DeviceLock {
    private final ReentrantLock lock = new ReentrantLock();
    private final String deviceName;
    private final Link link;
    private final CallerWaiter waiter;
    private final CallbackQueue callbacks;
    private final Runnable runQueue;
    private final List<Condition> awaited = new ArrayList<>();
    private volatile boolean closed;
    private String closedState = "is closed.";
    private @Nullable Throwable brokenBy;

    DeviceLock(DeviceConfig config) {
        this.deviceName = config.name();
        this.link = config.link();
        this.waiter = config.waiter();
        this.callbacks =
                new CallbackQueue(lock, config.incidents(), link.isSimulated() ? waiter::onCallbackFailure : _ -> {});
        this.runQueue = callbacks::run;
    }

    CallbackQueue callbacks() {
        return callbacks;
    }

    boolean lockIfOpen() {
        lock.lock();
        return staysLocked();
    }

    boolean tryLockIfOpen() {
        return lock.tryLock() && staysLocked();
    }

    /** Takes the lock again for a caller that has released it in the middle of a call, even if the device has closed. */
    void relock() {
        lock.lock();
    }

    boolean isHeld() {
        return lock.isHeldByCurrentThread();
    }

    boolean isWanted() {
        return lock.hasQueuedThreads();
    }

    private boolean staysLocked() {
        if (closed) {
            lock.unlock();
            return false;
        }
        return true;
    }

    /** Whether this thread holds the lock exactly once, so that {@link #unlock} releases it. */
    boolean isOutermost() {
        return lock.getHoldCount() == 1;
    }

    void unlock() {
        boolean releases = isOutermost();
        boolean runCallbacks = releases && callbacks.claim();
        lock.unlock();
        if (runCallbacks) {
            link.runCallbacks(runQueue);
        }
        if (releases) {
            link.awaitCapture();
        }
    }

    /** Reads something under the lock, even after the device has closed. */
    <T> T inspect(Supplier<T> reader) {
        lock.lock();
        try {
            return reader.get();
        } finally {
            lock.unlock();
        }
    }

    Condition newCondition() {
        return lock.newCondition();
    }

    /**
     * Releases the lock for up to {@code nanos}. It may return early, and throws if the device has closed meanwhile.
     */
    void await(Condition condition, long nanos) {
        awaited.add(condition);
        try {
            waiter.await(lock, condition, nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new VerbsException(
                    VerbsException.Reason.INTERRUPTED, "Interrupted while waiting on device " + deviceName + ".", e);
        } finally {
            awaited.remove(condition);
        }
        checkOpen();
    }

    boolean isClosed() {
        return closed;
    }

    void checkOpen() {
        if (closed) {
            throw new IllegalStateException("Device " + deviceName + " " + closedState, brokenBy);
        }
    }

    /** Refuses all further entry, and wakes every waiter. Called under the lock. */
    void close() {
        closed = true;
        awaited.forEach(waiter::signalAll);
    }

    /** As {@link #close()}. Later calls throw with the device's name, followed by {@code state}. */
    void close(String state) {
        closedState = state;
        close();
    }

    /** Closes, and logs the error, so that a bug of ours does not look like a silent peer. Called under the lock. */
    void closeAfter(Throwable error) {
        brokenBy = error;
        callbacks.report(new Incident(
                Incident.Kind.ERROR,
                0,
                Cause.of(
                        "Device %s has stopped after an internal error: %s %s",
                        deviceName, error, List.of(error.getStackTrace()))));
        close("has stopped after an internal error. Close it, and please report this.");
    }
}

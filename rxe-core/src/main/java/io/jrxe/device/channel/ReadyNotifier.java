package io.jrxe.device.channel;

import io.jrxe.runtime.DeviceRuntime;
import java.time.Duration;
import java.util.concurrent.locks.Condition;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells whoever waits on a queue, or has a callback on it, that something has arrived. Guarded by the device's lock.
 */
public final class ReadyNotifier {
    private final DeviceRuntime runtime;
    private final Condition condition;
    private final Runnable invoke = this::invoke;
    private volatile @Nullable Runnable callback;
    private volatile boolean queued;
    private int waiters;

    public ReadyNotifier(DeviceRuntime runtime) {
        this.runtime = runtime;
        this.condition = runtime.newCondition();
    }

    public boolean hasCallback() {
        return callback != null;
    }

    public void setCallback(@Nullable Runnable newCallback, boolean readyNow) {
        callback = newCallback;
        if (readyNow) {
            signal();
        }
    }

    public void signal() {
        if (waiters > 0) {
            runtime.signalAll(condition);
        }
        if (callback != null && !queued) {
            queued = true;
            runtime.later(invoke);
        }
    }

    /** Removes the callback, and wakes the waiters so that they find the queue closed. */
    public void close() {
        callback = null;
        signal();
    }

    public boolean await(BooleanSupplier ready, Duration timeout) {
        waiters++;
        try {
            return runtime.await(condition, ready, timeout);
        } finally {
            waiters--;
        }
    }

    private void invoke() {
        queued = false;
        Runnable action = callback;
        if (action != null && !runtime.isClosed()) {
            action.run();
        }
    }
}

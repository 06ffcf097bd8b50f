package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.Device;
import io.jrxe.verbs.internal.EndpointSupport;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Runs an endpoint's callbacks as callbacks of its device: one at a time, and unable to wait. */
final class Callbacks {
    private final Device device;
    private final AtomicBoolean isQueued = new AtomicBoolean();
    private volatile @Nullable Runnable onReady;

    Callbacks(Device device) {
        this.device = device;
    }

    boolean isInCallback() {
        return device instanceof EndpointSupport support && support.isInCallback();
    }

    void setOnReady(@Nullable Runnable callback) {
        onReady = callback;
    }

    /** Has the readiness callback run, unless it is queued already. */
    void signalReady() {
        if (onReady != null && !isQueued.getAndSet(true)) {
            trySchedule(() -> {
                isQueued.set(false);
                runOnReady();
            });
        }
    }

    /** For a caller that is a callback of the device. */
    void runOnReady() {
        Runnable callback = onReady;
        if (callback != null) {
            callback.run();
        }
    }

    /** Runs an action as a callback, or else directly when the device has closed. */
    void runEvenIfClosed(Runnable action) {
        try {
            var _ = device.schedule(Duration.ZERO, action).exceptionally(_ -> {
                action.run();
                return null;
            });
        } catch (IllegalStateException _) {
            action.run();
        }
    }

    private void trySchedule(Runnable action) {
        try {
            var _ = device.schedule(Duration.ZERO, action);
        } catch (IllegalStateException _) {
            // A closed device runs no callbacks.
        }
    }
}

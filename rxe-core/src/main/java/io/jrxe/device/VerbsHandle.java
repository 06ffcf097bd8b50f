package io.jrxe.device;

import io.jrxe.pool.VerbsObject;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a user holds of a pool element: its owner's reference. */
abstract class VerbsHandle implements AutoCloseable {
    final RxeDevice device;
    final DeviceRuntime runtime;

    VerbsHandle(RxeDevice device) {
        this.device = device;
        this.runtime = device.runtime();
    }

    abstract VerbsObject object();

    /** Runs under the lock just before the element is retired. It may throw to refuse. */
    void beforeClose() {}

    final void checkOpen() {
        if (object().isDestroyed()) {
            throw new IllegalStateException("Cannot use " + this + ": it is closed.");
        }
    }

    final void run(Runnable action) {
        runtime.run(() -> {
            checkOpen();
            action.run();
        });
    }

    final <T extends @Nullable Object> T call(Supplier<T> action) {
        return runtime.call(() -> {
            checkOpen();
            return action.get();
        });
    }

    /** Our own class behind an interface that a caller has passed in. */
    static <H extends VerbsHandle> H own(RxeDevice device, Class<H> type, Object given) {
        if (!type.isInstance(given) || type.cast(given).device.runtime() != device.runtime()) {
            throw new IllegalArgumentException(
                    "Cannot use " + given + " on device " + device.name() + ": it belongs to another device.");
        }
        H handle = type.cast(given);
        handle.checkOpen();
        return handle;
    }

    @Override
    public final void close() {
        if (!runtime.enterIfOpen()) {
            return;
        }
        try {
            if (!object().isDestroyed()) {
                // Acknowledgements and READ responses that are due may need what is about to go.
                runtime.flush();
                device.pools().checkUnused(object(), "close");
                beforeClose();
                object().destroy();
            }
        } finally {
            runtime.exit();
        }
    }

    @Override
    public final String toString() {
        return object().toString();
    }
}

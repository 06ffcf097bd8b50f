package io.jrxe.device;

import io.jrxe.pool.VerbsObject;
import io.jrxe.runtime.DeviceRuntime;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The application's handle on a {@link VerbsObject}. It holds the owner's reference. */
abstract class VerbsHandle implements AutoCloseable {
    final DeviceContext context;
    final DeviceRuntime runtime;

    VerbsHandle(DeviceContext context) {
        this.context = context;
        this.runtime = context.runtime;
    }

    abstract VerbsObject object();

    /** Runs under the lock just before the object is destroyed. It may throw to refuse. */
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

    /** Casts a handle that a caller has passed in. It throws unless that is an open handle of this device. */
    static <H extends VerbsHandle> H own(DeviceContext context, Class<H> type, Object given) {
        if (!type.isInstance(given) || type.cast(given).runtime != context.runtime) {
            throw new IllegalArgumentException(
                    "Cannot use " + given + " on device " + context.device.name() + ": it belongs to another device.");
        }
        H handle = type.cast(given);
        handle.checkOpen();
        return handle;
    }

    @Override
    public final void close() {
        runtime.runIfOpen(() -> {
            if (!object().isDestroyed()) {
                // ACKs and READ responses that are due may need this object, so they are sent first.
                runtime.flush();
                context.pools().checkUnused(object(), "close");
                beforeClose();
                object().destroy();
            }
        });
    }

    @Override
    public final String toString() {
        return object().toString();
    }
}

package io.jrxe.device;

import io.jrxe.pool.Element;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a user holds of a pool element: its owner's reference. */
abstract class Handle implements AutoCloseable {
    final RxeDevice device;
    final Driver driver;

    Handle(RxeDevice device) {
        this.device = device;
        this.driver = device.driver();
    }

    abstract Element element();

    /** Runs under the lock just before the element is retired. It may throw to refuse. */
    void beforeClose() {}

    final void checkOpen() {
        if (element().isRetired()) {
            throw new IllegalStateException("Cannot use " + this + ": it is closed.");
        }
    }

    final void run(Runnable action) {
        driver.run(() -> {
            checkOpen();
            action.run();
        });
    }

    final <T extends @Nullable Object> T call(Supplier<T> action) {
        return driver.call(() -> {
            checkOpen();
            return action.get();
        });
    }

    /** Our own class behind an interface that a caller has passed in. */
    static <H extends Handle> H own(RxeDevice device, Class<H> type, Object given) {
        if (!type.isInstance(given) || type.cast(given).device.driver() != device.driver()) {
            throw new IllegalArgumentException(
                    "Cannot use " + given + " on device " + device.name() + ": it belongs to another device.");
        }
        H handle = type.cast(given);
        handle.checkOpen();
        return handle;
    }

    @Override
    public final void close() {
        if (!driver.enterIfOpen()) {
            return;
        }
        try {
            if (!element().isRetired()) {
                // Acknowledgements and READ responses that are due may need what is about to go.
                driver.flush();
                device.elements().checkUnused(element(), "close");
                beforeClose();
                element().retire();
            }
        } finally {
            driver.exit();
        }
    }

    @Override
    public final String toString() {
        return element().toString();
    }
}

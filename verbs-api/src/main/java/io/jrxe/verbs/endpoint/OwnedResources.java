package io.jrxe.verbs.endpoint;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The objects that an endpoint or a listener owns. They are closed in reverse order of creation. */
final class OwnedResources {
    private final Deque<Runnable> closers = new ArrayDeque<>();

    private boolean closing;

    synchronized void add(Runnable closer) {
        closers.push(closer);
    }

    synchronized void remove(Runnable closer) {
        closers.remove(closer);
    }

    /** Creates an object that adds itself here. A concurrent close either makes this throw or closes the object. */
    synchronized <T> T whileOpen(Supplier<T> factory) {
        if (closing) {
            throw new IllegalStateException("The endpoint is closed.");
        }
        return factory.get();
    }

    /** Runs set-up steps that add objects here, and closes all objects if a step fails. */
    <T> T setUp(Supplier<T> steps) {
        try {
            return steps.get();
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    void close() {
        for (Runnable closer = next(); closer != null; closer = next()) {
            closer.run();
        }
    }

    private synchronized @Nullable Runnable next() {
        closing = true;
        return closers.poll();
    }
}

package io.jrxe.verbs.endpoint;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What an endpoint or a listener has to close, newest first. */
final class OwnedResources {
    private final Deque<Runnable> closers = new ArrayDeque<>();

    private boolean closing;

    synchronized void add(Runnable closer) {
        closers.push(closer);
    }

    synchronized void remove(Runnable closer) {
        closers.remove(closer);
    }

    /** Makes something that adds itself to these. A close on another thread either refuses it or takes it along. */
    synchronized <T> T whileOpen(Supplier<T> factory) {
        if (closing) {
            throw new IllegalStateException("The endpoint is closed.");
        }
        return factory.get();
    }

    /** Runs a set-up that adds to these, and leaves nothing behind if it fails. */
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

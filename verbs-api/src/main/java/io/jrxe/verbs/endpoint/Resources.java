package io.jrxe.verbs.endpoint;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What an endpoint or a listener has to close, newest first. */
final class Resources {
    private final Deque<Runnable> closers = new ArrayDeque<>();

    synchronized void add(Runnable closer) {
        closers.push(closer);
    }

    synchronized void remove(Runnable closer) {
        closers.remove(closer);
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
        return closers.poll();
    }
}

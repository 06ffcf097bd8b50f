package io.jrxe.monitor;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Writes, in order, output that arises under the device's lock. Its thread exists only while there is output. */
final class AsyncLogWriter {
    private static final int CAPACITY = 65_536;
    private static final long CLOSE_TIMEOUT_SECONDS = 5;

    private @Nullable ThreadPoolExecutor writer;

    /** Returns false, and drops the task, if the writer is too far behind. */
    synchronized boolean add(Runnable task) {
        return (writer == null || writer.getQueue().size() < CAPACITY) && addEvenIfBehind(task);
    }

    /** Returns false, and drops the task, only after {@link #close}. */
    synchronized boolean addEvenIfBehind(Runnable task) {
        if (writer == null) {
            writer = new ThreadPoolExecutor(
                    0,
                    1,
                    1,
                    TimeUnit.SECONDS,
                    new LinkedBlockingQueue<>(),
                    Thread.ofPlatform().name("jrxe-log").daemon().factory());
        }
        try {
            writer.execute(task);
            return true;
        } catch (RejectedExecutionException _) {
            return false;
        }
    }

    /** Waits until the queued output is written. The wait is limited, because nobody may be reading the stream. */
    void close() {
        ThreadPoolExecutor started;
        synchronized (this) {
            started = writer;
        }
        if (started != null) {
            started.shutdown();
            try {
                started.awaitTermination(CLOSE_TIMEOUT_SECONDS, TimeUnit.SECONDS);
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            }
        }
    }
}

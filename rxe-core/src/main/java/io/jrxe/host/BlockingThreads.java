package io.jrxe.host;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads on which the devices of this process wait for a disk. They exist only while there is such work. */
public final class BlockingThreads {
    private static final int MAX_THREADS = 8;

    private static final ThreadPoolExecutor POOL = new ThreadPoolExecutor(
            MAX_THREADS,
            MAX_THREADS,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Thread.ofPlatform().name("jrxe-disk").daemon().factory());

    static {
        POOL.allowCoreThreadTimeOut(true);
    }

    private BlockingThreads() {}

    public static void execute(Runnable work) {
        POOL.execute(work);
    }
}

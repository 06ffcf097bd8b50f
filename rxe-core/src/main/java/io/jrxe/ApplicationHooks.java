package io.jrxe;

import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets one shutdown hook wait for the application's, which may still need its connections. The JVM starts all hooks at
 * once and does not list them. But one thread starts them, and then joins them in the same order.
 */
final class ApplicationHooks {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(2);

    /** A thread that a hook has only just started may be taken for a hook, and need never end. Few hooks are daemons. */
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private static final Duration DAEMON_TIMEOUT = Duration.ofSeconds(1);

    private ApplicationHooks() {}

    /** Is the first thing that a hook calls. */
    static void awaitOthers() throws InterruptedException {
        long firstLaterId = new Thread().threadId();
        Thread self = Thread.currentThread();
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        for (ThreadInfo runner : threads.dumpAllThreads(false, false)) {
            if (Stream.of(runner.getStackTrace())
                    .anyMatch(frame -> frame.getClassName().equals("java.lang.ApplicationShutdownHooks"))) {
                while (!isJoining(threads.getThreadInfo(runner.getThreadId()), self)) {
                    Thread.sleep(POLL_INTERVAL);
                }
                awaitStartedAfter(self, firstLaterId, threads);
            }
        }
    }

    private static boolean isJoining(@Nullable ThreadInfo runner, Thread hook) {
        LockInfo awaited = runner == null ? null : runner.getLockInfo();
        return runner == null
                || (awaited != null
                        && runner.getThreadState() == Thread.State.WAITING
                        && awaited.getIdentityHashCode() == System.identityHashCode(hook));
    }

    private static void awaitStartedAfter(Thread self, long firstLaterId, ThreadMXBean threads)
            throws InterruptedException {
        // The JVM lists its threads in the order in which they were started.
        List<ThreadInfo> later = Stream.of(threads.dumpAllThreads(false, false, 0))
                .dropWhile(thread -> thread.getThreadId() != self.threadId())
                .filter(thread -> thread.getThreadId() != self.threadId() && thread.getThreadId() < firstLaterId)
                .toList();
        long start = System.nanoTime();
        for (ThreadInfo hook : later) {
            long limitNanos = (hook.isDaemon() ? DAEMON_TIMEOUT : TIMEOUT).toNanos();
            while (threads.getThreadInfo(hook.getThreadId()) != null && System.nanoTime() - start < limitNanos) {
                Thread.sleep(POLL_INTERVAL);
            }
        }
    }
}

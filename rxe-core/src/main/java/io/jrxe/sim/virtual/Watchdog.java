package io.jrxe.sim.virtual;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a task's turn will never end. It goes by the thread's state and CPU time, and not by the time of day, so
 * that a loaded machine or a breakpoint fails no test.
 */
final class Watchdog {
    static final Duration SAMPLE_INTERVAL = Duration.ofMillis(100);
    static final Duration MAX_CPU_TIME = Duration.ofSeconds(10);

    private static final Duration MAX_BLOCKED = Duration.ofSeconds(3);
    private static final long NOT_SAMPLED = -1;

    private final Thread thread;
    private final Duration maxCpuTime;
    private long firstCpuNanos = NOT_SAMPLED;
    private long lastCpuNanos = NOT_SAMPLED;
    private int blockedSamples;

    Watchdog(Thread thread, Duration maxCpuTime) {
        this.thread = thread;
        this.maxCpuTime = maxCpuTime;
    }

    /** Returns null, or the rest of a sentence about the task and its remedy. */
    @Nullable
    String sample() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        ThreadInfo info = threads.getThreadInfo(thread.threadId());
        if (info == null || info.isSuspended()) {
            return null;
        }
        long cpuNanos = threads.getThreadCpuTime(thread.threadId());
        // A thread that is blocked in a system call counts as RUNNABLE.
        boolean isBlocked =
                info.getThreadState() != Thread.State.RUNNABLE || (info.isInNative() && cpuNanos == lastCpuNanos);
        blockedSamples = isBlocked ? blockedSamples + 1 : 0;
        lastCpuNanos = cpuNanos;
        if (firstCpuNanos == NOT_SAMPLED) {
            firstCpuNanos = cpuNanos;
        }
        if (blockedSamples >= MAX_BLOCKED.dividedBy(SAMPLE_INTERVAL)) {
            return ("has been blocked outside the simulation for %d s, and no other task can run meanwhile. Wait with"
                            + " Device.await or Device.sleep, and hold no lock during a wait.")
                    .formatted(MAX_BLOCKED.toSeconds());
        }
        if (cpuNanos - firstCpuNanos >= maxCpuTime.toNanos()) {
            return ("has computed for %d s without a wait, and no time passes meanwhile. If it loops until memory"
                            + " changes, call Device.sleep in that loop.")
                    .formatted(maxCpuTime.toSeconds());
        }
        return null;
    }
}

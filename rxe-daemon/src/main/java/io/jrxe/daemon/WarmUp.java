package io.jrxe.daemon;

import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.EventLoop;
import io.jrxe.daemon.uverbs.WarmUpTraffic;
import io.jrxe.time.Timers;
import io.jrxe.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * Has the JIT compile the data path before a program needs it. It runs on the daemon's thread, one short step at a
 * time, and only while no program's packets move.
 */
public final class WarmUp {
    /** Enough for the optimizing compiler to take on every method of the path. */
    private static final int BATCHES = 30_000;

    /** On a slow or busy machine it gives up after it has run for this long. */
    private static final long MAX_RUNNING_NANOS = 3_000_000_000L;

    /** A program that has just been served is likely to need the daemon, and its core, again. */
    private static final long QUIET_NANOS = 5_000_000;

    private final EventLoop loop;
    private @Nullable WarmUpTraffic traffic;
    private long runningNanos;
    /** Tests that count the daemon's descriptors start without a warm-up. */
    private boolean isOver = Boolean.getBoolean("io.jrxe.daemon.skipWarmUp");

    WarmUp(EventLoop loop) {
        this.loop = loop;
    }

    /** Runs a whole warm-up, so that the JVM can record its profiles in an AOT cache. */
    public static void main() {
        var loop = new EventLoop();
        var warmUp = new WarmUp(loop);
        for (long due = warmUp.step(); due != Timers.NEVER; due = warmUp.step()) {
            loop.runOnce(due);
        }
    }

    /** Takes a step if the daemon has been idle for a while, and returns when the next is due. */
    long step() {
        if (isOver) {
            return Timers.NEVER;
        }
        long start = loop.now();
        if (start < loop.lastEventAt() + QUIET_NANOS) {
            return loop.lastEventAt() + QUIET_NANOS;
        }

        if (traffic == null) {
            traffic = open();
        } else {
            traffic.step();
        }
        runningNanos += loop.now() - start;
        isOver = traffic == null || traffic.batches() >= BATCHES || runningNanos >= MAX_RUNNING_NANOS;
        if (isOver && traffic != null) {
            traffic.close();
            traffic = null;
        }
        return 0;
    }

    private @Nullable WarmUpTraffic open() {
        try {
            return new WarmUpTraffic(loop);
        } catch (Errno | VerbsException _) {
            // A program that meets the same obstacle is told of it.
            return null;
        }
    }
}

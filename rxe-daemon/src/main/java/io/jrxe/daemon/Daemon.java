package io.jrxe.daemon;

import io.jrxe.control.ControlServer;
import io.jrxe.daemon.client.Clients;
import io.jrxe.daemon.client.OpenFiles;
import io.jrxe.daemon.linux.EventLoop;
import io.jrxe.daemon.linux.Libc;
import io.jrxe.daemon.linux.Syscall;
import io.jrxe.daemon.memory.MemoryBatch;
import io.jrxe.daemon.stack.Devices;
import io.jrxe.daemon.sysfs.SysfsTrees;
import io.jrxe.link.linux.NativeStruct;
import io.jrxe.time.Timers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The process that stands where the kernel's rxe driver would. One thread runs all its devices and commands. */
public final class Daemon {
    /** It outlasts its last program by this long, so that the next finds it warm. */
    private static final long IDLE_NANOS = Duration.ofMinutes(3).toNanos();

    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);
    private static final long TIME_SLICE_NANOS = 100_000;
    private static final long UNCLOSED_POLL_NANOS = 1_000_000;

    private final EventLoop loop = new EventLoop();
    private final SplittableRandom random = new SplittableRandom(randomSeed());
    private final Devices devices = new Devices(loop, new MemoryBatch(), random.split());
    private final OpenFiles files = new OpenFiles(loop, random.split());
    private final Clients clients = new Clients(devices, files);
    private final ControlServer control = new ControlServer("daemon", new LiveDevices(loop, devices, clients, files));
    private final CountDownLatch ended = new CountDownLatch(1);
    private final WarmUp warmUp = new WarmUp(loop);
    private final SysfsTrees sysfs;
    private final Server server;
    private boolean stopped;

    private Daemon(Path cacheRoot) {
        devices.followInterfaces();
        sysfs = new SysfsTrees(cacheRoot, random.nextLong());
        server = new Server(loop, devices, clients, files, sysfs, new Server.Control() {
            @Override
            public String status() {
                return Status.of(devices, clients, files);
            }

            @Override
            public void stop() {
                stopped = true;
            }
        });
    }

    /** Takes a directory for its files, and {@code --foreground} if it is to stay when idle. Descriptor 3 is its socket. */
    public static void main(String[] arguments) {
        new Daemon(Path.of(arguments[0])).run(List.of(arguments).contains("--foreground"));
    }

    private static long randomSeed() {
        NativeStruct seed = NativeStruct.allocate(Long.BYTES);
        Libc.check(Syscall.GETRANDOM.call(seed.address(), Long.BYTES, 0), "get random bytes");
        return seed.bytes().getLong(0);
    }

    private void run(boolean staysWhenIdle) {
        Runtime.getRuntime().addShutdownHook(new Thread(this::stopOnSignal, "jrxe-exit"));
        askForShortTimeSlices();
        nameProcess();
        control.start();
        try {
            serve(staysWhenIdle);
            server.close();
            if (!devices.hasBrokenStack()) {
                files.releaseAll();
                finishDisconnecting();
            }
        } finally {
            control.close();
            sysfs.close();
            ended.countDown();
        }
    }

    private void finishDisconnecting() {
        long deadline = loop.now() + STOP_TIMEOUT.toNanos() / 2;
        for (clients.closeUnused(); clients.hasUnclosed() && loop.now() < deadline; clients.closeUnused()) {
            loop.runOnce(takeTurns());
        }
    }

    /** Runs the stacks, and returns when to do so again. Nothing tells when an ended program's last DREQ has left. */
    private long takeTurns() {
        return Math.min(devices.takeTurns(), clients.hasUnclosed() ? loop.now() + UNCLOSED_POLL_NANOS : Timers.NEVER);
    }

    /** An engine that has stopped after an internal error ends the daemon, so that the next program gets a new one. */
    private void serve(boolean staysWhenIdle) {
        long idleSince = Timers.NEVER;
        while (!stopped && !devices.hasBrokenStack()) {
            clients.closeUnused();
            long deadline = Math.min(takeTurns(), sysfs.refresh(loop.now()));
            boolean isIdle = !staysWhenIdle
                    && !server.hasConnections()
                    && !clients.hasUnclosed()
                    && files.size() == 0
                    && devices.links().all().isEmpty();
            idleSince = isIdle ? Math.min(idleSince, loop.now()) : Timers.NEVER;
            if (isIdle && loop.now() - idleSince >= IDLE_NANOS) {
                return;
            }
            long due = isIdle ? idleSince + IDLE_NANOS : deadline;
            loop.runOnce(due <= loop.now() ? due : Math.min(due, warmUp.step()));
        }
    }

    /** With those, Linux 6.12 and later let this thread take the core from a program that spins on its CQ. */
    private static void askForShortTimeSlices() {
        NativeStruct attributes = NativeStruct.allocate(48);
        attributes.bytes().putInt(0, 48).putLong(24, TIME_SLICE_NANOS);
        Syscall.SCHED_SETATTR.call(0, attributes.address(), 0);
    }

    /** A program that finds an address taken is told the name of the process that holds it. */
    private static void nameProcess() {
        try {
            Files.writeString(Path.of("/proc/self/comm"), "jrxe-daemon");
        } catch (IOException _) {
            // It stays "java".
        }
    }

    private void stopOnSignal() {
        loop.execute(() -> stopped = true);
        try {
            var _ = ended.await(STOP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}

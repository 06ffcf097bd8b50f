package io.jrxe.daemon.linux;

import io.jrxe.link.linux.NativeStruct;
import io.jrxe.time.Timers;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The daemon's one thread: it waits for descriptors, a deadline and other threads. Only {@link #execute} is for those. */
public final class EventLoop implements Executor {
    public static final int READABLE = 1;
    public static final int WRITABLE = 4;

    private static final int HUNG_UP = 8 | 16;
    private static final int ADD = 1;
    private static final int DELETE = 2;
    private static final int MODIFY = 3;
    private static final int CLOCK_MONOTONIC = 1;
    private static final int MAX_EVENTS = 256;
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    /** {@code epoll_event} is packed on x86-64 alone. */
    private static final int EVENT_DATA = System.getProperty("os.arch").equals("amd64") ? 4 : 8;

    private static final int EVENT_BYTES = EVENT_DATA + Long.BYTES;

    /** What is done when a descriptor is ready. */
    public interface Handler {
        void onReady(boolean hungUp);
    }

    /** The serial number tells an event for a closed descriptor from one for its successor. */
    private record Watch(int serial, Handler handler) {}

    private final long origin = System.nanoTime();
    private final int epoll = Libc.check(Libc.EPOLL_CREATE1.call(Libc.CLOEXEC), "create an epoll descriptor");
    private final int timer =
            Libc.check(Libc.TIMERFD_CREATE.call(CLOCK_MONOTONIC, Libc.NONBLOCK | Libc.CLOEXEC), "create a timer");
    private final int wakeUp = Libc.check(Libc.EVENTFD.call(0, Libc.NONBLOCK | Libc.CLOEXEC), "create an eventfd");
    private final NativeStruct events = NativeStruct.allocate(MAX_EVENTS * EVENT_BYTES);
    private final NativeStruct scratch = NativeStruct.allocate(4 * Long.BYTES);
    private final NativeStruct one = NativeStruct.allocate(Long.BYTES);
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Thread thread = Thread.currentThread();
    private @Nullable Watch[] watches = new Watch[0];
    private int serial;
    private long lastEventAt;
    private long timerDeadline = Timers.NEVER;

    /** The calling thread becomes the loop's. */
    public EventLoop() {
        one.bytes().putLong(0, 1);
        watch(timer, READABLE, _ -> {
            Libc.READ.call(timer, scratch.address(), Long.BYTES);
            timerDeadline = Timers.NEVER;
        });
        watch(wakeUp, READABLE, _ -> {
            Libc.READ.call(wakeUp, scratch.address(), Long.BYTES);
            for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
                task.run();
            }
        });
    }

    /** Nanoseconds since the loop was made. */
    public long now() {
        return System.nanoTime() - origin;
    }

    /** When a descriptor other than the loop's timer was last ready. */
    public long lastEventAt() {
        return lastEventAt;
    }

    public boolean isCurrent() {
        return Thread.currentThread().equals(thread);
    }

    /** A hang-up is reported whatever {@code interest} is. */
    public void watch(int descriptor, int interest, Handler handler) {
        if (descriptor >= watches.length) {
            watches = Arrays.copyOf(watches, 2 * descriptor + 1);
        }
        watches[descriptor] = new Watch(++serial, handler);
        Libc.check(control(ADD, descriptor, interest), "watch a descriptor");
    }

    public void changeInterest(int descriptor, int interest) {
        control(MODIFY, descriptor, interest);
    }

    public void unwatch(int descriptor) {
        control(DELETE, descriptor, 0);
        watches[descriptor] = null;
    }

    /** Stops watching a descriptor, and closes it. */
    public void close(int descriptor) {
        unwatch(descriptor);
        Libc.close(descriptor);
    }

    private int control(int operation, int descriptor, int interest) {
        scratch.bytes().putInt(0, interest).putInt(EVENT_DATA, descriptor);
        scratch.bytes().putInt(EVENT_DATA + Integer.BYTES, Objects.requireNonNull(watches[descriptor]).serial);
        return Libc.EPOLL_CTL.call(epoll, operation, descriptor, scratch.address());
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        Libc.WRITE.call(wakeUp, one.address(), Long.BYTES);
    }

    /** Waits until something is ready or the deadline has come, and runs the handlers. It may return earlier. */
    public void runOnce(long deadline) {
        long nanos = deadline == Timers.NEVER ? Timers.NEVER : deadline - now();
        if (nanos > 0 && deadline < timerDeadline) {
            timerDeadline = deadline;
            scratch.bytes()
                    .putLong(0, 0)
                    .putLong(8, 0)
                    .putLong(16, nanos / NANOS_PER_SECOND)
                    .putLong(24, nanos % NANOS_PER_SECOND);
            Libc.TIMERFD_SETTIME.call(timer, 0, scratch.address(), 0);
        }
        int ready = Libc.EPOLL_WAIT.call(epoll, events.address(), MAX_EVENTS, nanos > 0 ? -1 : 0);
        if (ready > 1 || (ready == 1 && events.bytes().getInt(EVENT_DATA) != timer)) {
            lastEventAt = now();
        }
        // What a closed file held is released first, because on Linux that is done by the time that close returns.
        dispatch(ready, /* hungUp= */ true);
        dispatch(ready, /* hungUp= */ false);
    }

    private void dispatch(int ready, boolean hungUp) {
        ByteBuffer bytes = events.bytes();
        for (int at = 0; at < ready * EVENT_BYTES; at += EVENT_BYTES) {
            Watch watch = watches[bytes.getInt(at + EVENT_DATA)];
            if (((bytes.getInt(at) & HUNG_UP) != 0) == hungUp
                    && watch != null
                    && watch.serial == bytes.getInt(at + EVENT_DATA + Integer.BYTES)) {
                watch.handler.onReady(hungUp);
            }
        }
    }
}

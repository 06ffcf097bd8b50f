package io.jrxe.device.channel;

import io.jrxe.runtime.DeviceRuntime;
import io.jrxe.verbs.EventChannel;
import io.jrxe.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** An event channel. The methods that it adds to the interface are called under the device's lock. */
public class RxeEventChannel<E> implements EventChannel<E> {
    private final DeviceRuntime runtime;

    private final String name;
    private final ReadyNotifier notifier;
    private final ArrayDeque<E> events = new ArrayDeque<>();
    private final BooleanSupplier hasEvents = this::hasEvents;
    private int users;
    private boolean closed;

    /** {@code name} is used in error messages, for example "the CM channel". */
    public RxeEventChannel(DeviceRuntime runtime, String name) {
        this.runtime = runtime;
        this.name = name;
        this.notifier = new ReadyNotifier(runtime);
    }

    /** Whether it is a channel of this device. */
    public final boolean belongsTo(DeviceRuntime device) {
        return runtime == device;
    }

    public final void add(E event) {
        if (!closed) {
            events.addLast(event);
            notifier.signal();
        }
    }

    /** The queued events, oldest first. The caller may remove some. */
    public final Deque<E> waiting() {
        return events;
    }

    /** Counts a CQ or CM ID that uses this channel. The channel cannot close while it has such users. */
    public final void addUser() {
        checkOpen();
        users++;
    }

    public final void removeUser() {
        users--;
    }

    public final void checkOpen() {
        if (closed) {
            throw new IllegalStateException("Cannot use " + name + ": it is closed.");
        }
    }

    /** The application is about to be given this event. */
    protected void onRead(E event) {}

    private E read() {
        E event = events.removeFirst();
        onRead(event);
        return event;
    }

    private boolean hasEvents() {
        checkOpen();
        return !events.isEmpty();
    }

    @Override
    public final @Nullable E poll() {
        E event;
        runtime.enter();
        try {
            event = hasEvents() ? read() : null;
        } finally {
            runtime.exit();
        }
        if (event == null) {
            runtime.afterEmptyPoll();
        }
        return event;
    }

    @Override
    public final @Nullable E poll(Duration timeout) {
        runtime.enter();
        try {
            if (notifier.await(hasEvents, timeout)) {
                return read();
            }
        } finally {
            runtime.exit();
        }
        runtime.afterZeroWait();
        return null;
    }

    @Override
    public final E take(Duration timeout) {
        E event = poll(timeout);
        if (event == null) {
            throw new VerbsException(
                    VerbsException.Reason.TIMED_OUT,
                    "No event came on %s within %d ms.".formatted(name, timeout.toMillis()));
        }
        return event;
    }

    @Override
    public final void onReady(@Nullable Runnable callback) {
        runtime.run(() -> notifier.setCallback(callback, hasEvents()));
    }

    @Override
    public final void close() {
        runtime.runIfOpen(() -> {
            if (users > 0) {
                throw new VerbsException(
                        VerbsException.Reason.BUSY,
                        "Cannot close %s: %d objects report to it. Close them first.".formatted(name, users));
            }
            closed = true;
            events.clear();
            notifier.close();
        });
    }

    @Override
    public String toString() {
        return name;
    }
}

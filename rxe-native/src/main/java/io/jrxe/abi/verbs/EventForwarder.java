package io.jrxe.abi.verbs;

import io.jrxe.verbs.EventChannel;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Forwards a channel's events to a consumer, in order. It runs as the channel's {@code onReady} callback. */
public final class EventForwarder<E> implements Runnable {
    private final EventChannel<E> channel;
    private final Consumer<E> consumer;

    /** The thread that raises this from zero handles all wake-ups, so that no callback blocks on another. */
    private final AtomicInteger pendingWakeups = new AtomicInteger();

    private EventForwarder(EventChannel<E> channel, Consumer<E> consumer) {
        this.channel = channel;
        this.consumer = consumer;
    }

    public static <E> void start(EventChannel<E> channel, Consumer<E> consumer) {
        channel.onReady(new EventForwarder<>(channel, consumer));
    }

    @Override
    public void run() {
        if (pendingWakeups.getAndIncrement() != 0) {
            return;
        }
        for (int served = 1; served != 0; served = pendingWakeups.addAndGet(-served)) {
            for (E event = next(); event != null; event = next()) {
                consumer.accept(event);
            }
        }
    }

    private @Nullable E next() {
        try {
            return channel.poll();
        } catch (IllegalStateException closed) {
            return null;
        }
    }
}

package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.Device;
import io.jrxe.verbs.VerbsException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Lets an endpoint's transfers finish before it is released: by waiting, or later if the caller is a callback. */
final class EndpointCloser {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

    private final Device device;
    private final Duration timeout;
    private final EndpointState state;
    private final EndpointSender sender;
    private final EndpointReceiver receiver;
    private final Runnable release;

    /** The end of a close that a callback has begun. */
    private volatile @Nullable CompletableFuture<?> deferred;

    EndpointCloser(
            Device device,
            Duration timeout,
            EndpointState state,
            EndpointSender sender,
            EndpointReceiver receiver,
            Runnable release) {
        this.device = device;
        this.timeout = timeout;
        this.state = state;
        this.sender = sender;
        this.receiver = receiver;
        this.release = release;
    }

    void close(boolean isInCallback) {
        try {
            if (!state.isClosed() && isInCallback) {
                releaseLater();
            } else if (!state.isClosed()) {
                drainSends();
            } else if (deferred != null && !isInCallback) {
                device.await(deferred, timeout);
            }
        } catch (IllegalStateException | VerbsException _) {
            // The device is closed or the thread was interrupted, so close without waiting.
        } finally {
            if (deferred == null) {
                release.run();
            }
        }
    }

    private void drainSends() {
        var deadline = new Deadline(device, timeout);
        while (!sender.drain(Collections.min(List.of(POLL_INTERVAL, deadline.remaining()))) && !deadline.hasPassed()) {
            // The peer may be closing too, and waiting for us to post receives for its own messages.
            receiver.discard();
        }
    }

    private void releaseLater() {
        sender.pollCompletions();
        CompletableFuture<Void> drained = sender.whenDrained();
        if (drained.isDone() || timeout.isZero()) {
            return;
        }
        CompletableFuture<Void> timer = device.schedule(timeout, () -> {});
        receiver.onMessages(receiver::discard);
        state.onClose();
        deferred = CompletableFuture.anyOf(drained, timer).whenComplete((_, _) -> {
            timer.cancel(false);
            release.run();
        });
    }
}

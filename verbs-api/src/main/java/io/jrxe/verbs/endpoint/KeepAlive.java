package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.Device;
import io.jrxe.verbs.VerbsException;
import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The timer that has an idle endpoint send keep-alives, until the connection ends. */
final class KeepAlive {
    private final Device device;
    private final Duration interval;
    private final EndpointState state;
    private final EndpointSender sender;
    private volatile @Nullable Future<?> timer;

    KeepAlive(Device device, Duration interval, EndpointState state, EndpointSender sender) {
        this.device = device;
        this.interval = interval;
        this.state = state;
        this.sender = sender;
    }

    void start() {
        timer = device.schedule(interval, this::onTimer);
    }

    void stop() {
        Future<?> armed = timer;
        if (armed != null) {
            armed.cancel(false);
        }
    }

    private void onTimer() {
        try {
            sender.pollCompletions();
            if (!state.hasEnded() && !sender.isBroken()) {
                start();
                sender.sendKeepAliveIfIdle();
            }
        } catch (IllegalStateException | VerbsException _) {
            // Another thread has closed the endpoint, or a fault plan has failed this post.
        }
    }
}

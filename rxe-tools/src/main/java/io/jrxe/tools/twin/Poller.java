package io.jrxe.tools.twin;

import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.EventChannel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A test's completion queue, and the loop that polls it or sleeps on it. */
public final class Poller {
    /** As many as perftest takes at once. */
    private static final int BATCH = 16;

    private static final Duration CQ_EVENT_TIMEOUT = Duration.ofMillis(20);

    private final @Nullable EventChannel<CompletionQueue> events;
    private final CompletionQueue cq;
    private final CompletionBatch batch;
    private boolean armed;

    public Poller(Device device, int capacity, boolean useEvents) {
        events = useEvents ? device.createCompletionChannel() : null;
        cq = events == null ? device.createCq(capacity) : device.createCq(capacity, events);
        batch = cq.newBatch(BATCH);
    }

    public CompletionQueue cq() {
        return cq;
    }

    /** Returns the completions that are ready. They are valid until the next call. */
    public CompletionBatch poll() {
        cq.poll(batch);
        return batch;
    }

    public void run(TestLoop loop, Watchdog watchdog) {
        watchdog.progress();
        while (!loop.finished()) {
            Watchdog.stopIfInterrupted();
            if (loop.step()) {
                watchdog.progress();
            } else {
                watchdog.idle();
                pause();
            }
        }
    }

    private void pause() {
        if (events == null) {
            Thread.onSpinWait();
        } else if (armed) {
            armed = events.poll(CQ_EVENT_TIMEOUT) == null;
        } else {
            // A completion that came before the arming raises no event, so the loop polls once more before it sleeps.
            cq.requestNotification(false);
            armed = true;
        }
    }
}

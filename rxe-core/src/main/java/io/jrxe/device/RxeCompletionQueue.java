package io.jrxe.device;

import io.jrxe.observe.Cause;
import io.jrxe.queue.Completion;
import io.jrxe.queue.CompletionRing;
import io.jrxe.queue.Ring;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

final class RxeCompletionQueue extends Handle implements CompletionQueue, CompletionRing.Listener {
    private enum Armed {
        NO,
        FOR_SOLICITED,
        FOR_ANY
    }

    private final CompletionRing ring;
    private final Ring<Completion> completions;
    private final Readiness readiness;
    private final @Nullable EventQueue<CompletionQueue> channel;
    private final BooleanSupplier hasCompletions = this::hasCompletions;
    private Armed armed = Armed.NO;

    RxeCompletionQueue(RxeDevice device, int capacity, @Nullable EventQueue<CompletionQueue> channel) {
        super(device);
        Limits.check("The capacity of a CQ", capacity, 1, Limits.INSTANCE.maxCqCapacity());
        if (channel != null) {
            channel.checkOpen();
        }
        this.channel = channel;
        this.readiness = new Readiness(driver);
        this.ring = device.elements().cqs.add(new CompletionRing(capacity, this));
        this.completions = ring.completions();
        if (channel != null) {
            channel.addUser();
        }
    }

    @Override
    CompletionRing element() {
        return ring;
    }

    @Override
    void beforeClose() {
        readiness.close();
        if (channel != null) {
            channel.waiting().removeIf(this::equals);
            channel.removeUser();
        }
    }

    @Override
    public void onCompletion(boolean urgent) {
        readiness.signal();
        if (channel != null && (armed == Armed.FOR_ANY || (armed == Armed.FOR_SOLICITED && urgent))) {
            armed = Armed.NO;
            channel.add(this);
        }
    }

    @Override
    public void onOverflow(Cause cause) {
        device.raise(AsyncEvent.Type.CQ_ERR, this, cause);
    }

    @Override
    public int capacity() {
        return driver.inspect(completions::capacity);
    }

    @Override
    public void resize(int capacity) {
        run(() -> {
            Limits.check(
                    "The capacity of " + this + ", which holds " + completions.size() + " completions,",
                    capacity,
                    Math.max(1, completions.size()),
                    Limits.INSTANCE.maxCqCapacity());
            completions.resize(capacity);
        });
    }

    @Override
    public CompletionBatch newBatch(int capacity) {
        Limits.check("The capacity of a batch", capacity, 1, Limits.INSTANCE.maxCqCapacity());
        return new RxeCompletionBatch(capacity);
    }

    @Override
    public int poll(CompletionBatch batch) {
        return poll(batch, Integer.MAX_VALUE);
    }

    @Override
    public int poll(CompletionBatch batch, int limit) {
        RxeCompletionBatch target = RxeCompletionBatch.emptied(batch);
        if (!seemsToHaveCompletions()) {
            return 0;
        }
        driver.enter();
        try {
            checkOpen();
            driver.receiveAnswerOfRally();
            return target.fillFrom(completions, limit);
        } finally {
            driver.exitWithoutSending();
        }
    }

    /** Looks without the lock, so that a busy loop does not fight the link's thread for it. */
    private boolean seemsToHaveCompletions() {
        if (completions.isEmpty()) {
            checkOpen();
            driver.pollLink(completions, !readiness.hasCallback());
        }
        if (completions.isEmpty()) {
            driver.afterEmptyPoll();
            return false;
        }
        return true;
    }

    @Override
    public int poll(CompletionBatch batch, Duration timeout) {
        RxeCompletionBatch target = RxeCompletionBatch.emptied(batch);
        driver.enter();
        try {
            return readiness.await(hasCompletions, timeout) ? target.fillFrom(completions, Integer.MAX_VALUE) : 0;
        } finally {
            driver.exitWithoutSending();
        }
    }

    @Override
    public @Nullable WorkCompletion poll() {
        if (!seemsToHaveCompletions()) {
            return null;
        }
        CompletionBatch batch = new RxeCompletionBatch(1);
        return poll(batch) == 0 ? null : batch.get(0);
    }

    @Override
    public WorkCompletion take(Duration timeout) {
        CompletionBatch batch = new RxeCompletionBatch(1);
        if (poll(batch, timeout) == 0) {
            throw new VerbsException(
                    VerbsException.Reason.TIMED_OUT,
                    "No completion came on %s within %d ms. A send completes only if it is signalled, and waits while its peer has no receive."
                            .formatted(this, timeout.toMillis()));
        }
        return batch.get(0);
    }

    private boolean hasCompletions() {
        checkOpen();
        return !completions.isEmpty();
    }

    @Override
    public void requestNotification(boolean solicitedOnly) {
        driver.enter();
        try {
            checkOpen();
            armed = solicitedOnly && armed != Armed.FOR_ANY ? Armed.FOR_SOLICITED : Armed.FOR_ANY;
            driver.stopPolling();
        } finally {
            driver.exit();
        }
    }

    @Override
    public void onReady(@Nullable Runnable callback) {
        driver.run(() -> readiness.setCallback(callback, hasCompletions()));
    }
}

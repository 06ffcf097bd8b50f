package io.jrxe.device;

import io.jrxe.device.channel.ReadyNotifier;
import io.jrxe.device.channel.RxeEventChannel;
import io.jrxe.observe.Cause;
import io.jrxe.queue.Cq;
import io.jrxe.queue.Cqe;
import io.jrxe.queue.Ring;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

final class RxeCompletionQueue extends VerbsHandle implements CompletionQueue, Cq.Store {
    private enum Armed {
        NO,
        FOR_SOLICITED,
        FOR_ANY
    }

    private final Cq cq;
    private final Ring<Cqe> completions;
    private final ReadyNotifier notifier;
    private final @Nullable RxeEventChannel<CompletionQueue> channel;
    private final BooleanSupplier hasCompletions = this::hasCompletions;
    private Armed armed = Armed.NO;

    RxeCompletionQueue(DeviceContext context, int capacity, @Nullable RxeEventChannel<CompletionQueue> channel) {
        super(context);
        RxeDeviceLimits.check("The capacity of a CQ", capacity, 1, RxeDeviceLimits.INSTANCE.maxCqCapacity());
        if (channel != null) {
            channel.checkOpen();
        }
        this.channel = channel;
        this.notifier = new ReadyNotifier(runtime);
        this.cq = context.pools().cqs.add(new Cq(this));
        this.completions = new Ring<>(capacity, Cqe::new);
        if (channel != null) {
            channel.addUser();
        }
    }

    @Override
    Cq object() {
        return cq;
    }

    @Override
    void beforeClose() {
        notifier.close();
        if (channel != null) {
            channel.waiting().removeIf(this::equals);
            channel.removeUser();
        }
    }

    @Override
    public boolean add(Cqe completion) {
        if (completions.isFull()) {
            return false;
        }
        completions.append().copyFrom(completion);
        notifier.signal();
        boolean urgent = completion.isSolicitedOrError();
        if (channel != null && (armed == Armed.FOR_ANY || (armed == Armed.FOR_SOLICITED && urgent))) {
            armed = Armed.NO;
            channel.add(this);
        }
        return true;
    }

    @Override
    public void onOverflow(Cause cause) {
        context.raise(AsyncEvent.Type.CQ_ERR, this, cause);
    }

    @Override
    public int capacity() {
        return runtime.inspect(completions::capacity);
    }

    @Override
    public void resize(int capacity) {
        run(() -> {
            RxeDeviceLimits.check(
                    "The capacity of " + this + ", which holds " + completions.size() + " completions,",
                    capacity,
                    Math.max(1, completions.size()),
                    RxeDeviceLimits.INSTANCE.maxCqCapacity());
            completions.resize(capacity);
        });
    }

    @Override
    public CompletionBatch newBatch(int capacity) {
        RxeDeviceLimits.check("The capacity of a batch", capacity, 1, RxeDeviceLimits.INSTANCE.maxCqCapacity());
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
        runtime.spinIfWriteIsDue();
        runtime.enter();
        try {
            checkOpen();
            return target.fillFrom(completions, limit);
        } finally {
            runtime.exit();
        }
    }

    /** Checks the CQ without the lock, so that a busy loop does not contend with the progress thread. */
    private boolean seemsToHaveCompletions() {
        if (completions.isEmpty()) {
            checkOpen();
            runtime.pollLink(!notifier.hasCallback());
        }
        if (completions.isEmpty()) {
            runtime.afterEmptyPoll();
            return false;
        }
        return true;
    }

    @Override
    public int poll(CompletionBatch batch, Duration timeout) {
        RxeCompletionBatch target = RxeCompletionBatch.emptied(batch);
        runtime.enter();
        try {
            if (notifier.await(hasCompletions, timeout)) {
                return target.fillFrom(completions, Integer.MAX_VALUE);
            }
        } finally {
            runtime.exit();
        }
        runtime.afterZeroWait();
        return 0;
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
        runtime.enter();
        try {
            checkOpen();
            armed = solicitedOnly && armed != Armed.FOR_ANY ? Armed.FOR_SOLICITED : Armed.FOR_ANY;
            runtime.stopPolling();
        } finally {
            runtime.exit();
        }
    }

    @Override
    public void onReady(@Nullable Runnable callback) {
        runtime.run(() -> notifier.setCallback(callback, hasCompletions()));
    }
}

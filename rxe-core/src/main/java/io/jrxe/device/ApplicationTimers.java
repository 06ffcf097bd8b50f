package io.jrxe.device;

import io.jrxe.runtime.CallerWaiter;
import io.jrxe.runtime.DeviceRuntime;
import io.jrxe.time.Timer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/** The waits and timers that a program has on its device's clock. */
final class ApplicationTimers {
    private final DeviceRuntime runtime;
    private final String deviceName;

    /** Guarded by the device's lock. */
    private final Map<Timer, CompletableFuture<Void>> pending = new LinkedHashMap<>();

    ApplicationTimers(DeviceRuntime runtime, String deviceName) {
        this.runtime = runtime;
        this.deviceName = deviceName;
    }

    boolean await(CompletableFuture<?> future, Duration timeout) {
        if (!future.isDone() && timeout.isPositive()) {
            block(future, timeout);
        } else if (!future.isDone()) {
            runtime.checkOpen();
            runtime.afterZeroWait();
        }
        return future.isDone();
    }

    private void block(CompletableFuture<?> future, Duration timeout) {
        Condition condition = runtime.newCondition();
        // Completing this takes the wait off the future, which many waits may outlast.
        var endOfWait = new CompletableFuture<@Nullable Void>();
        var _ = CompletableFuture.anyOf(future, endOfWait)
                .whenComplete((_, _) -> runtime.runEvenIfClosed(() -> runtime.signalAll(condition)));
        try {
            runtime.call(() -> runtime.await(condition, future::isDone, timeout));
        } finally {
            endOfWait.complete(null);
        }
    }

    CompletableFuture<Void> schedule(Duration delay, Runnable callback) {
        var result = new CompletableFuture<Void>();
        Runnable invoke = () -> invoke(callback, result);
        Timer timer = runtime.newTimer(() -> runtime.later(invoke));
        var _ = result.whenComplete((_, _) -> runtime.runEvenIfClosed(() -> {
            timer.dispose();
            pending.remove(timer);
        }));
        runtime.run(() -> {
            pending.put(timer, result);
            if (!delay.isPositive()) {
                runtime.later(invoke);
            } else if (TimeUnit.NANOSECONDS.convert(delay) < CallerWaiter.FOR_EVER_NANOS) {
                timer.armAfter(delay.toNanos());
            }
        });
        return result;
    }

    private void invoke(Runnable callback, CompletableFuture<Void> result) {
        if (result.isDone() || runtime.isClosed()) {
            return;
        }
        try {
            callback.run();
            result.complete(null);
        } catch (Throwable e) {
            result.completeExceptionally(e);
            throw e;
        }
    }

    /** Called without the lock, once the device has closed. */
    void failPending() {
        for (CompletableFuture<Void> result : runtime.inspect(() -> List.copyOf(pending.values()))) {
            result.completeExceptionally(new IllegalStateException("Device " + deviceName + " is closed."));
        }
    }
}

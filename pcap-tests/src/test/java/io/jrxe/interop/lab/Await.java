package io.jrxe.interop.lab;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Polls for a condition. The timeout is so long that only a failing test should reach it. */
public final class Await {
    public static final Duration TIMEOUT = Duration.ofSeconds(Long.getLong("kernel.deadlineSeconds", 90));
    private static final Duration PAUSE = Duration.ofMillis(2);

    private Await() {}

    public static void until(String what, BooleanSupplier condition) {
        value(what, () -> condition.getAsBoolean() ? Optional.of(what) : Optional.empty());
    }

    public static <T> T value(String what, Supplier<Optional<T>> attempt) {
        long start = System.nanoTime();
        for (int tries = 1; ; tries++) {
            Optional<T> result = attempt.get();
            if (result.isPresent()) {
                return result.get();
            }
            if (System.nanoTime() - start > TIMEOUT.toNanos()) {
                throw new AssertionError("Waited %d s in vain for %s".formatted(TIMEOUT.toSeconds(), what));
            }
            // The pause grows, because the guest needs the processor more than we do.
            LockSupport.parkNanos(Math.min(tries, 10) * PAUSE.toNanos());
        }
    }
}

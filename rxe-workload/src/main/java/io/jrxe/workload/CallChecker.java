package io.jrxe.workload;

import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WorkRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes the fuzzer's calls, and checks how each ends. A call either works or throws an {@link
 * IllegalArgumentException}, {@link IllegalStateException} or {@link VerbsException} with a message. It must throw if
 * one of the objects listed as {@code used} is closed, or if they belong to different devices.
 */
final class CallChecker {
    private final Harness harness;
    private final FuzzedObjects objects;
    private final PostLedger ledger;

    CallChecker(Harness harness, FuzzedObjects objects, PostLedger ledger) {
        this.harness = harness;
        this.objects = objects;
        this.ledger = ledger;
    }

    /** Makes a call that has no result to lose, so callbacks may throw during it. */
    void call(String name, Runnable call, AutoCloseable... used) {
        check(name, used, () -> harness.callbackFailures.runTolerating(call));
    }

    /** Returns the call's result, or nothing if it was refused or returned null. */
    <T> Optional<T> get(String name, Supplier<? extends @Nullable T> call, AutoCloseable... used) {
        List<T> result = new ArrayList<>(1);
        check(name, used, () -> {
            harness.callbackFailures.runSuppressing(
                    () -> Optional.<T>ofNullable(call.get()).ifPresent(result::add));
            return true;
        });
        return result.isEmpty() ? Optional.empty() : Optional.of(result.getFirst());
    }

    /** Adds the new object to {@code list}. It belongs to the device of the first of {@code used}. */
    <T extends AutoCloseable> Optional<T> create(String name, List<T> list, Supplier<T> call, AutoCloseable... used) {
        Optional<T> created = get(name, call, used);
        created.ifPresent(object -> {
            objects.add(objects.ownerOf(used[0]), object);
            list.add(object);
        });
        return created;
    }

    /** {@code post} posts all of the requests or none, and returns which. */
    void post(String name, List<? extends WorkRequest<?>> requests, BooleanSupplier post, AutoCloseable... used) {
        call(name, () -> ledger.post(requests, post), used);
    }

    /** Makes a call with a null argument, which may also throw a {@link NullPointerException}. */
    void callWithNull(Runnable call) {
        call("null_argument", () -> {
            try {
                call.run();
            } catch (NullPointerException _) {
                harness.count("fuzz_refusal.null_pointer");
            }
        });
    }

    /** Posts a request that has a null in it. */
    void postWithNull(QueuePair qp, SendRequest request) {
        callWithNull(() -> ledger.post(List.of(request), () -> qp.postSend(request)));
    }

    /** The only way in which a close may fail is with BUSY, and then only on an open object. */
    void close(AutoCloseable object) {
        boolean wasOpen = objects.isOpen(object);
        harness.count(wasOpen ? "fuzz_call.close" : "fuzz_call.close_again");
        try {
            if (harness.callbackFailures.runTolerating(() -> closeUnchecked(object))) {
                objects.onClosed(object);
            }
        } catch (RuntimeException e) {
            if (!wasOpen || !(e instanceof VerbsException refusal && refusal.reason() == VerbsException.Reason.BUSY)) {
                throw new AssertionError("Closing " + object + " failed.", e);
            }
            harness.count("fuzz_refusal.busy");
        }
    }

    private static void closeUnchecked(AutoCloseable object) {
        try {
            object.close();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new AssertionError("Closing " + object + " failed.", e);
        }
    }

    /** {@code call} returns false if a callback's exception has hidden its outcome. */
    private void check(String name, AutoCloseable[] used, BooleanSupplier call) {
        harness.count("fuzz_call." + name);
        boolean mayWork = objects.areUsableTogether(used);
        try {
            boolean worked = call.getAsBoolean();
            Check.that(mayWork || !worked, "%s accepted a closed or foreign object among %s.", name, List.of(used));
        } catch (RuntimeException e) {
            String kind = switch (e) {
                case IllegalArgumentException _ -> "illegal_argument";
                case IllegalStateException _ -> "illegal_state";
                case VerbsException refusal -> refusal.reason().name().toLowerCase(Locale.ROOT);
                default -> throw new AssertionError(name + " threw an exception that the API does not allow.", e);
            };
            if (e.getMessage() == null || e.getMessage().isBlank()) {
                throw new AssertionError(name + " was refused without a message.", e);
            }
            harness.count("fuzz_refusal." + (mayWork ? kind : "closed_or_foreign"));
        }
    }
}

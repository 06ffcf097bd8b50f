package io.jrxe.workload;

import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.EventChannel;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sets callbacks that throw, close their own object, try to wait, or make random calls. */
final class CallbackFuzzer {
    /** A callback can cause its own next run, so the total is bounded. */
    private static final int MAX_RUNS = 30;

    private final Harness harness;
    private final SeededRandom random;
    private final FuzzedObjects objects;
    private final CallChecker calls;
    private final Consumer<FuzzedDevice> randomStep;
    private final Map<FuzzedDevice, CompletionQueue> nonEmptyCqs = new HashMap<>();
    private int runsLeft = MAX_RUNS;
    private @Nullable AssertionError failure;

    CallbackFuzzer(Harness harness, FuzzedObjects objects, CallChecker calls, Consumer<FuzzedDevice> randomStep) {
        this.harness = harness;
        this.random = harness.random;
        this.objects = objects;
        this.calls = calls;
        this.randomStep = randomStep;
    }

    /** Makes the CQ, never polled, through which a callback that throws queues another behind itself. */
    void setUp(FuzzedDevice device) {
        CompletionQueue cq = harness.retryInjectedFailures(() -> device.device.createCq(1));
        QpSpec spec = new QpSpec(QpType.UD, cq);
        try (QueuePair qp =
                harness.retryInjectedFailures(() -> device.pds.getFirst().createQp(spec))) {
            qp.modify(new QpAttributes().state(QpState.INIT).qKey(0));
            harness.retryInjectedFailures(() -> qp.postReceive(new ReceiveRequest()));
            qp.modify(new QpAttributes().state(QpState.ERR));
        }
        objects.add(device, cq);
        nonEmptyCqs.put(device, cq);
    }

    void step(FuzzedDevice device) {
        switch (random.between(0, 5)) {
            case 0 -> setCallback(device, objects.pick(device.completionChannels));
            case 1 -> setCallback(device, objects.pick(device.cmChannels));
            case 2 -> {
                if (device.expendable) {
                    setCallback(device, device.device.asyncEvents());
                }
            }
            default -> {
                CompletionQueue cq = objects.pick(device.cqs);
                Runnable callback = randomCallback(device, cq);
                calls.call("on_ready", () -> cq.onReady(callback), cq);
            }
        }
    }

    private void setCallback(FuzzedDevice device, EventChannel<?> channel) {
        Runnable callback = randomCallback(device, channel);
        calls.call("on_ready", () -> channel.onReady(callback), channel);
    }

    private @Nullable Runnable randomCallback(FuzzedDevice device, AutoCloseable source) {
        if (random.oneIn(10)) {
            return null;
        }
        return () -> {
            if (runsLeft > 0) {
                runsLeft--;
                if (random.oneIn(3)) {
                    throwIfTolerated(device);
                } else {
                    makeCalls(device, source);
                }
            }
        };
    }

    private void throwIfTolerated(FuzzedDevice device) {
        if (harness.callbackFailures.isTolerated()) {
            boolean asError = random.oneIn(2);
            harness.count(asError ? "fuzz_callback.throws_error" : "fuzz_callback.throws_exception");
            harness.callbackFailures.throwFromCallback(Objects.requireNonNull(nonEmptyCqs.get(device)), asError);
        }
    }

    /** Polls and waits stay on the callback's own device, where they cannot move the clock under the model. */
    private void makeCalls(FuzzedDevice device, AutoCloseable source) {
        try {
            switch (random.between(0, 4)) {
                case 0 -> {
                    harness.count("fuzz_callback.closes_its_source");
                    calls.close(source);
                }
                case 1 -> {
                    harness.count("fuzz_callback.waits");
                    long before = harness.now();
                    CompletionQueue cq = objects.pick(device.cqs);
                    calls.call("poll_cq", () -> cq.take(Duration.ofSeconds(1)), cq);
                    Check.that(harness.now() == before, "A callback of %s was allowed to wait.", device.device);
                }
                default -> {
                    harness.count("fuzz_callback.makes_calls");
                    randomStep.accept(device);
                }
            }
        } catch (AssertionError | RuntimeException e) {
            // The device may swallow what a callback throws, or drop it for what another threw.
            failure = failure != null ? failure : new AssertionError("In a callback: " + e.getMessage(), e);
        }
    }

    void stop() {
        runsLeft = 0;
    }

    void checkNoFailure() {
        if (failure != null) {
            throw failure;
        }
    }
}

package io.jrxe.workload;

/** Runs the fuzzer's delayed actions, and drops those that fall due after it has stopped. */
final class FuzzScheduler {
    private final Harness harness;
    private boolean stopped;

    FuzzScheduler(Harness harness) {
        this.harness = harness;
    }

    void within(int maxNanos, Runnable action) {
        harness.schedule(harness.random.between(0, maxNanos), () -> {
            if (!stopped) {
                action.run();
            }
        });
    }

    /** The delay is mostly less than two round trips, so that the action meets packets in flight. */
    void shortly(Runnable action) {
        within(harness.random.pick(0, 20_000, 20_000, 500_000), action);
    }

    void stop() {
        stopped = true;
    }
}

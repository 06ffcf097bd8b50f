package io.jrxe.workload;

import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Plays the planned requests of all queue pairs at once, to the end, and has the models judge the outcome. */
final class Traffic {
    private static final long SLACK_NANOS = 20_000_000;
    /** The longest RNR wait that a connection may ask for: code 18. */
    private static final long MAX_RNR_NANOS = 5_120_000;

    private static final int MAX_OVERFLOW_ROUNDS = 1000;

    final World world;

    private final int spanNanos;
    private final List<Endpoint> endpoints = new ArrayList<>();
    private final List<Runnable> timedActions = new ArrayList<>();

    /** The requests will be posted at random times within the span. Set-up already runs under the faults. */
    Traffic(World world, int spanNanos) {
        this.world = world;
        this.spanNanos = spanNanos;
        world.weather.begin(world.hosts);
    }

    void add(Endpoint endpoint) {
        endpoints.add(endpoint);
    }

    void atSomeTime(Runnable action) {
        timedActions.add(action);
    }

    /** If {@code cutShort}, returns at some point with packets on their way, for a teardown under fire. */
    void run(boolean cutShort) {
        endpoints.forEach(endpoint -> endpoint.sends.signalOftenEnough());
        int[] times = world.dice.oneIn(2) ? someTimes(3) : someTimes(50);
        timedActions.forEach(action -> world.after(world.dice.pick(times), action));
        world.weather.scheduleEnd(world);
        if (cutShort) {
            int steps = world.dice.between(1, 30);
            for (int i = 0; i < steps && world.step(0); i++) {
                postWhatIsDue();
            }
            world.count("teardown.during_traffic");
            return;
        }
        runToTheEnd();
        checkOutcome();
    }

    private int[] someTimes(int count) {
        return IntStream.generate(() -> world.dice.between(0, spanNanos))
                .limit(count)
                .toArray();
    }

    /** Once the faults have stopped, something must complete within the time that the timers give. */
    private void runToTheEnd() {
        long patienceNanos = patienceNanos();
        long overflows = 0;
        int overflowRounds = 0;
        while (world.hasAgenda() || !endpoints.stream().allMatch(endpoint -> endpoint.sends.isSettled())) {
            if (!world.step(patienceNanos)) {
                // A burst that overflows a receive buffer is a fault that goes on.
                boolean excused = world.weather.overflows() > overflows && ++overflowRounds < MAX_OVERFLOW_ROUNDS;
                Check.that(
                        excused,
                        "%s made no progress for %d ms after the faults had stopped.",
                        unsettled(),
                        patienceNanos / 1_000_000);
                overflows = world.weather.overflows();
            }
            endpoints.forEach(endpoint -> endpoint.inbox.checkPromises());
            postWhatIsDue();
        }
        while (world.step(patienceNanos)) {
            postWhatIsDue();
        }
    }

    private List<Endpoint> unsettled() {
        return endpoints.stream()
                .filter(endpoint -> !endpoint.sends.isSettled())
                .toList();
    }

    private long patienceNanos() {
        long retryNanos = 0;
        for (Endpoint endpoint : endpoints) {
            QpAttributes attributes = endpoint.qp.query();
            retryNanos = Math.max(retryNanos, (4096L << attributes.ackTimeout()) * (attributes.retryCount() + 1));
        }
        return retryNanos + MAX_RNR_NANOS + world.weather.aftermathNanos() + SLACK_NANOS;
    }

    private void postWhatIsDue() {
        endpoints.forEach(endpoint -> endpoint.receives.postWhatIsDue());
        endpoints.forEach(endpoint -> endpoint.sends.postWhatIsDue());
    }

    private void checkOutcome() {
        endpoints.forEach(Endpoint::checkState);
        checkNothingWasResentInVain();
        endpoints.forEach(Endpoint::moveToError);
        world.step(SLACK_NANOS);
        world.handleReady();
        endpoints.forEach(Endpoint::checkOutcome);
        endpoints.forEach(endpoint -> endpoint.inbox.checkPromises());
        world.hosts.forEach(host -> host.memory.checkUntouched());
    }

    private void checkNothingWasResentInVain() {
        if (world.weather.mishaps() > 0
                || endpoints.stream().anyMatch(endpoint -> endpoint.qp.state() == QpState.ERR)) {
            return;
        }
        for (Endpoint endpoint : endpoints) {
            Map<String, Long> counters = endpoint.qp.counters();
            long timeouts = counters.getOrDefault("ack_timeouts", 0L);
            long resent = counters.getOrDefault("rcvd_rnr_err", 0L) > 0 ? 0 : counters.getOrDefault("resent_pkts", 0L);
            Check.that(
                    timeouts + resent == 0,
                    "%s had %d timeouts and resent %d packets on a perfect network.",
                    endpoint,
                    timeouts,
                    resent);
        }
    }
}

package io.jrxe.workload;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.Simulation;
import io.jrxe.verbs.EventChannel;
import io.jrxe.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the phases of one run share: the simulation, its hosts, the faults, and the scheduled actions. */
final class Harness {
    final Simulation simulation;
    final SeededRandom random;
    final FaultSchedule faults;
    final ObjectTracker objects = new ObjectTracker(this);
    final CallbackFailures callbackFailures = new CallbackFailures();
    final List<SimulatedHost> hosts = new ArrayList<>();

    private final Map<String, Long> coverage = new HashMap<>();
    private final TreeMap<Long, List<Runnable>> scheduledActions = new TreeMap<>();
    private final Set<Runnable> readyHandlers = new LinkedHashSet<>();

    Harness(Simulation simulation, @Nullable FaultPlan plan) {
        this.simulation = simulation;
        // The workload causes errors on purpose.
        simulation.log();
        random = new SeededRandom(new SeededRandom(simulation.seed()).nextLong());
        faults = new FaultSchedule(simulation, new SeededRandom(random.nextLong()), plan);
    }

    SimulatedHost addHost(DeviceSpec spec) {
        SimulatedHost host = new SimulatedHost(this, simulation.addDevice(spec));
        hosts.add(host);
        return host;
    }

    long now() {
        return simulation.elapsed().toNanos();
    }

    void count(String what) {
        coverage.merge(what, 1L, Long::sum);
    }

    void count(String group, Enum<?> what) {
        count(group + "." + what.name().toLowerCase(Locale.ROOT));
    }

    Map<String, Long> coverage() {
        return coverage;
    }

    void schedule(long nanos, Runnable action) {
        scheduledActions.computeIfAbsent(now() + nanos, _ -> new ArrayList<>()).add(action);
    }

    boolean hasScheduledActions() {
        return !scheduledActions.isEmpty();
    }

    /** Makes a readiness callback that has {@link #step} run the handler, after the device's callback has returned. */
    Runnable deferredCallback(Runnable handler) {
        return () -> readyHandlers.add(handler);
    }

    <E> void listen(EventChannel<E> channel, Consumer<E> handler) {
        channel.onReady(deferredCallback(() -> {
            for (E event = channel.poll(); event != null; event = channel.poll()) {
                handler.accept(event);
            }
        }));
    }

    /** Waits for the next completion, event or scheduled action, and handles it. Returns false if none comes. */
    boolean step(long timeoutNanos) {
        if (busyPollsSomeHost()) {
            runReadyHandlers();
            return true;
        }
        long wait = scheduledActions.isEmpty() ? timeoutNanos : Math.max(0, scheduledActions.firstKey() - now());
        advanceUntilReady(now() + wait);
        if (readyHandlers.isEmpty() && scheduledActions.isEmpty()) {
            return false;
        }
        runReadyHandlers();
        while (!scheduledActions.isEmpty() && scheduledActions.firstKey() <= now()) {
            Objects.requireNonNull(scheduledActions.pollFirstEntry()).getValue().forEach(Runnable::run);
            runReadyHandlers();
        }
        return true;
    }

    /** Handles what comes until the condition holds, or nothing has come for the timeout. */
    void runUntil(BooleanSupplier condition, Duration timeout) {
        boolean isActive = true;
        while (isActive && !condition.getAsBoolean()) {
            isActive = step(timeout.toNanos());
        }
    }

    /** Lets the packets and timers that remain take effect. */
    void runUntilIdle() {
        Check.that(simulation.advanceUntilIdle(Duration.ofMinutes(10)), "The devices never fall silent.");
        runReadyHandlers();
    }

    /** A caller-driven host often polls in a loop, and then stops without notice. */
    private boolean busyPollsSomeHost() {
        if (hosts.isEmpty()) {
            return false;
        }
        SimulatedHost host = random.pick(hosts);
        if (!host.isCallerDriven() || random.oneIn(3)) {
            return false;
        }
        host.busyPoll(
                random.pick(4, 40, 200),
                () -> !readyHandlers.isEmpty() || (hasScheduledActions() && scheduledActions.firstKey() <= now()));
        return true;
    }

    /** Goes on after a callback that throws on purpose. */
    private void advanceUntilReady(long deadlineNanos) {
        Runnable advance =
                () -> simulation.advanceUntil(() -> !readyHandlers.isEmpty(), Duration.ofNanos(deadlineNanos - now()));
        while (!callbackFailures.runTolerating(advance)) {
            count("fuzz_callback.rethrown_by_advance");
        }
    }

    void runReadyHandlers() {
        while (!readyHandlers.isEmpty()) {
            Runnable handler = readyHandlers.iterator().next();
            readyHandlers.remove(handler);
            handler.run();
        }
    }

    /** Repeats a call while the fault plan fails it. An injected failure must have changed nothing. */
    <T> T retryInjectedFailures(Supplier<T> call) {
        while (true) {
            try {
                return call.get();
            } catch (VerbsException e) {
                if (!String.valueOf(e.getMessage()).contains("fault plan")) {
                    throw e;
                }
                count("fault.failed_call");
            }
        }
    }

    void tearDown() {
        objects.closeInRandomOrder();
        Check.that(
                simulation.advanceUntilIdle(Duration.ofMinutes(10)),
                "The devices never fall silent after the teardown.");
        objects.checkClosedMemory();
        hosts.forEach(SimulatedHost::checkNoLeaks);
        simulation.counters().forEach((name, packets) -> coverage.put("packet." + name, packets));
        for (SimulatedHost host : hosts) {
            host.device.counters().forEach((name, value) -> {
                if (value > 0) {
                    coverage.merge("counter." + name, value, Long::sum);
                }
            });
        }
    }
}

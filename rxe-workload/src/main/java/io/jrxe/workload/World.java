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
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the phases of one run share: the simulation, its hosts, the weather, and things to do at a later time. */
final class World implements AutoCloseable {
    final Simulation simulation;
    final Dice dice;
    final Weather weather;
    final Resources resources = new Resources(this);
    final List<Host> hosts = new ArrayList<>();

    private final Map<String, Long> tally = new HashMap<>();
    private final TreeMap<Long, List<Runnable>> agenda = new TreeMap<>();
    private final Set<Runnable> readyHandlers = new LinkedHashSet<>();

    World(long seed, @Nullable FaultPlan plan) {
        dice = new Dice(seed);
        simulation = new Simulation(dice.anyLong());
        weather = new Weather(simulation, new Dice(dice.anyLong()), plan);
    }

    Host addHost(DeviceSpec spec) {
        Host host = new Host(this, simulation.addDevice(spec));
        hosts.add(host);
        return host;
    }

    long now() {
        return simulation.elapsed().toNanos();
    }

    void count(String what) {
        tally.merge(what, 1L, Long::sum);
    }

    void count(String group, Enum<?> what) {
        count(group + "." + what.name().toLowerCase(Locale.ROOT));
    }

    Map<String, Long> tally() {
        return tally;
    }

    void after(long nanos, Runnable action) {
        agenda.computeIfAbsent(now() + nanos, _ -> new ArrayList<>()).add(action);
    }

    boolean hasAgenda() {
        return !agenda.isEmpty();
    }

    /** Makes a readiness callback that has {@link #step} run the handler, outside the device's turn. */
    Runnable deferring(Runnable handler) {
        return () -> readyHandlers.add(handler);
    }

    <E> void listen(EventChannel<E> channel, Consumer<E> handler) {
        channel.onReady(deferring(() -> {
            for (E event = channel.poll(); event != null; event = channel.poll()) {
                handler.accept(event);
            }
        }));
    }

    /** Waits for the next completion, event or item of the agenda, and handles it. Returns false if none comes. */
    boolean step(long patienceNanos) {
        long wait = agenda.isEmpty() ? patienceNanos : Math.max(0, agenda.firstKey() - now());
        if (!simulation.advanceUntil(() -> !readyHandlers.isEmpty(), Duration.ofNanos(wait)) && agenda.isEmpty()) {
            return false;
        }
        handleReady();
        while (!agenda.isEmpty() && agenda.firstKey() <= now()) {
            Objects.requireNonNull(agenda.pollFirstEntry()).getValue().forEach(Runnable::run);
            handleReady();
        }
        return true;
    }

    void handleReady() {
        while (!readyHandlers.isEmpty()) {
            Runnable handler = readyHandlers.iterator().next();
            readyHandlers.remove(handler);
            handler.run();
        }
    }

    /** Makes a call again if the fault plan failed it, which must have changed nothing. */
    <T> T persistently(Supplier<T> call) {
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
        resources.closeInRandomOrder();
        Check.that(
                simulation.advanceUntilIdle(Duration.ofMinutes(10)),
                "The devices never fall silent after the teardown.");
        resources.checkClosedMemory();
        hosts.forEach(Host::checkEmpty);
        simulation.counters().forEach((name, packets) -> tally.put("packet." + name, packets));
        for (Host host : hosts) {
            host.device.counters().forEach((name, value) -> {
                if (value > 0) {
                    tally.merge("counter." + name, value, Long::sum);
                }
            });
        }
    }

    @Override
    public void close() {
        simulation.close();
    }
}

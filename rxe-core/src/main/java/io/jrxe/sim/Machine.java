package io.jrxe.sim;

import io.jrxe.config.Settings;
import io.jrxe.device.RxeDevice;
import io.jrxe.engine.EngineOptions;
import io.jrxe.host.FixedNetwork;
import io.jrxe.link.faults.ActivePlan;
import io.jrxe.link.faults.FaultInjector.Outcome;
import io.jrxe.observe.Incident;
import io.jrxe.runtime.DeviceConfig;
import io.jrxe.sim.virtual.Bottleneck;
import io.jrxe.sim.virtual.Scheduler;
import io.jrxe.sim.virtual.TaskGroup;
import io.jrxe.sim.virtual.VirtualClock;
import io.jrxe.sim.virtual.VirtualLink;
import io.jrxe.sim.virtual.VirtualWire;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What outlasts the crash of a simulated device: its name, addresses, settings, fault plan and counts. */
final class Machine {
    /** How long a persistent FLUSH waits for its sync. */
    private static final long DISK_NANOS = 10_000;

    private static final Duration SLOW_PEER_LIMIT =
            Settings.builder().buildIsolated().slowPeerLimit();

    final int number;
    final TaskGroup tasks;

    private final DeviceSpec spec;
    private final List<Boot> boots = new ArrayList<>();
    private ActivePlan plan;

    /** The time from one start to the next crash or close. */
    private static final class Boot {
        final RxeDevice device;
        final VirtualLink link;
        final FixedNetwork network;
        boolean isOpenedByTask;
        boolean hasCrashed;

        Boot(RxeDevice device, VirtualLink link, FixedNetwork network) {
            this.device = device;
            this.link = link;
            this.network = network;
        }
    }

    /** {@code tasks} is given for a further device that the task of another machine opens. */
    Machine(int number, DeviceSpec spec, ActivePlan plan, @Nullable TaskGroup tasks) {
        this.number = number;
        this.spec = spec;
        this.plan = plan;
        this.tasks = tasks != null ? tasks : new TaskGroup(name());
    }

    String name() {
        return "sim" + number;
    }

    List<Gid> addresses() {
        return spec.addresses;
    }

    Device start(
            VirtualClock clock,
            Scheduler scheduler,
            VirtualWire wire,
            SplittableRandom random,
            Consumer<Incident> incidents,
            Executor callbackScope) {
        var network = new FixedNetwork(spec.addresses, spec.mtu, wire, "DeviceSpec.address");
        var link = new VirtualLink(clock, wire, network, spec.receiveBufferBytes);
        link.runCallbacksWith(callbackScope);
        if (spec.bottleneckBitsPerSecond > 0) {
            link.placeBehind(
                    new Bottleneck(spec.bottleneckBitsPerSecond, spec.bottleneckQueueBytes, random.nextLong()));
        }
        wire.attach(link, network.gids());
        var options = new EngineOptions(
                random.nextLong(), random.nextLong(), spec.strict, false, spec.receiveBufferBytes, SLOW_PEER_LIMIT);
        RxeDevice device = RxeDevice.open(
                new DeviceConfig(
                        name(),
                        options,
                        link,
                        network,
                        scheduler,
                        work -> clock.newTimer(work).armAfter(DISK_NANOS),
                        incidents,
                        () -> {}),
                network);
        boots.add(new Boot(device, link, network));
        device.setFaults(plan);
        return device;
    }

    void setFaults(ActivePlan newPlan) {
        plan = newPlan;
        boots.getLast().device.setFaults(newPlan);
    }

    boolean isRunning() {
        return !boots.getLast().device.runtime().isClosed();
    }

    boolean hasCrashed() {
        return boots.getLast().hasCrashed;
    }

    boolean isOpenedByTask() {
        return boots.getLast().isOpenedByTask;
    }

    /** Returns the running device to a task that has called {@code Rxe.open}. */
    Device openForTask(VirtualWire wire) {
        Boot boot = boots.getLast();
        boot.isOpenedByTask = true;
        boot.network.share(wire.loopback());
        return boot.device;
    }

    void pause(long nanos) {
        boots.getLast().link.pause(nanos);
    }

    void crash() {
        boots.getLast().hasCrashed = true;
        boots.getLast()
                .device
                .runtime()
                .abort("has crashed. Use the one that restart returns, and start its tasks with spawn(device, body).");
        close();
    }

    void close() {
        boots.getLast().device.close();
    }

    long count(Outcome outcome) {
        return boots.stream()
                .mapToLong(boot -> boot.device.runtime().faults().count(outcome)
                        + (outcome == Outcome.MARKED ? boot.link.marks() : 0))
                .sum();
    }

    long overflows() {
        return boots.stream().mapToLong(boot -> boot.link.overflows()).sum();
    }
}

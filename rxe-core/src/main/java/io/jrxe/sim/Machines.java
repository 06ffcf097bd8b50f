package io.jrxe.sim;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.Settings;
import io.jrxe.link.faults.ActivePlan;
import io.jrxe.link.faults.RandomFaultEditor;
import io.jrxe.sim.virtual.Scheduler;
import io.jrxe.sim.virtual.TaskGroup;
import io.jrxe.sim.virtual.VirtualClock;
import io.jrxe.sim.virtual.VirtualWire;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** The machines of a simulation. It gives each its number, its addresses, its random numbers and its fault plan. */
final class Machines {
    private final VirtualClock clock;
    private final Scheduler scheduler;
    private final VirtualWire wire;
    private final SimulationLog log;
    private final SplittableRandom random;
    private final @Nullable RandomFaultEditor editor;
    private final List<Machine> all = new ArrayList<>();
    private final Map<Device, Machine> byDevice = new HashMap<>();
    private FaultPlan planForAll = FaultPlan.none();
    private int lastHostNumber;

    Machines(
            VirtualClock clock,
            Scheduler scheduler,
            VirtualWire wire,
            SimulationLog log,
            long seed,
            @Nullable RandomFaultEditor editor) {
        this.clock = clock;
        this.scheduler = scheduler;
        this.wire = wire;
        this.log = log;
        this.random = new SplittableRandom(seed);
        this.editor = editor;
    }

    List<Machine> all() {
        return List.copyOf(all);
    }

    /** Those that crash and pause with a machine: itself, and the further devices that its tasks have opened. */
    List<Machine> sharing(TaskGroup tasks) {
        return all.stream().filter(machine -> machine.tasks.equals(tasks)).toList();
    }

    Machine of(Device device) {
        Machine machine = byDevice.get(device);
        if (machine == null) {
            throw new IllegalArgumentException(device.name() + " is not from this simulation's addDevice.");
        }
        return machine;
    }

    Device add(DeviceSpec given, @Nullable TaskGroup tasks) {
        int number = nextHostNumber();
        DeviceSpec spec = given.copy();
        if (spec.addresses.isEmpty()) {
            spec.addresses.addAll(addressesOf(number));
        }
        var machine = new Machine(number, spec, activate(planForAll, number), tasks);
        Device device = start(machine);
        all.add(machine);
        return device;
    }

    Device start(Machine machine) {
        Device device = machine.start(
                clock,
                scheduler,
                wire,
                random,
                incident -> log.report(machine.name(), incident),
                new ProgramScope(this, machine.tasks));
        byDevice.put(device, machine);
        return device;
    }

    /** Carries out {@code Rxe.open} for a task: with its machine's device if that is free, or else with a new one. */
    Device openForTask(@Nullable TaskGroup tasks, Settings settings) {
        Machine machine = tasks == null ? null : freeMachine(tasks, settings);
        if (machine == null) {
            var spec = new DeviceSpec().mtu(settings.mtu()).strict(settings.strict());
            settings.address().ifPresent(spec::address);
            machine = of(add(spec, tasks));
        } else if (!machine.isRunning()) {
            start(machine);
        }
        if (!settings.faults().equals(FaultPlan.none())) {
            setFaults(machine, settings.faults());
        }
        return machine.openForTask(wire);
    }

    private @Nullable Machine freeMachine(TaskGroup tasks, Settings settings) {
        return sharing(tasks).stream()
                .filter(machine -> !machine.isRunning() || !machine.isOpenedByTask())
                .filter(machine -> settings.address()
                        .map(address -> machine.addresses().contains(Gid.of(address)))
                        .orElse(true))
                .findFirst()
                .orElse(null);
    }

    void setFaults(FaultPlan plan) {
        planForAll = plan;
        all().forEach(machine -> setFaults(machine, plan));
    }

    void setFaults(Machine machine, FaultPlan plan) {
        machine.setFaults(activate(plan, machine.number));
    }

    /** Devices under one plan must not lose the same packets. */
    private ActivePlan activate(FaultPlan plan, int hostNumber) {
        return new ActivePlan(plan, plan.seed().orElseGet(random::nextLong) + hostNumber, clock.now(), editor);
    }

    /** An IPv4 and an IPv6 address that nobody has. */
    List<Gid> nextAddresses() {
        return addressesOf(nextHostNumber());
    }

    private int nextHostNumber() {
        do {
            lastHostNumber++;
        } while (addressesOf(lastHostNumber).stream().anyMatch(wire::isTaken));
        return lastHostNumber;
    }

    private static List<Gid> addressesOf(int hostNumber) {
        return List.of(Gid.of(0, 0xFFFF_0A00_0000L + hostNumber), Gid.of(0xFD00L << 48, hostNumber));
    }
}

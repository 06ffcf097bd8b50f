package io.jrxe.sim;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.LogTopic;
import io.jrxe.link.faults.FaultInjector.Outcome;
import io.jrxe.link.faults.RandomFaultEditor;
import io.jrxe.sim.virtual.Scheduler;
import io.jrxe.sim.virtual.TaskGroup;
import io.jrxe.sim.virtual.Tasks;
import io.jrxe.sim.virtual.VirtualClock;
import io.jrxe.sim.virtual.VirtualPeerWire;
import io.jrxe.sim.virtual.VirtualWire;
import io.jrxe.sim.virtual.WireCapture;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QueuePair;
import io.jrxe.wire.Flow;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Devices on a virtual clock and a virtual network. They run the same engine, behind the same API, as real ones.
 *
 * <p>Time stands still until a thread waits, polls an empty queue or calls {@link #advance}. That thread then drives
 * the simulation: it runs the {@linkplain #spawn(Runnable) tasks}, and time jumps from event to event, so an hour of
 * timeouts takes milliseconds. Any thread may do so, one at a time. The seed decides everything else.
 *
 * {@snippet :
 * try (var simulation = new Simulation(7)) {
 *     simulation.faults(FaultPlan.parse("loss=5%"));
 *     Device client = simulation.addDevice();
 *     Device server = simulation.addDevice();
 * }
 * }
 */
public final class Simulation implements AutoCloseable {
    /** How long a packet takes from one device to another. A fault plan can add to it. */
    public static final Duration LATENCY = Duration.ofNanos(VirtualWire.LATENCY_NANOS);

    private static final Duration MAX_PAUSE = Duration.ofDays(1);

    private final long seed;
    private final VirtualClock clock = new VirtualClock();
    private final VirtualWire wire = new VirtualWire(clock);
    private final WireCapture capture = new WireCapture(clock);
    private final WireCapture searchCapture = new WireCapture(clock);
    private final SimulationLog log;
    private final Tasks tasks;
    private final Scheduler scheduler;
    private final Machines machines;
    private boolean closed;

    /** Creates a simulation at time 0, with no devices and no faults. */
    public Simulation(long seed) {
        this(seed, null, /* isMuted= */ false);
    }

    Simulation(long seed, @Nullable RandomFaultEditor editor, boolean isMuted) {
        this.seed = seed;
        log = new SimulationLog(clock, isMuted);
        tasks = new Tasks(clock, ~seed);
        scheduler = new Scheduler(clock, tasks);
        machines = new Machines(clock, scheduler, wire, log, seed, editor);
        List.of(capture, searchCapture, log).forEach(wire::addTap);
    }

    /** Returns the seed. A test that makes random choices of its own should take them from this. */
    public long seed() {
        return seed;
    }

    /** Adds a device. The nth is called sim<i>n</i>, and has the addresses 10.0.0.<i>n</i> and fd00::<i>n</i>. */
    public Device addDevice() {
        return addDevice(new DeviceSpec());
    }

    /**
     * Adds a device.
     *
     * @throws io.jrxe.verbs.VerbsException if another has one of its addresses
     */
    public Device addDevice(DeviceSpec spec) {
        checkOpen();
        return machines.add(spec, null);
    }

    /** Adds a scripted peer, through which a test sends packets to a device and checks those that it gets back. */
    public ScriptedPeer addPeer(Device facing) {
        machineOf(facing);
        Gid target = facing.gids().getFirst();
        Gid address = machines.nextAddresses().get(target.isIpv4() ? 0 : 1);
        var node = new VirtualPeerWire(clock, scheduler, wire, new Flow(address, target, 0));
        wire.attach(node, List.of(address));
        return new ScriptedPeer(node, facing.activeMtu(0));
    }

    /** Takes two new RC or UC queue pairs to RTS, facing each other, with no CM exchange. */
    public void connect(Device a, QueuePair qpOnA, Device b, QueuePair qpOnB) {
        connect(a, qpOnA, b, qpOnB, _ -> {});
    }

    /**
     * Connects as {@link #connect(Device, QueuePair, Device, QueuePair)} does, with chosen attributes.
     *
     * @param choices changes the first queue pair's attributes, which the second one mirrors. They start with PSNs 0,
     *     MTU 1024 or the devices' if less, every remote right, READ depths 16, ACK timeout 14, RNR timer 12, and
     *     retry counts 7.
     */
    public void connect(Device a, QueuePair qpOnA, Device b, QueuePair qpOnB, Consumer<QpAttributes> choices) {
        machines.of(a);
        machines.of(b);
        Mtu mtu = Collections.min(List.of(a.activeMtu(0), b.activeMtu(0)));
        QpAttributes attributes = QpBringUp.defaults(b.gids().getFirst(), qpOnB.number(), mtu);
        choices.accept(attributes);
        QpBringUp.toRts(qpOnA, attributes);
        AddressVector route = Objects.requireNonNull(qpOnA.query().addressVector());
        int source = route.sourceGidIndex()
                .orElseGet(() -> a.gidIndexToward(route.destination().address()));
        AddressVector back = new AddressVector(a.gids().get(source));
        if (b.gids().contains(route.destination())) {
            back.sourceGidIndex(b.gids().indexOf(route.destination()));
        }
        QpBringUp.toRts(qpOnB, QpBringUp.mirror(attributes).addressVector(back).destinationQp(qpOnA.number()));
    }

    /**
     * Runs blocking code as a task, once the caller waits. One task runs at a time, until it waits or returns, and the
     * seed picks the next. In a task, {@link io.jrxe.Rxe#open()} opens a simulated device. If the caller is a task or a
     * callback of a device, the new task belongs to that device too.
     *
     * <p>What a task throws is thrown at once by the call that drives the simulation, in an {@link AssertionError}. A
     * task must wait only through jrxe, and hold no lock meanwhile. One that blocks on anything else is reported.
     */
    public Task spawn(Runnable body) {
        checkOpen();
        return spawn(ProgramScope.callersTasks(machines), body);
    }

    /**
     * Runs a task on a device's machine, so that it pauses and crashes with the device. In this task,
     * {@link io.jrxe.Rxe#open()} returns that device.
     */
    public Task spawn(Device device, Runnable body) {
        Machine machine = machineOf(device);
        if (machine.hasCrashed()) {
            throw new IllegalStateException("Cannot spawn a task on " + device + ": it has crashed. Restart it first.");
        }
        return spawn(machine.tasks, body);
    }

    private Task spawn(@Nullable TaskGroup group, Runnable body) {
        Objects.requireNonNull(body, "body");
        tasks.endCallerIfKilled();
        var scope = new ProgramScope(machines, group);
        return new Task(scheduler, tasks, tasks.spawn(group, () -> scope.execute(body)));
    }

    /**
     * Closes a device and tells no peer, as when its machine loses power. Each of its tasks ends with an {@link Error}
     * from the call in which it waits. Its {@code finally} blocks run, but can no longer use the device.
     */
    public void crash(Device device) {
        crash(machineOf(device));
        tasks.endCallerIfKilled();
    }

    private void crash(Machine machine) {
        machines.sharing(machine.tasks).forEach(Machine::crash);
        tasks.kill(machine.tasks);
    }

    /**
     * Crashes a device, if it still runs, and returns a new one with the same name, addresses and settings. Its fault
     * plan and its partitions go on. In the methods of this class, the old device stands for the new one.
     */
    public Device restart(Device device) {
        Machine machine = machineOf(device);
        crash(machine);
        Device restarted = machines.start(machine);
        tasks.endCallerIfKilled();
        return restarted;
    }

    /**
     * Stops a device and its tasks from now on for a time, of at most a day, as a long garbage collection does. Packets
     * wait in its receive buffer. The call returns at once, unless the caller is one of those tasks.
     */
    public void pause(Device device, Duration time) {
        if (time.isNegative() || time.compareTo(MAX_PAUSE) > 0) {
            throw new IllegalArgumentException("A pause must be from zero to one day, but is " + time + ".");
        }
        TaskGroup group = machineOf(device).tasks;
        machines.sharing(group).forEach(machine -> machine.pause(time.toNanos()));
        tasks.pause(group, time.toNanos());
    }

    /** Puts a plan into force from now on, for every device and for those added later. */
    public void faults(FaultPlan plan) {
        machines.setFaults(Objects.requireNonNull(plan, "plan"));
    }

    /** Puts a plan into force from now on for one device: for the packets that it sends, and the calls made on it. */
    public void faults(Device device, FaultPlan plan) {
        machines.setFaults(machines.of(device), plan);
    }

    /** Loses every packet sent from now on between the addresses of two devices, both ways. */
    public void partition(Device a, Device b) {
        partitionOneWay(a, b);
        partitionOneWay(b, a);
    }

    /** Loses every packet sent from now on from one device to another. */
    public void partitionOneWay(Device from, Device to) {
        wire.partition(machines.of(from).addresses(), machines.of(to).addresses());
    }

    /** Ends every partition. Fault plans stay in force. */
    public void heal() {
        wire.heal();
    }

    /** Lets packets pass between two devices again, both ways. */
    public void heal(Device a, Device b) {
        healOneWay(a, b);
        healOneWay(b, a);
    }

    /** Lets packets pass from one device to another again. */
    public void healOneWay(Device from, Device to) {
        wire.heal(machines.of(from).addresses(), machines.of(to).addresses());
    }

    /** Chooses what the devices log from now on, with virtual times. The default is {@link LogTopic#ERRORS}. */
    public void log(LogTopic... topics) {
        log.setTopics(List.of(topics));
    }

    /**
     * Writes every packet that leaves a device or peer from now on to a pcap file, in place of any earlier one. Its
     * time stamps count from 1970, and it is complete when the simulation closes.
     */
    public void capture(Path file) {
        checkOpen();
        capture.start(file);
    }

    /** As {@link #capture}, but the scenario's own capture does not replace this one. */
    void captureForSearch(Path file) {
        searchCapture.start(file);
    }

    /** Returns the virtual time since the start. */
    public Duration elapsed() {
        return Duration.ofNanos(clock.now());
    }

    /** Lets time pass. */
    public void advance(Duration time) {
        scheduler.sleep(time);
    }

    /** Does what {@link #advance} does, under the name that suits a task. The other tasks run meanwhile. */
    public void sleep(Duration time) {
        advance(time);
    }

    /**
     * Lets time pass until a condition holds, which is tested after each event. Returns false if the limit comes first.
     */
    public boolean advanceUntil(BooleanSupplier condition, Duration limit) {
        return scheduler.runUntil(condition, limit);
    }

    /**
     * Lets time pass until no packet is on its way, no timer runs, and every task has ended or waits without a limit.
     * Returns false if the limit comes first.
     */
    public boolean advanceUntilIdle(Duration limit) {
        return scheduler.runUntil(scheduler::isIdle, limit);
    }

    /**
     * Returns packet counts by name. {@code offered} counts the packets that the devices sent. Of those, their fault
     * plans {@code dropped}, {@code duplicated}, {@code reordered}, {@code corrupted} or {@code delayed} some. {@code
     * marked} counts the congestion marks of plans and bottlenecks. {@code partitioned} counts the packets lost to
     * {@link #partition}, and {@code overflowed} those lost to a full receive buffer or bottleneck.
     */
    public Map<String, Long> counters() {
        Map<String, Long> counters = new LinkedHashMap<>();
        for (Outcome outcome : Outcome.values()) {
            counters.put(
                    outcome.name().toLowerCase(Locale.ROOT),
                    machines.all().stream()
                            .mapToLong(machine -> machine.count(outcome))
                            .sum());
        }
        counters.put("partitioned", wire.partitionedPackets());
        counters.put(
                "overflowed",
                machines.all().stream().mapToLong(Machine::overflows).sum());
        return Collections.unmodifiableMap(counters);
    }

    /**
     * Ends the tasks that remain as {@link #crash} does, and closes every device and the capture.
     *
     * @throws IllegalStateException if tasks were spawned and none has ever run, since the test has then tested nothing
     */
    @Override
    public void close() {
        boolean neverRan = tasks.areUnstarted();
        closed = true;
        wire.end();
        try {
            tasks.killAll();
        } finally {
            closeDevices();
        }
        if (neverRan) {
            throw new IllegalStateException(
                    "The simulation was closed before any of its tasks had run. Join a task, or call advance.");
        }
    }

    private void closeDevices() {
        try {
            machines.all().forEach(Machine::close);
        } finally {
            log.close();
            searchCapture.stop();
            capture.stop();
        }
    }

    @Override
    public String toString() {
        return "Simulation[seed=%d, time=%s, devices=%d, tasks=%d]"
                .formatted(seed, clock, machines.all().size(), tasks.count());
    }

    private Machine machineOf(Device device) {
        checkOpen();
        return machines.of(device);
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The simulation is closed. Make a new one.");
        }
    }
}

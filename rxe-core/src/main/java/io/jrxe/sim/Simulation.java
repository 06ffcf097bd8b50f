package io.jrxe.sim;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.Settings;
import io.jrxe.device.RxeDevice;
import io.jrxe.engine.EngineOptions;
import io.jrxe.link.capture.PcapWriter;
import io.jrxe.link.faults.FaultInjector.Outcome;
import io.jrxe.runtime.DeviceConfig;
import io.jrxe.sim.virtual.VirtualClock;
import io.jrxe.sim.virtual.VirtualLink;
import io.jrxe.sim.virtual.VirtualNetwork;
import io.jrxe.sim.virtual.VirtualWire;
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
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Devices on a virtual clock and a virtual network. They run the same engine, behind the same API, as real ones.
 *
 * <p>One thread drives all the devices. Time stands still until that thread waits, polls an empty queue or calls {@link
 * #advance}. Time then jumps from event to event, so an hour of timeouts takes milliseconds. The seed decides
 * everything else.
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

    /** How long a persistent FLUSH waits for its sync. */
    private static final long DISK_NANOS = 10_000;

    private static final Duration SLOW_PEER_LIMIT =
            Settings.builder().buildIsolated().slowPeerLimit();

    private final VirtualClock clock = new VirtualClock();
    private final VirtualWire wire = new VirtualWire(clock);
    private final SplittableRandom random;
    private final Map<Device, DeviceEntry> entries = new LinkedHashMap<>();
    private FaultPlan planForAll = FaultPlan.none();
    private int lastHostNumber;
    private boolean closed;

    private record DeviceEntry(int number, VirtualLink link, RxeDevice device) {}

    /** Creates a simulation at time 0, with no devices and no faults. */
    public Simulation(long seed) {
        random = new SplittableRandom(seed);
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
        int number = nextHostNumber();
        VirtualNetwork network =
                new VirtualNetwork(spec.addresses.isEmpty() ? addressesOf(number) : spec.addresses, spec.mtu, wire);
        var link = new VirtualLink(clock, wire, network, spec.receiveBufferBytes);
        wire.attach(link, network.gids());
        long faultSeed = seedFor(number, planForAll);
        EngineOptions options = new EngineOptions(
                random.nextLong(), random.nextLong(), spec.strict, false, spec.receiveBufferBytes, SLOW_PEER_LIMIT);
        RxeDevice device = RxeDevice.open(
                new DeviceConfig(
                        "sim" + number,
                        options,
                        link,
                        network,
                        clock,
                        work -> clock.newTimer(work).armAfter(DISK_NANOS),
                        _ -> {},
                        () -> {}),
                network);
        device.setFaults(planForAll, faultSeed);
        entries.put(device, new DeviceEntry(number, link, device));
        return device;
    }

    /** Adds a scripted peer, through which a test sends packets to a device and checks those that it gets back. */
    public ScriptedPeer addPeer(Device facing) {
        entryOf(facing);
        Gid target = facing.gids().getFirst();
        Gid address = addressesOf(nextHostNumber()).get(target.isIpv4() ? 0 : 1);
        return new ScriptedPeer(clock, wire, new Flow(address, target, 0), facing.activeMtu(0));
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
        entryOf(a);
        entryOf(b);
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

    /** Puts a plan into force from now on, for every device and for those added later. */
    public void faults(FaultPlan plan) {
        planForAll = Objects.requireNonNull(plan, "plan");
        entries.values().forEach(entry -> applyPlan(entry, plan));
    }

    /** Puts a plan into force from now on for one device: for the packets that it sends, and the calls made on it. */
    public void faults(Device device, FaultPlan plan) {
        applyPlan(entryOf(device), plan);
    }

    /** Loses every packet sent from now on between two devices, both ways. */
    public void partition(Device a, Device b) {
        wire.partition(entryOf(a).link, entryOf(b).link);
    }

    /** Ends every {@link #partition}. Fault plans stay in force. */
    public void heal() {
        wire.heal();
    }

    /**
     * Writes every packet that leaves a device or peer from now on to a pcap file, in place of any earlier one. Its
     * time stamps count from 1970, and it is complete when the simulation closes.
     */
    public void capture(Path file) {
        checkOpen();
        wire.capture(null);
        wire.capture(PcapWriter.create(file));
    }

    /** Returns the virtual time since the start. */
    public Duration elapsed() {
        return Duration.ofNanos(clock.now());
    }

    /** Lets time pass. */
    public void advance(Duration time) {
        clock.runUntil(() -> false, time);
    }

    /**
     * Lets time pass until a condition holds, which is tested after each event. Returns false if the limit comes first.
     */
    public boolean advanceUntil(BooleanSupplier condition, Duration limit) {
        return clock.runUntil(condition, limit);
    }

    /** Lets time pass until no packet is on its way and no timer runs. Returns false if the limit comes first. */
    public boolean advanceUntilIdle(Duration limit) {
        return clock.runUntil(clock::isIdle, limit);
    }

    /**
     * Returns packet counts by name. {@code offered} counts the packets that the devices sent. Of those, their fault
     * plans {@code dropped}, {@code duplicated}, {@code reordered}, {@code corrupted} or {@code delayed} some. {@code
     * partitioned} counts those lost to {@link #partition}, and {@code overflowed} those lost to a full receive buffer.
     */
    public Map<String, Long> counters() {
        Map<String, Long> counters = new LinkedHashMap<>();
        for (Outcome outcome : Outcome.values()) {
            counters.put(
                    outcome.name().toLowerCase(Locale.ROOT),
                    entries.values().stream()
                            .mapToLong(entry -> entry.device.runtime().faults().count(outcome))
                            .sum());
        }
        counters.put("partitioned", wire.partitionedPackets());
        counters.put(
                "overflowed",
                entries.values().stream()
                        .mapToLong(entry -> entry.link.overflows())
                        .sum());
        return Collections.unmodifiableMap(counters);
    }

    /** Closes every device, and the capture. */
    @Override
    public void close() {
        closed = true;
        wire.end();
        try {
            entries.keySet().forEach(Device::close);
        } finally {
            wire.capture(null);
        }
    }

    private void applyPlan(DeviceEntry entry, FaultPlan plan) {
        entry.device.setFaults(plan, seedFor(entry.number, plan));
    }

    /** Devices under one plan must not lose the same packets. */
    private long seedFor(int hostNumber, FaultPlan plan) {
        return plan.seed().orElseGet(random::nextLong) + hostNumber;
    }

    private DeviceEntry entryOf(Device device) {
        DeviceEntry entry = entries.get(device);
        if (entry == null) {
            throw new IllegalArgumentException(device.name() + " is not from this simulation's addDevice.");
        }
        return entry;
    }

    private int nextHostNumber() {
        checkOpen();
        do {
            lastHostNumber++;
        } while (addressesOf(lastHostNumber).stream().anyMatch(wire::isTaken));
        return lastHostNumber;
    }

    private static List<Gid> addressesOf(int hostNumber) {
        return List.of(Gid.of(0, 0xFFFF_0A00_0000L + hostNumber), Gid.of(0xFD00L << 48, hostNumber));
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The simulation is closed. Make a new one.");
        }
    }
}

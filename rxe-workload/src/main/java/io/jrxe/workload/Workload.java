package io.jrxe.workload;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.Simulation;
import io.jrxe.verbs.Mtu;
import java.net.InetAddress;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs one seed: connection handshakes, then traffic on every transport, then a teardown in random order. In half of
 * the seeds, an {@link ApiFuzzer} misuses the same devices during one of the first two phases. A quarter of the
 * seeds run a {@link Scenario} instead, unless a fault plan is given.
 */
public final class Workload {
    private Workload() {}

    /**
     * Runs the seed of a new simulation, and returns counts of what it exercised.
     *
     * @param plan the faults to run under, or null to let the seed choose them
     * @throws AssertionError if the devices depart from the model
     */
    public static Map<String, Long> run(Simulation simulation, @Nullable FaultPlan plan) {
        var harness = new Harness(simulation, plan);
        Scenario scenario = plan == null ? Scenario.of(simulation.seed()) : null;
        if (scenario != null) {
            scenario.run(harness);
            return harness.coverage();
        }
        try (ApiFuzzer fuzzer = new ApiFuzzer(harness)) {
            runPhases(harness, fuzzer);
        } finally {
            // A device that stopped on an internal error fails some check, but that error is the one to report.
            harness.hosts.forEach(SimulatedHost::checkRunning);
        }
        return harness.coverage();
    }

    private static void runPhases(Harness harness, ApiFuzzer fuzzer) {
        SeededRandom random = harness.random;
        boolean ipv6 = random.oneIn(4);
        for (int i = random.oneIn(4) ? 3 : 2; i > 0; i--) {
            SimulatedHost host = harness.addHost(randomDevice(harness, ipv6));
            if (random.oneIn(3)) {
                host.makeCallerDriven();
            }
        }
        boolean fuzzes = random.oneIn(2);
        boolean hasCmPhase = random.oneIn(2);
        boolean fuzzesCmPhase = fuzzes && hasCmPhase && random.oneIn(3);
        if (fuzzesCmPhase) {
            fuzzer.start(/* keepsObjectsOpen= */ false);
        }
        if (hasCmPhase) {
            new CmPhase(harness).run();
        }
        TrafficPhase traffic = randomTraffic(harness);
        if (fuzzes && !fuzzesCmPhase) {
            fuzzer.start(/* keepsObjectsOpen= */ random.oneIn(6));
        }
        traffic.run(random.oneIn(6));
        fuzzer.finish();
        harness.tearDown();
        fuzzer.checkExpendableDevice();
    }

    private static DeviceSpec randomDevice(Harness harness, boolean ipv6) {
        SeededRandom random = harness.random;
        boolean strict = random.oneIn(2);
        harness.count(strict ? "device.strict" : "device.adaptive");
        DeviceSpec spec = new DeviceSpec().strict(strict).mtu(random.pick(Mtu.values()));
        if (ipv6) {
            harness.count("device.ipv6");
            spec.address(InetAddress.ofLiteral("fd00::" + (harness.hosts.size() + 1)));
        }
        if (random.oneIn(3)) {
            harness.count("device.small_buffer");
            spec.receiveBuffer(random.pick(16, 32, 64, 208) << 10);
        }
        return spec;
    }

    private static TrafficPhase randomTraffic(Harness harness) {
        SeededRandom random = harness.random;
        TrafficPhase traffic = new TrafficPhase(harness, random.pick(0, 100_000, 2_000_000, 20_000_000));
        for (int i = random.pick(1, 1, 2, 3, 6); i > 0; i--) {
            ConnectedQps connection =
                    ConnectedQps.random(traffic, random.pick(harness.hosts), random.pick(harness.hosts));
            new RequestGenerator(traffic, connection).addRandomRequests(random.pick(2, 8, 20, 50));
            connection.scheduleStateChanges();
        }
        if (random.oneIn(3)) {
            new UdRequestGenerator(traffic).addRandomSends(random.between(1, 20));
        }
        return traffic;
    }
}

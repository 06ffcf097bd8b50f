package io.jrxe.workload;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.DeviceSpec;
import io.jrxe.verbs.Mtu;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs one seed: connection handshakes, then traffic on every transport, then a teardown in random order. */
public final class Workload {
    private Workload() {}

    /**
     * Runs a seed, and returns counts of what it exercised.
     *
     * @param plan the faults to run under, or null to let the seed choose them
     * @throws AssertionError if the devices depart from the model
     */
    public static Map<String, Long> run(long seed, @Nullable FaultPlan plan, @Nullable Path capture) {
        try (World world = new World(seed, plan)) {
            if (capture != null) {
                world.simulation.capture(capture);
            }
            try {
                runPhases(world);
            } finally {
                // A device that stopped on an internal error fails some check, but the error is the real news.
                world.hosts.forEach(Host::checkRunning);
            }
            return world.tally();
        }
    }

    private static void runPhases(World world) {
        Dice dice = world.dice;
        boolean ipv6 = dice.oneIn(4);
        for (int i = dice.oneIn(4) ? 3 : 2; i > 0; i--) {
            world.addHost(randomDevice(world, ipv6));
        }
        if (dice.oneIn(2)) {
            new Handshakes(world).run();
        }
        randomTraffic(world).run(dice.oneIn(6));
        world.tearDown();
    }

    private static DeviceSpec randomDevice(World world, boolean ipv6) {
        Dice dice = world.dice;
        boolean strict = dice.oneIn(2);
        world.count(strict ? "device.strict" : "device.adaptive");
        DeviceSpec spec = new DeviceSpec().strict(strict).mtu(dice.pick(Mtu.values()));
        if (ipv6) {
            world.count("device.ipv6");
            spec.address(InetAddress.ofLiteral("fd00::" + (world.hosts.size() + 1)));
        }
        if (dice.oneIn(3)) {
            world.count("device.small_buffer");
            spec.receiveBuffer(dice.pick(16, 32, 64, 208) << 10);
        }
        return spec;
    }

    private static Traffic randomTraffic(World world) {
        Dice dice = world.dice;
        Traffic traffic = new Traffic(world, dice.pick(0, 100_000, 2_000_000, 20_000_000));
        for (int i = dice.pick(1, 1, 2, 3, 6); i > 0; i--) {
            Connection connection = Connection.random(traffic, dice.pick(world.hosts), dice.pick(world.hosts));
            new Script(traffic, connection).addRandomRequests(dice.pick(2, 8, 20, 50));
            connection.scheduleMischief();
        }
        if (dice.oneIn(3)) {
            new Datagrams(traffic).addRandomSends(dice.between(1, 20));
        }
        return traffic;
    }
}

package io.jrxe.tools.conform;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.Settings;
import io.jrxe.device.raw.RawPort;
import io.jrxe.sim.Simulation;
import io.jrxe.tools.conform.scenario.Scenario;
import io.jrxe.tools.conform.session.Connection;
import io.jrxe.tools.conform.session.Target;
import io.jrxe.tools.conform.session.Tester;
import io.jrxe.tools.conform.session.Timing;
import io.jrxe.tools.conform.session.Untestable;
import io.jrxe.tools.twin.QpAddress;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs every scenario on virtual time, against a device that a test provides. */
final class SimulatedRun implements Target {
    /** Gives the device a new QP, in place of its last one. */
    interface DeviceUnderTest {
        Connection connect(Profile profile, QpAddress tester);
    }

    private final DeviceUnderTest device;
    private final Profile profile;
    private final Gid testerGid;
    private final Renewal renewal;
    private final int maxConnections;
    private int connections;

    private SimulatedRun(DeviceUnderTest device, Profile profile, Gid testerGid, Renewal renewal, int maxConnections) {
        this.device = device;
        this.profile = profile;
        this.testerGid = testerGid;
        this.renewal = renewal;
        this.maxConnections = maxConnections;
    }

    static List<Result> run(
            Function<Simulation, DeviceUnderTest> device,
            Profile profile,
            Renewal renewal,
            int maxConnections,
            double timeScale) {
        try (var simulation = new Simulation(1)) {
            simulation.log();
            Device own = simulation.addDevice();
            var tester = new Tester(new RawPort(own), Settings.builder().buildIsolated(), new Timing(timeScale));
            var target = new SimulatedRun(
                    device.apply(simulation), profile, own.gids().getFirst(), renewal, maxConnections);
            List<Result> results = new ArrayList<>();
            var runner = new Runner(tester, target, results::add);
            runner.run(Scenario.all());
            assertThat(runner.lostContact()).isEmpty();
            return results;
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static List<Result> run(Function<Simulation, DeviceUnderTest> device, Profile profile) {
        return run(device, profile, Renewal.NEVER, Integer.MAX_VALUE, 1);
    }

    /** Each failure as its scenario, its rule, and what was expected and seen. */
    static List<String> failures(List<Result> results) {
        return results.stream()
                .flatMap(result -> result instanceof Result.Failed failed ? Stream.of(failed) : Stream.empty())
                .map(failed -> "%s [%s] expected %s; actual %s"
                        .formatted(
                                failed.scenario(),
                                failed.violation().rule().id(),
                                failed.violation().expected(),
                                failed.violation().actual()))
                .toList();
    }

    static List<String> passed(List<Result> results) {
        return results.stream()
                .filter(Result.Passed.class::isInstance)
                .map(result -> result.scenario().name())
                .toList();
    }

    @Override
    public Connection connect(String scenario) {
        if (connections == maxConnections) {
            throw new Untestable("There is no other QP.");
        }
        return device.connect(profile, new QpAddress(0x100 + connections++, Connection.PSN_BEFORE_WRAP, testerGid));
    }

    @Override
    public Renewal renewal() {
        return renewal;
    }

    @Override
    public void close() {}
}

package io.jrxe.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.Rxe;
import io.jrxe.config.FaultPlan;
import io.jrxe.config.LogTopic;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.Transfer;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MachineFailuresTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final Duration MOMENT = Duration.ofMillis(1);
    private static final Duration FOR_EVER = ChronoUnit.FOREVER.getDuration();
    private static final InetSocketAddress ADDRESS = new InetSocketAddress("10.0.0.1", 7471);

    private final Simulation simulation = new Simulation(1);
    private final Device a = simulation.addDevice();
    private final Device b = simulation.addDevice();
    private final List<String> history = new ArrayList<>();
    private Endpoint server;
    private Endpoint client;

    @AfterEach
    void close() {
        simulation.close();
    }

    private void connect(Device serverDevice, Device clientDevice) {
        try (var listener = Endpoint.listen(serverDevice, ADDRESS)) {
            client = Endpoint.beginConnect(clientDevice, ADDRESS);
            server = listener.accept(TIMEOUT);
            client.awaitConnected(TIMEOUT);
            server.awaitConnected(TIMEOUT);
        }
    }

    @Test
    void aCrashEndsTheDevicesTasksAndTheirChildrenAndSendsNothing() {
        connect(a, b);
        Task parent = simulation.spawn(a, () -> {
            simulation.spawn(() -> {
                simulation.sleep(TIMEOUT);
                history.add("the child lives");
            });
            try (var connection = server) {
                connection.receive(FOR_EVER);
            } catch (RuntimeException _) {
                history.add("caught");
            } finally {
                history.add("unwound");
            }
        });
        simulation.advance(MOMENT);
        simulation.spawn(a, () -> history.add("started too late"));
        long offered = simulation.counters().get("offered");

        simulation.crash(a);
        assertThat(parent.isDone()).isTrue();
        assertThat(simulation.advanceUntilIdle(Duration.ofHours(1))).isTrue();
        assertThat(history).containsExactly("unwound");
        assertThat(simulation.counters()).containsEntry("offered", offered);
        assertThat(client.isConnected()).isTrue();
        assertThatThrownBy(a::allocatePd).hasMessageContainingAll("sim1 has crashed", "restart");
        assertThatThrownBy(() -> simulation.spawn(a, () -> {})).hasMessageContaining("Restart it first");
    }

    @Test
    void aTaskOrATimerCanCrashAMachineEvenItsOwn() {
        simulation.spawn(a, () -> {
            simulation.spawn(b, () -> simulation.sleep(FOR_EVER));
            simulation.sleep(MOMENT);
            simulation.crash(b);
            history.add("crashed the other");
            simulation.crash(a);
            history.add("survived");
        });
        Device c = simulation.addDevice();
        Task third = simulation.spawn(c, () -> c.sleep(FOR_EVER));
        var _ = c.schedule(TIMEOUT, () -> simulation.crash(c));

        third.join();
        assertThat(history).containsExactly("crashed the other");
        assertThat(simulation.toString()).contains("tasks=0");
    }

    @Test
    void whatACallbackSpawnsOrOpensBelongsToItsDevicesMachine() {
        var _ = a.schedule(MOMENT, () -> {
            history.add(Rxe.open().name());
            simulation.spawn(() -> a.sleep(FOR_EVER));
        });
        simulation.advance(TIMEOUT);
        assertThat(history).containsExactly("sim1");
        assertThat(simulation.toString()).contains("tasks=1");

        simulation.crash(a);
        assertThat(simulation.toString()).contains("tasks=0");
    }

    @Test
    void everyDeviceThatAMachinesTasksHaveOpenedCrashesWithIt() {
        List<Device> opened = new ArrayList<>();
        simulation
                .spawn(a, () -> opened.addAll(List.of(Rxe.open(), Rxe.open())))
                .join();
        assertThat(opened).hasToString("[sim1, sim3]");

        simulation.crash(a);
        assertThatThrownBy(opened.getLast()::allocatePd).hasMessageContaining("sim3 has crashed");
    }

    @Test
    void aRestartedDeviceHasItsNameAndAddressesAndServesAgain() {
        connect(a, b);
        Device restarted = simulation.restart(a);

        assertThat(restarted.name()).isEqualTo("sim1");
        assertThat(restarted.gids()).isEqualTo(a.gids());
        assertThatThrownBy(() -> client.send(new byte[1]).await(TIMEOUT))
                .hasMessageContainingAll("RETRY_EXC_ERR", "the CM handshake", "has died or closed its QP");
        connect(restarted, b);
        client.send(new byte[2]);
        assertThat(server.receive(TIMEOUT)).hasSize(2);
    }

    @Test
    void aFaultPlanGoesOnAfterARestartAndRepeatsNoFailure() {
        simulation.faults(b, FaultPlan.parse("drop=req:nth=1,drop=req:nth=4,fail=device:at=10s"));
        connect(a, b);
        simulation.advance(TIMEOUT);

        Device restarted = simulation.restart(b);
        connect(a, restarted);
        assertThat(simulation.counters()).containsEntry("dropped", 1L);
        connect(a, restarted);
        assertThat(simulation.counters()).containsEntry("dropped", 2L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSuccessorStaysCutOffAndTheCauseSaysThatThePeerWentAway(boolean byRestart) {
        connect(a, b);
        simulation.partition(a, b);
        a.close();
        assertThatThrownBy(() -> client.send(new byte[1]).await(TIMEOUT))
                .hasMessageContainingAll("last heard", "the peer has died")
                .hasMessageNotContainingAny("ever heard", "GID", "firewall");

        Device successor = byRestart
                ? simulation.restart(a)
                : simulation.addDevice(new DeviceSpec().address(ADDRESS.getAddress()));
        var listener = Endpoint.listen(successor, ADDRESS);
        Endpoint.beginConnect(b, ADDRESS);
        assertThat(listener.poll(Duration.ofSeconds(5))).isNull();

        simulation.heal(successor, b);
        assertThat(listener.poll(TIMEOUT)).isNotNull();
    }

    @Test
    void oneDirectionIsCutAndHealedByItself() {
        connect(a, b);
        simulation.partition(a, b);
        Transfer transfer = client.send(new byte[1]);
        assertThat(server.poll(MOMENT)).isNull();

        simulation.healOneWay(b, a);
        assertThat(server.poll(TIMEOUT)).isNotNull();
        simulation.advance(MOMENT);
        assertThat(transfer.isDone()).isFalse();

        simulation.heal(b, a);
        transfer.await(TIMEOUT);
        simulation.partitionOneWay(a, b);
        client.send(new byte[1]);
        assertThat(server.poll(MOMENT)).isNotNull();
    }

    @Test
    void healingOnePairLeavesTheOthersCut() {
        Device c = simulation.addDevice();
        simulation.partition(a, b);
        simulation.partition(a, c);
        simulation.heal(a, b);

        connect(a, b);
        assertThatThrownBy(() -> connect(a, c)).hasMessageContaining("No client connected");
    }

    @Test
    void aPauseHoldsTheDeviceAndItsTasksAndLosesNothing() {
        connect(a, b);
        Duration end = simulation.elapsed().plusSeconds(20);
        simulation.spawn(a, () -> {
            simulation.sleep(MOMENT);
            assertThat(simulation.elapsed()).isEqualTo(end);
            history.add("got " + server.receive(TIMEOUT).length);
        });
        simulation.advance(Duration.ZERO);
        simulation.pause(a, Duration.ofSeconds(20));

        client.send(new byte[3]).await(TIMEOUT);
        assertThat(simulation.elapsed()).isBetween(end, end.plus(MOMENT));
        assertThat(history).containsExactly("got 3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"delay=50us", "jitter=50us", "delay=dreq:by=1s", "reorder=dreq"})
    void delayedPacketsOutliveASenderThatCloses(String plan) {
        connect(a, b);
        simulation.faults(FaultPlan.parse(plan));
        client.close();
        b.close();

        assertThat(server.receive(TIMEOUT)).isNull();
    }

    @Test
    void delayedPacketsOutliveACrashAndKeepTheirTimeAndOrder() {
        connect(a, b);
        simulation.faults(FaultPlan.parse("delay=1ms"));
        Duration start = simulation.elapsed();
        for (byte i = 0; i < 10; i++) {
            client.send(new byte[] {i});
        }
        simulation.crash(b);

        for (byte i = 0; i < 10; i++) {
            assertThat(server.receive(TIMEOUT)).containsExactly(i);
        }
        assertThat(simulation.elapsed().minus(start)).isBetween(MOMENT, MOMENT.plusNanos(10_000));
    }

    @Test
    void devicesLogWithVirtualTimes() {
        Logger logger = Logger.getLogger("io.jrxe");
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord record) {
                history.add(record.getMessage());
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        logger.addHandler(handler);
        try {
            connect(a, b);
            assertThat(history).isEmpty();
            simulation.crash(a);
            client.send(new byte[1]);
            simulation.advance(TIMEOUT);
            assertThat(history).singleElement().asString().matches("4\\.29\\d{4} s sim2: .*RETRY_EXC_ERR.*");

            simulation.log(LogTopic.EVENTS);
            Endpoint.beginConnect(b, ADDRESS);
            assertThat(history.getLast()).matches("60\\.\\d{6} s sim2: QP .* from RESET to INIT.");
        } finally {
            logger.removeHandler(handler);
        }
    }
}

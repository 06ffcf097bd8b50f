package io.jrxe.sim;

import static io.jrxe.verbs.CompletionStatus.RETRY_EXC_ERR;
import static io.jrxe.verbs.CompletionStatus.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.config.FaultPlan;
import io.jrxe.device.RxeDevice;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.endpoint.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulationTest {
    private static final Duration FOR_EVER = ChronoUnit.FOREVER.getDuration();

    private final Simulation simulation = new Simulation(1);
    private final Node a = Node.on(simulation.addDevice());
    private final Node b = Node.on(simulation.addDevice());

    @AfterEach
    void close() {
        simulation.close();
    }

    @Test
    void aRoundTripTakesTwiceTheLatency() {
        a.connect(simulation, b);
        a.write(b, 8).orThrow();

        assertThat(simulation.elapsed()).isEqualTo(Simulation.LATENCY.multipliedBy(2));
    }

    @Test
    void hoursOfTimeoutsPassAtOnce() {
        simulation.connect(a.device(), a.qp(), b.device(), b.qp(), attributes -> attributes.ackTimeout(28));
        simulation.partition(a.device(), b.device());

        assertThat(a.write(b, 8).status()).isEqualTo(RETRY_EXC_ERR);
        assertThat(simulation.elapsed().toMillis()).isEqualTo(8 * (4096L << 28) / 1_000_000);
    }

    @Test
    void aWaitThatTimesOutTakesExactlyItsTime() {
        assertThat(a.cq().poll(a.cq().newBatch(1), Duration.ofHours(1))).isZero();
        assertThat(simulation.elapsed())
                .isBetween(Duration.ofHours(1), Duration.ofHours(1).plusMillis(1));
    }

    @Test
    void aBusyLoopGetsThroughATimeout() {
        a.connect(simulation, b);
        simulation.faults(a.device(), FaultPlan.parse("drop=write:nth=1"));
        a.post(new SendRequest().write(b.region().remote()));

        WorkCompletion completion = null;
        while (completion == null) {
            completion = a.cq().poll();
        }
        assertThat(completion.status()).isEqualTo(SUCCESS);
        assertThat(simulation.counters()).containsEntry("dropped", 1L);
    }

    @Test
    void workGoesOnAfterAPartitionHeals() {
        a.connect(simulation, b);
        simulation.partition(a.device(), b.device());
        a.post(new SendRequest().write(b.region().remote()));
        simulation.advance(Duration.ofMillis(100));
        assertThat(a.cq().poll()).isNull();

        simulation.heal();
        assertThat(a.take().status()).isEqualTo(SUCCESS);
        assertThat(simulation.advanceUntilIdle(Duration.ofSeconds(1))).isTrue();
    }

    @Test
    void aWaitThatNothingCanEndFails() {
        assertThatThrownBy(() -> a.cq().take(FOR_EVER)).hasMessageContainingAll("can never end", "no timer");
    }

    @Test
    @Tag("slow")
    void aBusyLoopThatNothingCanEndFails() {
        assertThatThrownBy(() -> {
                    while (a.cq().poll() == null) {
                        Thread.onSpinWait();
                    }
                })
                .hasMessageContaining("polling can never end");
    }

    @Test
    @Tag("slow")
    void anEndlessWaitOnEndlessRetriesFails() {
        a.connect(simulation, b);
        a.post(new SendRequest());

        assertThatThrownBy(() -> a.cq().take(FOR_EVER)).hasMessageContainingAll("can never end", "RNR");
    }

    @Test
    void anyThreadMayDriveButOnlyOneAtATime() {
        Runnable advance = () -> simulation.advance(Duration.ofMillis(1));
        advance.run();
        CompletableFuture.runAsync(advance).join();
        assertThat(simulation.elapsed()).isEqualTo(Duration.ofMillis(2));

        assertThatThrownBy(() -> simulation.advanceUntil(
                        () -> CompletableFuture.runAsync(advance).join() == null, Duration.ofMillis(1)))
                .hasMessageContaining("while another thread drives it");
    }

    @Test
    void aDeviceCannotTakeAnotherOnesAddress() {
        DeviceSpec spec = new DeviceSpec().address(InetAddress.ofLiteral("10.0.0.2"));
        assertThatThrownBy(() -> simulation.addDevice(spec)).hasMessageContaining("10.0.0.2");

        b.device().close();
        assertThat(simulation.addDevice(spec).gids()).hasToString("[10.0.0.2]");
    }

    @Test
    void aStrictBurstOverflowsASmallReceiveBufferAndRecovers() {
        Node strict = Node.on(simulation.addDevice(new DeviceSpec().strict(true)));
        Node small = Node.on(simulation.addDevice(new DeviceSpec().receiveBuffer(16 << 10)));
        strict.connect(simulation, small);

        assertThat(strict.write(small, Node.REGION_BYTES).status()).isEqualTo(SUCCESS);
        assertThat(simulation.counters().get("overflowed")).isPositive();
    }

    @Test
    void theNthCreateFailsAndLeavesNothingBehind() {
        int before = ((RxeDevice) a.device()).liveObjects();
        simulation.faults(a.device(), FaultPlan.parse("fail=create:nth=2"));

        try (ProtectionDomain pd = a.device().allocatePd()) {
            assertThatThrownBy(() -> pd.createQp(new QpSpec(QpType.RC, a.cq())))
                    .isInstanceOf(VerbsException.class)
                    .hasMessageContaining("fail=create:nth=2");
        }
        assertThat(((RxeDevice) a.device()).liveObjects()).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource({"10.0.0.2, false", "fd00::2, false", "127.0.0.1, true", "::1, true"})
    void theCmConnectsToAWildcardListener(String address, boolean fromItself) {
        Duration timeout = Duration.ofSeconds(1);
        var listener = Endpoint.listen(b.device(), new InetSocketAddress(7471));
        var client = Endpoint.beginConnect(
                (fromItself ? b : a).device(), new InetSocketAddress(InetAddress.ofLiteral(address), 7471));
        var server = listener.accept(timeout);
        client.send(new byte[] {42});

        assertThat(server.receive(timeout)).containsExactly(42);
    }

    @Test
    void oneSeedFixesTheCaptureEvenWithNativeMemory(@TempDir Path directory) throws IOException {
        List<byte[]> captures = new ArrayList<>();
        for (long seed : new long[] {7, 7, 8}) {
            Path file = directory.resolve(captures.size() + ".pcap");
            try (Simulation world = new Simulation(seed)) {
                world.capture(file);
                world.faults(FaultPlan.parse("loss=10%,jitter=3us"));
                Node from = Node.on(world.addDevice());
                Node to = Node.on(world.addDevice());
                from.connect(world, to);
                from.write(to, Node.REGION_BYTES).orThrow();
            }
            captures.add(Files.readAllBytes(file));
        }
        assertThat(captures.get(0))
                .hasSizeGreaterThan(Node.REGION_BYTES)
                .isEqualTo(captures.get(1))
                .isNotEqualTo(captures.get(2));
    }
}

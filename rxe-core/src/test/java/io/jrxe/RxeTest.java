package io.jrxe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import io.jrxe.link.Eventually;
import io.jrxe.link.LinkFixture;
import io.jrxe.link.OnEveryPort;
import io.jrxe.programs.Programs;
import io.jrxe.programs.RcSide;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.Listener;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RxeTest {
    private final int udpPort = LinkFixture.freeUdpPort();

    private Settings.Builder on(LinkKind link) {
        return Settings.builder().link(link).port(udpPort);
    }

    private static long openDescriptors() throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors.count();
        }
    }

    @Test
    void devicesOfOneProcessGetNamesAddressesAndGuidsOfTheirOwn() {
        try (Device a = Rxe.open(on(LinkKind.AUTO).build());
                Device b = Rxe.open(on(LinkKind.AUTO).build());
                Device named = Rxe.open(on(LinkKind.AUTO).name("rxe_lab").build())) {
            assertThat(a.name()).matches("jrxe\\d+").isNotEqualTo(b.name());
            assertThat(a.guid()).isNotEqualTo(b.guid());
            assertThat(a.gids()).doesNotContainAnyElementsOf(b.gids());
            assertThat(named.name()).isEqualTo("rxe_lab");
        }
    }

    @OnEveryPort
    void neitherClosingNorFailingToOpenLeavesAnythingBehind(LinkKind link, @TempDir Path directory) throws IOException {
        Settings settings = on(link).name("leaky")
                .address(InetAddress.ofLiteral("127.0.0.2"))
                .capture(directory.resolve("a.pcap"))
                .build();
        Runnable cycle = () -> {
            try (Device device = Rxe.open(settings)) {
                Endpoint.listen(device, Programs.SERVICE);
                assertThatThrownBy(() -> Rxe.open(settings)).hasMessageContaining("already owned by this process");
            }
        };
        cycle.run();
        long before = openDescriptors();

        for (int i = 0; i < 10; i++) {
            cycle.run();
        }

        assertThat(openDescriptors()).isLessThan(before + 10);
        Eventually.until(
                "the threads have ended",
                () -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().startsWith("leaky")));
    }

    @OnEveryPort
    void aConnectionOutlivesItsListenerWhosePortThenRefuses(LinkKind link) {
        try (Device server = Rxe.open(on(link).build());
                Device client = Rxe.open(on(link).build());
                Device latecomer = Rxe.open(on(link).build())) {
            Listener listener = Endpoint.listen(server, Programs.SERVICE);
            Endpoint near = Endpoint.beginConnect(client, Programs.SERVICE);
            Endpoint far = listener.accept(Eventually.TIMEOUT);
            near.awaitConnected(Eventually.TIMEOUT);
            listener.close();

            near.send(new byte[] {42});

            assertThat(far.receive(Eventually.TIMEOUT)).containsExactly(42);
            assertThatThrownBy(() -> Endpoint.connect(latecomer, Programs.SERVICE, Eventually.TIMEOUT))
                    .isInstanceOfSatisfying(
                            VerbsException.class, e -> assertThat(e.reason()).isEqualTo(VerbsException.Reason.REFUSED));
        }
    }

    @OnEveryPort
    void aCallbackMayCloseItsDevice(LinkKind link) {
        Settings fixed = on(link).address(InetAddress.ofLiteral("127.0.0.2")).build();
        var a = new RcSide(Rxe.open(fixed));
        var b = new RcSide(a.device);
        RcSide.connect(a, b);
        var closed = new CompletableFuture<Void>();
        a.cq.onReady(() -> {
            a.device.close();
            closed.complete(null);
        });

        a.qp.postSend(new SendRequest().write(b.region.remote()).signaled(true));

        assertThat(closed).succeedsWithin(Eventually.TIMEOUT);
        Rxe.open(fixed).close();
    }

    @OnEveryPort
    void aDeviceGoesOnAfterItsCallbackThrowsAnError(LinkKind link) {
        try (Device device = Rxe.open(on(link).build())) {
            var a = new RcSide(device);
            var b = new RcSide(device);
            RcSide.connect(a, b);
            var calls = new AtomicInteger();
            a.cq.onReady(() -> {
                calls.incrementAndGet();
                throw new AssertionError("expected by the test");
            });
            for (int round = 1; round <= 3; round++) {
                a.qp.postSend(new SendRequest().write(b.region.remote()).signaled(true));
                int expected = round;
                Eventually.until("the callback has run again", () -> calls.get() == expected);
            }
        }
    }

    @OnEveryPort
    void anInterruptedThreadCanPostWithoutHarmingTheSocket(LinkKind link) {
        try (Device device = Rxe.open(on(link).build())) {
            var a = new RcSide(device);
            var b = new RcSide(device);
            RcSide.connect(a, b);
            Thread.currentThread().interrupt();
            a.qp.postSend(new SendRequest().write(b.region.remote()).signaled(true));
            assertThat(Thread.interrupted()).isTrue();
            assertThat(a.cq.take(Eventually.TIMEOUT).succeeded()).isTrue();
        }
    }

    @OnEveryPort
    void aPersistentFlushIsAnsweredByTheDisksThread(LinkKind link, @TempDir Path folder) throws IOException {
        try (Device device = Rxe.open(on(link).build());
                var file = FileChannel.open(
                        folder.resolve("file"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE)) {
            var a = new RcSide(device);
            var b = new RcSide(device);
            RcSide.connect(a, b);
            b.qp.modify(new QpAttributes().access(Set.of(Access.FLUSH_PERSISTENT)));
            var region = b.pd.register(
                    file.map(FileChannel.MapMode.READ_WRITE, 0, 4096, Arena.ofAuto()), Access.FLUSH_PERSISTENT);
            a.qp.postSend(new SendRequest()
                    .flushRegion(region.remoteKey(), Set.of(Access.FLUSH_PERSISTENT))
                    .signaled(true));
            assertThat(a.cq.take(Eventually.TIMEOUT).succeeded()).isTrue();
        }
    }

    @OnEveryPort
    void explainingAFailureSendsNothingAndAlwaysSaysTheSame(LinkKind link) {
        try (Device device = Rxe.open(on(link).build())) {
            WorkCompletion failure;
            String text;
            try (Device peer = Rxe.open(on(link).build())) {
                var lost = new RcSide(device);
                lost.connect(peer.gids().getFirst(), 0x123, 8, 0);
                lost.qp.postSend(new SendRequest().signaled(true));
                failure = lost.cq.take(Eventually.TIMEOUT);
                text = failure.explain();
                assertThat(text).contains("RETRY_EXC_ERR", "Check that the destination GID and QPN");

                // The peer reads its socket in order, so this completion shows that it has seen all before it.
                var a = new RcSide(device);
                var b = new RcSide(peer);
                RcSide.connect(a, b);
                a.qp.postSend(new SendRequest().write(b.region.remote()).signaled(true));
                a.cq.take(Eventually.TIMEOUT).orThrow();
                assertThat(peer.counters()).containsEntry("drop_malformed", 0L);
            }
            assertThat(failure.explain()).isEqualTo(text);
        }
    }

    @Test
    void theNthCreateFailsWhenThePlanSaysSo() {
        try (Device device = Rxe.open(
                on(LinkKind.AUTO).faults(FaultPlan.parse("fail=create:nth=2")).build())) {
            device.allocatePd();
            assertThatThrownBy(() -> device.createCq(1)).isInstanceOf(VerbsException.class);
            assertThat(device.createCq(1).capacity()).isPositive();
        }
    }
}

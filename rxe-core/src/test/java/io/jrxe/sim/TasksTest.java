package io.jrxe.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.Rxe;
import io.jrxe.config.FaultPlan;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.Transfer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TasksTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final Duration FOR_EVER = ChronoUnit.FOREVER.getDuration();
    private static final InetSocketAddress ADDRESS = new InetSocketAddress("10.0.0.1", 7471);
    private static final InetSocketAddress LOOPBACK = new InetSocketAddress(InetAddress.getLoopbackAddress(), 7471);

    private final Simulation simulation = new Simulation(1);
    private final Device a = simulation.addDevice();
    private final Device b = simulation.addDevice();
    private final List<String> history = new ArrayList<>();

    @AfterEach
    void close() {
        simulation.close();
    }

    @Test
    void sleepsAndTimersUseVirtualTime() {
        Task task = simulation.spawn(() -> {
            simulation.sleep(Duration.ofHours(2));
            history.add("slept " + simulation.elapsed());
            a.sleep(Duration.ofHours(2));
            history.add("slept " + simulation.elapsed());
        });
        var _ = a.schedule(Duration.ofHours(3), () -> history.add("timer " + simulation.elapsed()));
        a.schedule(Duration.ofHours(1), () -> history.add("cancelled")).cancel(false);
        assertThat(task.isDone()).isFalse();

        task.join();
        assertThat(history).containsExactly("slept PT2H", "timer PT3H", "slept PT4H");
    }

    @Test
    void tasksWaitForEachOtherThroughAFutureAConditionAndAJoin() {
        var future = new CompletableFuture<Void>();
        Task first = simulation.spawn(() -> {
            assertThat(a.await(future, Duration.ofSeconds(1))).isFalse();
            assertThat(a.await(future, FOR_EVER)).isTrue();
            history.add("future");
        });
        Task second = simulation.spawn(() -> {
            assertThat(simulation.advanceUntil(() -> !history.isEmpty(), TIMEOUT))
                    .isTrue();
            history.add("condition");
        });
        Task third = simulation.spawn(() -> {
            assertThat(simulation.advanceUntil(() -> history.size() == 2, TIMEOUT))
                    .isTrue();
            first.join();
            second.join();
            history.add("join " + simulation.elapsed());
        });
        simulation.advance(Duration.ofSeconds(5));
        future.complete(null);

        third.join();
        assertThat(history).containsExactly("future", "condition", "join PT5S");
    }

    @Test
    void twentyTasksGiveOneHistoryAndCaptureForOneSeedEvenOnALoadedMachine(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("run.pcap");
        List<String> first = runTwentyTasks(7, file);
        byte[] capture = Files.readAllBytes(file);
        assertThat(first).hasSize(10 * 3 * 2);

        var isLoaded = new AtomicBoolean(true);
        try {
            for (int run = 1; run < 100; run++) {
                if (run == 90) {
                    startLoad(isLoaded);
                }
                assertThat(runTwentyTasks(7, file)).isEqualTo(first);
                assertThat(Arrays.mismatch(Files.readAllBytes(file), capture)).isEqualTo(-1);
            }
        } finally {
            isLoaded.set(false);
        }
    }

    private static void startLoad(AtomicBoolean isLoaded) {
        for (int i = 0; i < 2 * Runtime.getRuntime().availableProcessors(); i++) {
            Thread.ofPlatform().daemon().start(() -> {
                while (isLoaded.get()) {
                    Thread.onSpinWait();
                }
            });
        }
    }

    private static List<String> runTwentyTasks(long seed, Path capture) {
        List<String> history = new ArrayList<>();
        try (var world = new Simulation(seed)) {
            world.capture(capture);
            world.faults(FaultPlan.parse("loss=5%,jitter=3us"));
            var listener = Endpoint.listen(world.addDevice(), ADDRESS);
            List<Task> clients = new ArrayList<>();
            for (int i = 0; i < 10; i++) {
                int number = i;
                world.spawn(() -> {
                    Endpoint client = listener.accept(TIMEOUT);
                    for (byte[] bytes = client.receive(FOR_EVER); bytes != null; bytes = client.receive(FOR_EVER)) {
                        history.add("server " + number + " got " + bytes[0] + " at " + world.elapsed());
                        client.send(bytes);
                    }
                });
                clients.add(world.spawn(() -> {
                    try (var device = Rxe.open();
                            var server = Endpoint.connect(device, ADDRESS, TIMEOUT)) {
                        for (int round = 0; round < 3; round++) {
                            server.send(new byte[] {(byte) number});
                            history.add("client got " + server.receive(TIMEOUT)[0] + " at " + world.elapsed());
                        }
                    }
                }));
            }
            clients.forEach(Task::join);
        }
        return history;
    }

    @Test
    void theSeedAlonePicksAmongTasksThatCanRun() {
        Set<List<Integer>> orders = new HashSet<>();
        for (int seed = 0; seed < 20; seed++) {
            List<Integer> order = new ArrayList<>();
            try (var world = new Simulation(seed)) {
                IntStream.range(0, 20).forEach(i -> world.spawn(() -> order.add(i)));
                assertThat(world.advanceUntilIdle(Duration.ZERO)).isTrue();
            }
            assertThat(order).hasSize(20);
            orders.add(order);
        }
        assertThat(orders).hasSize(20);
    }

    @Test
    void anExceptionInATaskFailsTheDrivingCallAtOnce() {
        var bug = new IllegalStateException("a bug");
        simulation.spawn(a, () -> {
            a.sleep(Duration.ofMillis(3));
            throw bug;
        });

        assertThatThrownBy(() -> simulation.advance(TIMEOUT))
                .isInstanceOf(AssertionError.class)
                .hasMessage("Task 1 on sim1 failed at 0.003000 s: " + bug)
                .hasCause(bug);
        assertThat(simulation.elapsed()).isEqualTo(Duration.ofMillis(3));
    }

    @Test
    void anExceptionInACallbackFailsTheDrivingCall() {
        var channel = a.createCmChannel();
        var id = channel.createId(PortSpace.TCP);
        id.bind(ADDRESS);
        id.listen(1);
        channel.onReady(() -> {
            throw new NullPointerException("a bug in my handler");
        });
        Endpoint.beginConnect(b, ADDRESS);

        assertThatThrownBy(() -> simulation.advance(Duration.ofMillis(100))).hasMessage("a bug in my handler");
    }

    @Test
    void aCallbacksExceptionCannotBeCaughtByTheTaskOrCallThatRanIt() {
        Runnable callback = () -> {
            throw new NullPointerException("a bug");
        };
        assertThatThrownBy(() -> a.schedule(Duration.ZERO, callback)).isInstanceOf(AssertionError.class);

        Task task = simulation.spawn(() -> {
            try {
                var _ = a.schedule(Duration.ZERO, callback);
            } catch (Throwable _) {
                history.add("caught");
            }
            history.add("went on");
        });
        assertThatThrownBy(task::join).hasMessageContainingAll("A callback failed", "a bug");
        assertThat(history).isEmpty();
    }

    @Test
    void aDeadlockIsReportedWithEveryStack() {
        var listener = Endpoint.listen(a, ADDRESS);
        simulation.spawn(a, () -> serverThatListensFirst(listener.accept(FOR_EVER)));
        Task client = simulation.spawn(b, () -> clientThatListensFirst(Endpoint.connect(b, ADDRESS, FOR_EVER)));

        assertThatThrownBy(client::join)
                .hasMessageContainingAll(
                        "deadlocked",
                        "Task 1 on sim1 waits",
                        "serverThatListensFirst",
                        "Task 2 on sim2 waits",
                        "clientThatListensFirst",
                        "Endpoint.receive")
                .hasMessageNotContaining("Semaphore");
        assertThatThrownBy(() -> client.join(TIMEOUT))
                .hasMessageContainingAll("Task 2 on sim2 did not end within 60000 ms", "serverThatListensFirst");
    }

    private static void serverThatListensFirst(Endpoint client) {
        client.receive(FOR_EVER);
    }

    private static void clientThatListensFirst(Endpoint server) {
        server.receive(FOR_EVER);
    }

    @Test
    void aTaskThatBlocksOnTheLockOfAWaitingOneIsReportedWithBothStacks() {
        Runnable body = () -> {
            synchronized (history) {
                simulation.sleep(TIMEOUT);
            }
        };
        simulation.spawn(body);
        simulation.spawn(body);

        assertThatThrownBy(() -> simulation.advance(TIMEOUT))
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll("blocked outside the simulation", "is stuck", "waits", "Simulation.sleep");
        assertThatThrownBy(() -> simulation.advance(TIMEOUT)).hasMessageContaining("blocked outside");
    }

    @Test
    void closingEndsTheThreadsOfWaitingTasks() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        simulation.spawn(() -> {
            threads.add(Thread.currentThread());
            try (var listener = Endpoint.listen(a, ADDRESS)) {
                listener.accept(FOR_EVER);
            }
        });
        assertThat(simulation.advanceUntilIdle(TIMEOUT)).isTrue();

        simulation.close();
        assertThat(threads.getFirst().join(TIMEOUT)).isTrue();
    }

    @Test
    void aTestThatNeverLetsItsTasksRunFails() {
        simulation.spawn(() -> history.add("ran"));

        assertThatThrownBy(simulation::close).hasMessageContaining("before any of its tasks had run");
    }

    static Stream<Arguments> spins() {
        return Stream.of(
                        "isDone",
                        "receive",
                        "poll",
                        "pollZero",
                        "cqZero",
                        "cq",
                        "channelZero",
                        "isConnected",
                        "state",
                        "sleep",
                        "advance",
                        "await",
                        "task")
                .flatMap(how -> Stream.of(Arguments.of(how, false), Arguments.of(how, true)));
    }

    @ParameterizedTest
    @MethodSource("spins")
    void aBusyLoopEnds(String how, boolean inTask) {
        var listener = Endpoint.listen(a, ADDRESS);
        var client = Endpoint.beginConnect(b, ADDRESS);
        var server = listener.accept(TIMEOUT);
        client.awaitConnected(TIMEOUT);
        Node from = Node.on(a);
        from.connect(simulation, Node.on(b));
        // The key is wrong, so the QP ends in ERR.
        from.post(new SendRequest().write(0, 1).addInline(new byte[1]));
        var batch = from.cq().newBatch(1);
        Transfer transfer = client.send(new byte[1]);
        var timer = b.schedule(Duration.ofMillis(1), client::close);
        Task other = simulation.spawn(() -> simulation.sleep(Duration.ofMillis(1)));
        var channel = a.createCmChannel();
        var id = channel.createId(PortSpace.TCP);
        id.resolve(new InetSocketAddress("10.0.0.2", 1));
        id.connect(new ConnectionParams().qpNumber(99));
        BooleanSupplier isDone = switch (how) {
            case "isDone" -> transfer::isDone;
            case "receive" -> () -> hasReceived(server);
            case "poll" -> () -> server.poll() != null;
            case "pollZero" -> () -> server.poll(Duration.ZERO) != null;
            case "cqZero" -> () -> from.cq().poll(batch, Duration.ZERO) > 0;
            case "cq" -> () -> from.cq().poll(batch) > 0;
            case "channelZero" -> () -> channel.poll(Duration.ZERO) != null;
            case "isConnected" -> () -> !server.isConnected();
            case "state" -> () -> from.qp().state() == QpState.ERR;
            case "sleep" -> () -> after(() -> a.sleep(Duration.ZERO), timer);
            case "advance" -> () -> after(() -> simulation.advance(Duration.ZERO), timer);
            case "await" -> () -> a.await(timer, Duration.ZERO);
            default -> other::isDone;
        };
        Runnable spin = () -> assertThat(IntStream.range(0, 20_000).anyMatch(_ -> isDone.getAsBoolean()))
                .isTrue();

        if (inTask) {
            simulation.spawn(spin).join();
        } else {
            spin.run();
        }
        other.join();
    }

    @Test
    @Tag("slow")
    void aLoopOnAConnectionThatNeverEndsIsReported() {
        var listener = Endpoint.listen(a, ADDRESS);
        Endpoint.beginConnect(b, ADDRESS);
        var server = listener.accept(TIMEOUT).awaitConnected(TIMEOUT);
        simulation.crash(b);

        assertThatThrownBy(() -> {
                    while (server.isConnected()) {
                        Thread.onSpinWait();
                    }
                })
                .hasMessageContaining("polling can never end");
    }

    private static boolean after(Runnable wait, CompletableFuture<Void> future) {
        wait.run();
        return future.isDone();
    }

    private static boolean hasReceived(Endpoint endpoint) {
        try {
            return endpoint.receive(Duration.ZERO) != null;
        } catch (VerbsException _) {
            return false;
        }
    }

    @Test
    void severalTasksShareOneEndpoint() {
        var listener = Endpoint.listen(a, ADDRESS);
        var client = Endpoint.beginConnect(b, ADDRESS);
        simulation.faults(FaultPlan.parse("loss=10%"));
        for (int i = 0; i < 30; i++) {
            simulation.spawn(() -> client.send(new byte[1]).await(TIMEOUT));
        }
        var server = listener.accept(TIMEOUT);
        List<Task> receivers = Stream.generate(() -> simulation.spawn(() -> {
                    for (int i = 0; i < 10; i++) {
                        history.add("got " + server.receive(TIMEOUT).length);
                    }
                }))
                .limit(3)
                .toList();

        receivers.forEach(Task::join);
        assertThat(simulation.advanceUntilIdle(TIMEOUT)).isTrue();
        assertThat(history).hasSize(30);
        assertThat(simulation.toString()).contains("tasks=0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "0.0.0.0"})
    void devicesThatTasksOpenReachEachOtherOnLoopback(String listenOn) {
        Runnable server = () -> {
            try (var device = Rxe.open();
                    var listener = Endpoint.listen(device, new InetSocketAddress(listenOn, 7471));
                    var client = listener.accept(TIMEOUT)) {
                history.add(device.name() + " got " + client.receive(TIMEOUT).length);
            }
        };
        simulation.spawn(a, server);
        simulation
                .spawn(() -> {
                    try (var device = Rxe.open()) {
                        try (var connection = Endpoint.connect(device, LOOPBACK, TIMEOUT)) {
                            connection.send(new byte[3]).await(TIMEOUT);
                        }
                        device.sleep(Duration.ofMillis(1));
                        assertThatThrownBy(() -> Endpoint.connect(device, LOOPBACK, TIMEOUT))
                                .hasMessageContaining("nothing listens");
                        history.add(device.name());
                    }
                })
                .join();

        assertThat(history).containsExactly("sim1 got 3", "sim3");
    }

    @Test
    void twoTasksCannotListenOnOneLoopbackPortButCanOnTheWildcard() {
        simulation
                .spawn(() -> {
                    Endpoint.listen(Rxe.open(), new InetSocketAddress(7471));
                    Endpoint.listen(Rxe.open(), new InetSocketAddress(7471));
                    assertThatThrownBy(() -> Endpoint.listen(Rxe.open(), LOOPBACK))
                            .hasMessageContaining("is taken");
                })
                .join();
    }
}

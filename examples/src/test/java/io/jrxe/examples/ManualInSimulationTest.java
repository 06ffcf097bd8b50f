package io.jrxe.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.FaultSearch;
import io.jrxe.sim.SearchFailure;
import io.jrxe.verbs.endpoint.Endpoint;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.commons.support.ReflectionSupport;

/** Runs the programs and tests of the manual, as they are printed there. */
class ManualInSimulationTest {
    private static final Path API = Path.of("../docs/api.md");
    private static final Path SIMULATOR = Path.of("../docs/simulator.md");
    private static final FaultPlan LOSS = FaultPlan.parse("loss=10%");
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    @TempDir
    Path folder;

    @Test
    void theEchoServerAndClientRunUnchangedUnderLoss() throws Exception {
        Class<?> server = load(blockWith(API, "var client = listener.accept(timeout)"));
        Class<?> client = load(blockWith(API, "var server = Endpoint.connect(device"));
        var dropped = new AtomicLong();
        var printed = new ByteArrayOutputStream();
        PrintStream out = System.out;
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            new FaultSearch().seeds(1, 30).faults(LOSS).run(simulation -> {
                simulation.spawn(() -> call(server, "main"));
                simulation.spawn(() -> call(client, "main")).join();
                dropped.addAndGet(simulation.counters().get("dropped"));
            });
        } finally {
            System.setOut(out);
        }

        assertThat(printed.toString(UTF_8).lines()).hasSize(30).containsOnly("hello");
        assertThat(dropped).hasValueGreaterThan(10);
    }

    @Test
    void theServerWithCallbacksServesClientsThatSendAheadAndThenLetsThemGo() throws Exception {
        Class<?> server = load(blockWith(API, "listener.onReady"));
        var address = new InetSocketAddress("10.0.0.1", 7471);
        new FaultSearch().seeds(1, 10).faults(LOSS).run(simulation -> {
            call(server, "serve", Endpoint.listen(simulation.addDevice(), address));
            var device = simulation.addDevice();
            Runnable client = () -> {
                try (var connection = Endpoint.connect(device, address, TIMEOUT)) {
                    IntStream.range(0, 60).forEach(length -> connection.send(new byte[length]));
                    IntStream.range(0, 60)
                            .forEach(length ->
                                    assertThat(connection.receive(TIMEOUT)).hasSize(length));
                }
            };
            Stream.generate(() -> simulation.spawn(client)).limit(3).toList().forEach(task -> task.join(TIMEOUT));
            assertThat(simulation.advanceUntilIdle(Duration.ofHours(1))).isTrue();
        });
    }

    @Test
    void theFirstTestPasses() throws Exception {
        call(load(blockWith(SIMULATOR, "class EchoTest")), "echoesUnderLoss");
    }

    @Test
    void thePlantedBugGivesTheReportThatTheManualShowsAndItsFixPasses() throws Exception {
        ManualBlock block = blockWith(SIMULATOR, "class PlantedBugTest");
        Class<?> planted = load(block);

        SearchFailure failure = catchThrowableOfType(SearchFailure.class, () -> call(planted, "eachEntryIsLoggedOnce"));
        Files.delete(failure.capture().orElseThrow());
        assertThat(failure.plan().orElseThrow().rules()).hasSize(2);
        assertThat(Files.readAllLines(SIMULATOR))
                .containsSubsequence(failure.getMessage()
                        .lines()
                        .filter(line -> !line.startsWith("Capture:"))
                        .toList());

        String fixed = block.code()
                .replace("new ArrayList", "new java.util.LinkedHashSet")
                .replace("1000", "100");
        call(load(new ManualBlock(block.page(), block.line(), fixed)), "eachEntryIsLoggedOnce");
    }

    private static ManualBlock blockWith(Path page, String text) throws IOException {
        return ManualBlock.of(page).stream()
                .filter(block -> block.code().contains(text))
                .findFirst()
                .orElseThrow();
    }

    private Class<?> load(ManualBlock block) throws IOException, ClassNotFoundException {
        Path classes = Files.createTempDirectory(folder, "block");
        block.compile(classes);
        return new URLClassLoader(
                        new URL[] {classes.toUri().toURL()}, getClass().getClassLoader())
                .loadClass(block.className());
    }

    /** Calls a method on a new instance, and throws what that throws. */
    private static void call(Class<?> type, String name, Object... arguments) {
        var method = Stream.of(type.getDeclaredMethods())
                .filter(each -> each.getName().equals(name))
                .findFirst()
                .orElseThrow();
        ReflectionSupport.invokeMethod(method, ReflectionSupport.newInstance(type), arguments);
    }
}

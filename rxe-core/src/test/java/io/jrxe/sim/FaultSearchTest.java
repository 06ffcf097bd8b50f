package io.jrxe.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.FaultRule;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.endpoint.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FaultSearchTest {
    static final FaultPlan LOSS = FaultPlan.parse("loss=10%");

    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final InetSocketAddress ADDRESS = new InetSocketAddress("10.0.0.1", 7471);

    @TempDir
    Path directory;

    /** Fails only if the first packets of messages 20 and 70 are both lost, of some 250 packets. */
    static void twoLateMessages(Simulation simulation) {
        Device serverDevice = simulation.addDevice();
        Device clientDevice = simulation.addDevice();
        List<Duration> sentAt = new ArrayList<>();
        simulation.spawn(serverDevice, () -> {
            var client = Endpoint.listen(serverDevice, ADDRESS).accept(TIMEOUT);
            Set<Integer> late = new HashSet<>();
            for (byte[] message = client.receive(TIMEOUT); message != null; message = client.receive(TIMEOUT)) {
                if (simulation.elapsed().minus(sentAt.get(message[0])).compareTo(Simulation.LATENCY.multipliedBy(2))
                        > 0) {
                    late.add((int) message[0]);
                }
                if (late.containsAll(List.of(20, 70))) {
                    throw new IllegalStateException("The planted bug");
                }
            }
        });
        simulation
                .spawn(clientDevice, () -> {
                    try (var server = Endpoint.connect(clientDevice, ADDRESS, TIMEOUT)) {
                        for (byte i = 0; i < 100; i++) {
                            sentAt.add(simulation.elapsed());
                            server.send(new byte[] {i}).await(TIMEOUT);
                        }
                    }
                })
                .join();
    }

    private SearchFailure failureOf(FaultSearch search, FaultSearch.Scenario scenario) {
        search.captureTo(directory.resolve("failure.pcap"));
        return catchThrowableOfType(SearchFailure.class, () -> search.run(scenario));
    }

    @Test
    void aBugThatNeedsTwoLostPacketsIsShrunkToThoseAndThePlanAloneReproducesIt() throws IOException {
        SearchFailure failure =
                failureOf(new FaultSearch().seeds(1, 2000).faults(LOSS), FaultSearchTest::twoLateMessages);

        // Message 70 is the 72nd SEND, because message 20 was sent twice.
        FaultPlan plan = failure.plan().orElseThrow();
        assertThat(plan)
                .hasToString("drop=send:from=10.0.0.2:to=10.0.0.1:nth=21,drop=send:from=10.0.0.2:to=10.0.0.1:nth=72");
        assertThat(failure)
                .hasMessageContainingAll(
                        "Seed " + failure.seed() + " fails",
                        "The planted bug",
                        "It needs 2 of its",
                        "s  drop 10.0.0.2 > 10.0.0.1 RC_SEND_ONLY",
                        plan.toString(),
                        "failure.pcap")
                .hasRootCauseMessage("The planted bug");

        Path again = directory.resolve("again.pcap");
        try (var simulation = new Simulation(failure.seed())) {
            simulation.capture(again);
            simulation.faults(FaultPlan.parse(plan.toString()));
            assertThatThrownBy(() -> twoLateMessages(simulation)).hasRootCauseMessage("The planted bug");
        }
        assertThat(again).hasBinaryContent(Files.readAllBytes(failure.capture().orElseThrow()));
        assertThatThrownBy(() -> new FaultSearch().replay(12345, plan, FaultSearchTest::twoLateMessages))
                .hasRootCauseMessage("The planted bug");
        for (FaultRule rule : plan.rules()) {
            new FaultSearch()
                    .replay(failure.seed(), FaultPlan.builder().rule(rule).build(), FaultSearchTest::twoLateMessages);
        }
    }

    @Test
    void everySeedRunsOnceIfNoneFails() {
        List<Long> seeds = new ArrayList<>();
        new FaultSearch().seeds(-1, 3).run(simulation -> seeds.add(simulation.seed()));

        assertThat(seeds).containsExactly(-1L, 0L, 1L);
        assertThatThrownBy(() -> new FaultSearch().seeds(1, 0)).hasMessageContaining("at least 1 seed");
    }

    @ParameterizedTest
    @CsvSource({
        "duplicate=20%, duplicated, DUPLICATE",
        "reorder=20%, reordered, REORDER",
        "corrupt=20%, corrupted, CORRUPT",
        "jitter=2us, delayed, DELAY"
    })
    void everyKindOfRandomFaultBecomesARule(String plan, String counter, FaultRule.Action action) {
        SearchFailure failure = failureOf(new FaultSearch().faults(FaultPlan.parse(plan)), simulation -> {
            write(simulation, simulation.addDevice(), simulation.addDevice());
            assertThat(simulation.counters()).containsEntry(counter, 0L);
        });

        assertThat(failure.plan().orElseThrow().rules())
                .singleElement()
                .extracting(FaultRule::action)
                .isEqualTo(action);
    }

    private static void write(Simulation simulation, Device from, Device to) {
        Node sender = Node.on(from);
        Node receiver = Node.on(to);
        sender.connect(simulation, receiver);
        sender.write(receiver, Node.REGION_BYTES).orThrow();
    }

    @Test
    void faultsThatTheScenarioAppliesAreShrunkTooAcrossARestart() {
        FaultSearch.Scenario scenario = simulation -> {
            Device a = simulation.addDevice();
            Device b = simulation.addDevice();
            simulation.faults(LOSS);
            write(simulation, a, b);
            long before = simulation.counters().get("dropped");
            simulation.faults(a, FaultPlan.parse("loss=20%"));
            write(simulation, simulation.restart(a), b);
            assertThat(simulation.counters()).containsEntry("dropped", before);
        };
        SearchFailure failure = failureOf(new FaultSearch().faults(FaultPlan.parse("delay=1us")), scenario);

        FaultPlan plan = failure.plan().orElseThrow();
        assertThat(plan.toString()).matches("delay=1us,drop=[^,]*");
        assertThatThrownBy(() -> new FaultSearch().replay(failure.seed(), plan, scenario))
                .isInstanceOf(SearchFailure.class);
        new FaultSearch().replay(failure.seed(), FaultPlan.none(), scenario);
    }

    @Test
    void shrinkingStaysWithTheFailureThatWasFound() {
        SearchFailure failure = failureOf(new FaultSearch().faults(FaultPlan.parse("loss=30%")), simulation -> {
            write(simulation, simulation.addDevice(), simulation.addDevice());
            if (simulation.counters().get("dropped") >= 3) {
                throw new IOException("found first");
            }
            throw new IOException("another bug");
        });

        assertThat(failure).hasRootCauseMessage("found first");
        assertThat(failure.plan().orElseThrow().rules()).hasSize(3);
    }

    @Test
    void aRuleOfTheSearchsOwnPlanEndsInTheReplayWhenTheScenarioEndsIt() {
        var search = new FaultSearch().faults(FaultPlan.parse("drop=write:from=10.0.0.1"));
        SearchFailure failure = failureOf(search, simulation -> {
            simulation.faults(LOSS);
            write(simulation, simulation.addDevice(), simulation.addDevice());
            assertThat(simulation.counters()).containsEntry("dropped", 0L);
        });

        assertThat(failure).hasMessageContaining("It needs 1 of its");
    }

    @Test
    void aFailureThatNeedsNoFaultSaysSo() {
        SearchFailure failure = failureOf(new FaultSearch().faults(LOSS), simulation -> {
            write(simulation, simulation.addDevice(), simulation.addDevice());
            throw new AssertionError("always");
        });

        assertThat(failure).hasMessageContainingAll("Seed 1 fails: always", "needs none");
        assertThat(failure.plan()).contains(FaultPlan.none());
    }

    @Test
    void shrinkingStopsAtItsLimitWithAPlanThatStillFails() {
        SearchFailure failure = failureOf(new FaultSearch().faults(LOSS).shrinkLimit(Duration.ZERO), simulation -> {
            write(simulation, simulation.addDevice(), simulation.addDevice());
            assertThat(simulation.counters().get("dropped")).isLessThan(2);
        });

        assertThat(failure).hasMessageContainingAll("at most", "time limit");
        assertThat(failure.plan().orElseThrow().rules()).hasSizeGreaterThan(1);
    }

    @Test
    void aScenarioThatKeepsStateIsReportedAsSuch() {
        var runs = new AtomicInteger();
        SearchFailure failure = failureOf(
                new FaultSearch(), _ -> assertThat(runs.incrementAndGet()).isNotEqualTo(3));

        assertThat(failure).hasMessageContainingAll("Seed 3 fails", "something besides its seed");
        assertThat(failure.plan()).isEmpty();
    }
}

package io.jrxe.tools.conform;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.sim.Simulation;
import io.jrxe.tools.conform.scenario.Scenario;
import io.jrxe.tools.conform.session.Rule;
import io.jrxe.tools.conform.session.Target.Renewal;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The scenarios on virtual time: right devices pass them, and each planted bug is named by its rule. */
class ScenariosTest {
    private static Function<Simulation, SimulatedRun.DeviceUnderTest> device(String name) {
        return simulation -> name.equals("model")
                ? new ModelDevice(simulation, null)
                : new JrxeUnderTest(simulation, name.equals("strict"));
    }

    @ParameterizedTest
    @CsvSource({
        "strict,NEVER,1",
        "adaptive,NEVER,1",
        "model,NEVER,1",
        "strict,FOR_EACH_SCENARIO,1",
        "adaptive,FOR_EACH_SCENARIO,1",
        "adaptive,NEVER,100",
        "model,NEVER,100"
    })
    void aRightDevicePassesEveryScenario(String name, Renewal renewal, double timeScale) {
        List<Result> results = Stream.of(Profile.values())
                .flatMap(profile ->
                        SimulatedRun.run(device(name), profile, renewal, Integer.MAX_VALUE, timeScale).stream())
                .toList();

        assertThat(SimulatedRun.failures(results)).isEmpty();
        assertThat(Scenario.all().stream()
                        .map(Scenario::name)
                        .filter(scenario -> !SimulatedRun.passed(results).contains(scenario)))
                .containsExactly("responder.icrc.covers-ip-id");
    }

    /** Later failures may follow from the first, under other rules. */
    @ParameterizedTest
    @EnumSource
    void theFirstFailureOfAPlantedBugNamesItsRule(Bug bug) {
        List<Result> results = SimulatedRun.run(
                simulation -> new ModelDevice(simulation, bug),
                bug.profile,
                Renewal.AFTER_A_FAILURE,
                Integer.MAX_VALUE,
                1);

        assertThat(SimulatedRun.failures(results)).first().asString().contains("[" + bug.rule.id() + "]");
    }

    @Test
    void everyRuleHasAPlantedBugAndEveryScenarioItsOwnName() {
        assertThat(Stream.of(Bug.values()).map(bug -> bug.rule)).contains(Rule.values());
        assertThat(Scenario.all()).extracting(Scenario::name).doesNotHaveDuplicates();
    }

    @Test
    void oneConnectionIsBroughtBackInStepAfterAFailureAndIsUsedUpLast() {
        List<Result> results = SimulatedRun.run(
                simulation -> new ModelDevice(simulation, Bug.NAKS_EVERY_PACKET_AFTER_GAP),
                Profile.SERVES_WRITES,
                Renewal.NEVER,
                1,
                1);

        assertThat(SimulatedRun.failures(results))
                .singleElement()
                .asString()
                .startsWith("responder.gap.one-nak [one-nak] expected nothing; actual ACK [PSN");
        assertThat(SimulatedRun.passed(results))
                .contains("responder.wrap.requests-and-duplicate", "responder.rnr.send")
                .endsWith("responder.opcode.middle-without-first");
        assertThat(results)
                .anyMatch(result -> result instanceof Result.Skipped skipped
                        && skipped.reason().equals("There is no other QP."));
    }

    @Test
    void aWrongIcrcIsReportedOnceWithItsMistake() {
        List<Result> results =
                SimulatedRun.run(simulation -> new ModelDevice(simulation, Bug.ICRC_BYTES_SWAPPED), Profile.SERVES_ALL);

        assertThat(SimulatedRun.failures(results))
                .singleElement()
                .asString()
                .contains("Expected ICRC 0x", "bytes swapped");
    }
}

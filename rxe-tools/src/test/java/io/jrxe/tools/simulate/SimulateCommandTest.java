package io.jrxe.tools.simulate;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.FaultPlan;
import io.jrxe.tools.Invocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulateCommandTest {
    @TempDir
    Path directory;

    @Test
    void aRangeOfSeedsEndsWithASummary() {
        Invocation run = Invocation.run("simulate", "--seed", "5", "--runs", "20");

        assertThat(run.status()).as(run.err()).isZero();
        assertThat(run.out()).contains("Seeds 5 to 24 passed", "RC requests", "fetch_and_add", "fuzz calls", "dropped");
        assertThat(run.out()).contains("scenarios", "many to one");
    }

    @Test
    void aGivenPlanReplacesTheSeedsOwn() {
        Invocation run = Invocation.run("simulate", "--runs", "5", "--faults", "duplicate=50%");

        assertThat(run.out()).contains("duplicated").doesNotContain("dropped");
    }

    @Test
    void anotherProcessCapturesTheSameBytes() throws IOException {
        Path here = directory.resolve("here.pcap");
        Path there = directory.resolve("there.pcap");
        assertThat(Invocation.run("simulate", "--seed", "7", "--capture", here.toString())
                        .status())
                .isZero();
        try (Invocation child = Invocation.fork(Map.of(), "simulate", "--seed", "7", "--capture", there.toString())) {
            assertThat(child.status()).isZero();
        }
        assertThat(Files.size(here)).isGreaterThan(1000);
        assertThat(there).hasSameBinaryContentAs(here);
    }

    @Test
    void aFailureNamesTheCommandThatReplaysIt() {
        List<String> report =
                SimulateCommand.failureReport(41, FaultPlan.parse("loss=1%"), new AssertionError("Byte 3 is wrong."));

        assertThat(report.getFirst()).isEqualTo("Seed 41 failed. Byte 3 is wrong.");
        assertThat(report.getLast()).isEqualTo("  jrxe simulate --seed 41 --faults loss=1%");
    }

    @ParameterizedTest
    @CsvSource({
        "--runs, 0, at least 1",
        "--faults, loss=5, not a percentage",
        "--capture, /no/such/place.pcap, /no/such"
    })
    void aWrongValueIsRefusedBeforeAnySeedRuns(String flag, String value, String complaint) {
        Invocation run = Invocation.run("simulate", flag, value);

        assertThat(run.status()).isNotZero();
        assertThat(run.err()).contains(complaint).doesNotContain("Seed", "\tat ");
    }
}

package io.jrxe.tools.simulate;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.Invocation;
import io.jrxe.tools.cli.Streams;
import io.jrxe.workload.Workload;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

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
    void aFailureIsShrunkAndNamesTheCommandThatReplaysIt() throws Exception {
        Path capture = directory.resolve("failure.pcap");
        List<String> report = failureOf("--runs", "50", "--faults", "loss=20%", "--capture", capture.toString());

        assertThat(report.getFirst()).matches("Seed \\d+ failed. Too many drops.");
        assertThat(report).contains("Its capture is " + capture + ".", "Replay it, with 2 of its random faults:");
        assertThat(Files.size(capture)).isGreaterThan(1000);
        assertThat(report.getLast())
                .matches("  jrxe simulate --seed \\d+ --faults loss=20% --replay '?drop=[^,]+,drop=[^,]+");

        String[] flags = report.getLast()
                .replace("  jrxe simulate ", "")
                .replace("'", "")
                .split(" ");
        assertThat(failureOf(flags).getFirst()).isEqualTo(report.getFirst());
    }

    @Test
    void aReplayHasNoRandomFaults() {
        Invocation run = Invocation.run("simulate", "--faults", "loss=50%", "--replay", "none");

        assertThat(run.out()).contains("Seed 1 passed").doesNotContain("dropped");
    }

    /** Runs the command on the workload with one more check, which two lost packets break. */
    private static List<String> failureOf(String... flags) throws Exception {
        var command = new SimulateCommand((simulation, plan) -> {
            Map<String, Long> coverage = Workload.run(simulation, plan);
            if (simulation.counters().get("dropped") >= 2) {
                throw new AssertionError("Too many drops.");
            }
            return coverage;
        });
        var commandLine = new CommandLine(command);
        commandLine.parseArgs(flags);
        var errors = new StringWriter();
        var streams = new Streams(
                InputStream.nullInputStream(), new PrintWriter(Writer.nullWriter()), new PrintWriter(errors, true));
        assertThat(command.execute(commandLine.getCommandSpec(), streams)).isEqualTo(1);
        return errors.toString()
                .lines()
                .filter(line -> !line.endsWith("seeds passed"))
                .toList();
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

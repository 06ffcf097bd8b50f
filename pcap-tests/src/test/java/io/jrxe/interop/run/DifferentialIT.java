package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.TestProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Runs {@code src/test/c/differential} on Linux and on the daemon, and compares what it saw. */
class DifferentialIT extends RunTestBase {
    private static final long FIRST_SEED = Long.getLong("differential.firstSeed", 0);
    private static final int SEEDS = Integer.getInteger("differential.seeds", 500);

    /** Few enough that one run stays well within a program's deadline. */
    private static final int SEEDS_PER_RUN = 250;

    private static final Path RULES = Path.of("src/test/resources/deliberate-differences.txt");

    DifferentialIT() {
        super(Backend.DAEMON, Addressing.INTERFACE);
    }

    @BeforeAll
    static void compile() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("src/test/c/differential"))) {
            Stream<String> others =
                    files.map(Path::toString).filter(file -> file.endsWith(".c") && !file.endsWith("/differential.c"));
            compileForEverySide(
                    "differential/differential.c",
                    Stream.concat(Stream.of("-O1"), others).toArray(String[]::new));
        }
    }

    @Test
    void theDaemonDiffersFromLinuxOnlyOnPurpose() throws IOException {
        var comparison = new TraceComparison(DeliberateDifference.readAll(RULES));
        for (int done = 0; done < SEEDS; done += SEEDS_PER_RUN) {
            long first = FIRST_SEED + done;
            int count = Math.min(SEEDS_PER_RUN, SEEDS - done);
            TestProgram onLinux = generate(Placement.KERNEL, first, count);
            TestProgram onDaemon = generate(Placement.JRXE, first, count);
            comparison.add(first, count, traceOf(onLinux), traceOf(onDaemon));
        }

        System.out.println(comparison.summary());
        assertThat(comparison.mismatches())
                .withFailMessage(() -> comparison.mismatches().stream()
                        .limit(5)
                        .map(DifferentialIT::describe)
                        .collect(Collectors.joining("\n", comparison.summary() + "\n", "")))
                .isEmpty();
    }

    /** Otherwise a difference could be chance. */
    @Test
    void linuxGivesTheSameTraceTwice() {
        int count = Math.min(SEEDS, 50);
        List<String> first =
                generate(Placement.KERNEL, FIRST_SEED, count).succeeds().lines().toList();

        assertThat(first).hasSizeGreaterThan(count);
        assertThat(generate(Placement.KERNEL, FIRST_SEED, count).succeeds().lines())
                .containsExactlyElementsOf(first);
    }

    @Test
    void everyRuleNamesARowOfTheManual() throws IOException {
        String manual = Files.readString(Path.of("../docs/features.md"));

        assertThat(DeliberateDifference.readAll(RULES))
                .isNotEmpty()
                .allMatch(rule -> manual.contains("\n| " + rule.situation() + " |"));
    }

    private TestProgram generate(Placement side, long firstSeed, int count) {
        return start(
                side,
                "env TEST_ADDRESS=%s TEST_GID=%d %s/differential %d %d"
                        .formatted(side.address(), gidIndex(side), side.directory(), firstSeed, count));
    }

    /** A run that gave up differs from the other at that step, which says more than its exit status. */
    private static String traceOf(TestProgram run) {
        int status = run.awaitExit();
        return status == 0 ? run.output() : "%s\n%s ended with status %d".formatted(run.output(), run, status);
    }

    private static String describe(TraceComparison.Mismatch mismatch) {
        return """

                %s
                Linux:  %s
                Daemon: %s
                To replay: sudo mvn verify -Pkernel -Dquick -pl pcap-tests -am -Dtest=none \
                -Dsurefire.failIfNoSpecifiedTests=false -Dkernel.newestOnly -Dit.test=DifferentialIT \
                -Ddifferential.firstSeed=%d -Ddifferential.seeds=1\
                """.formatted(
                String.join("\n", mismatch.stepsBefore()), mismatch.onLinux(), mismatch.onDaemon(), mismatch.seed());
    }
}

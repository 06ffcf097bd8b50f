package io.jrxe.tools.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.Invocation;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchCommandTest {
    @Test
    void aShortRunMeasuresInOtherProcessesAndLeavesNoneBehind(@TempDir Path directory) throws IOException {
        Path json = directory.resolve("bench.json");
        var run = Invocation.run(
                "bench", "--only=idle-qps", "--links=auto", "--rounds=1", "--seconds=0.3", "--json=" + json);

        assertThat(run.status()).as("%s", run).isZero();
        assertThat(run.out())
                .containsPattern("write.auto +[\\d.]+ Gb/s")
                .containsPattern("idle-qps.auto.memory-each +[\\d.]+ +< 16 kB +(met|MISSED)")
                .containsPattern("write.auto.beside-idle-qps / write.auto +[\\d.]+ +>= 0.95 +(met|MISSED)");
        assertThat(json).content().contains("\"name\":\"idle-qps.auto.cpu\",\"unit\":\"%\"");
        assertThat(ProcessHandle.current().children())
                .noneMatch(child -> child.info().commandLine().orElse("").contains("bench.Worker"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --only=speed                    | speed
            --rounds=0                      | --rounds must be from 1 to 100
            --seconds=0                     | --seconds must be from 0.1 to 60
            --cores=0                       | --cores takes two numbers
            --cores=0,99999                 | Cannot pin to cores [0, 99999]
            --only=busy-qps --chart=a.svg   | Add size-sweep or loss-sweep
            --json=no/such/directory/a.json | Cannot write to
            """)
    void badFlagsAreRefusedBeforeAnythingRuns(String flags, String message) {
        var run = Invocation.run(("bench " + flags).split(" "));

        assertThat(run.status()).isNotZero();
        assertThat(run.err()).contains(message).doesNotContain("Warming up");
    }
}

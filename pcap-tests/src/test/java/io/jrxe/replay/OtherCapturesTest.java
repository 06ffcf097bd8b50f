package io.jrxe.replay;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.analysis.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays a folder of healthy captures that are no part of the project, such as those of NICs. Needs tshark. */
@EnabledIfSystemProperty(
        named = "jrxe.captures",
        matches = ".+",
        disabledReason = "-Djrxe.captures=DIR names no folder")
class OtherCapturesTest {
    static List<Path> captures() throws IOException {
        try (Stream<Path> files = Files.list(Path.of(System.getProperty("jrxe.captures")))) {
            return files.filter(file -> file.toString().matches(".*\\.pcap(ng)?(\\.gz)?"))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("captures")
    void everyPacketIsReadAsTsharkReadsItAndNoFailureIsReported(Path capture) throws Exception {
        assertThat(Replay.of(capture, false).packets).isNotEmpty().isEqualTo(tshark(capture));

        Explanation explanation = Recording.explain(Files.readAllBytes(capture));
        assertThat(explanation.findings().keySet()).isSubsetOf(Finding.CLEAN, Finding.ONE_WAY, Finding.CONGESTED);
    }

    private static List<String> tshark(Path capture) throws IOException, InterruptedException {
        // A NIC may send from port 69, which tshark would take for TFTP.
        var command = new ArrayList<>(List.of("tshark", "-r", capture.toString(), "--disable-protocol", "tftp"));
        command.addAll(List.of("-Y", "infiniband.bth", "-T", "fields", "-E", "separator=/s", "-e", "frame.number"));
        Stream.of("opcode", "destqp", "psn").forEach(field -> command.addAll(List.of("-e", "infiniband.bth." + field)));
        Process tshark = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        List<String> lines = tshark.inputReader().readAllLines();
        assertThat(tshark.waitFor()).isZero();
        return lines;
    }
}

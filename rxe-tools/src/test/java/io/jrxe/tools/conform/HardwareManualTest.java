package io.jrxe.tools.conform;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.Invocation;
import io.jrxe.tools.LogLines;
import io.jrxe.tools.Prerequisites;
import io.jrxe.tools.conform.scenario.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;
import org.w3c.dom.Element;

/** Follows docs/hardware.md with its Python model, which shares no code with jrxe. */
class HardwareManualTest {
    private static final Path MODEL = Path.of("../examples/python/device.py").toAbsolutePath();
    private static final Path MANUAL = Path.of("../docs/hardware.md");

    @TempDir
    Path directory;

    @AutoClose
    private Invocation jrxe;

    private Process model;

    @AfterEach
    void endModel() {
        if (model != null) {
            model.destroyForcibly();
        }
    }

    private void start(Path script, List<String> modelArguments, String subcommand, String... flags) {
        List<String> arguments = new ArrayList<>(List.of(
                subcommand,
                "--frames",
                directory.resolve("dut.sock").toString(),
                "--local",
                "192.0.2.1",
                "--peer",
                "192.0.2.2"));
        arguments.addAll(List.of(flags));
        jrxe = Invocation.start(arguments.toArray(String[]::new)).awaitOutput("Frames go over");
        List<String> command = new ArrayList<>(List.of("python3", script.toString(), "dut.sock"));
        command.addAll(modelArguments);
        try {
            model = new ProcessBuilder(command)
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .start();
        } catch (IOException e) {
            Prerequisites.require(false, "python3 is missing: " + e.getMessage());
        }
    }

    private void conform(Path script, String... flags) {
        List<String> all = new ArrayList<>(List.of(
                "--reset",
                "touch '%s/reset'".formatted(directory),
                "--out",
                directory.resolve("conform-failures").toString()));
        all.addAll(List.of(flags));
        start(script, List.of(), "conform", all.toArray(String[]::new));
    }

    private Path modelWith(String line, String replacement) throws IOException {
        return changed(MODEL, line, replacement);
    }

    private Path changed(Path script, String line, String replacement) throws IOException {
        assertThat(Files.readString(script)).contains(line);
        return Files.writeString(
                directory.resolve("changed.py"), Files.readString(script).replace(line, replacement));
    }

    private void assertManualShows(String output) throws IOException {
        assertThat(Files.readString(MANUAL)).contains(output.replace(directory + "/", ""));
    }

    @Test
    void theModelsWritesArriveAndAreAcknowledged() throws Exception {
        start(MODEL, List.of("4"), "peer", "--count", "4", "--size", "4K", "--check", "count");

        assertThat(jrxe.status()).as("%s", jrxe).isZero();
        assertThat(model.inputReader().readAllAsString()).isEqualTo("4 WRITEs were acknowledged.\n");
        assertManualShows(jrxe.out());
    }

    @Test
    void servingEndsWhenTheModelLeavesAndAWrongPatternIsLocated() {
        start(MODEL, List.of("1"), "peer", "--memory", "4K", "--check", "hex:0001");

        assertThat(jrxe.status()).isOne();
        assertThat(jrxe.out())
                .contains("Served 1 message.", "The first is at 0x10002, offset 2: expected 0x00, actual 0x02.");
    }

    @Test
    void theModelTakesWrites() {
        start(
                MODEL,
                List.of(),
                "peer",
                "--peer-mac",
                "02:00:00:00:00:02",
                "--send",
                "write",
                "--size",
                "2501",
                "--count",
                "30",
                "--depth",
                "4");

        assertThat(jrxe.status()).as("%s", jrxe).isZero();
        assertThat(jrxe.out()).contains("Completed 30 WRITEs of 2501 bytes.");
    }

    @Test
    void aSwappedIcrcIsLoggedAsTheManualShows() throws Exception {
        try (var log = new LogLines()) {
            start(modelWith("\"<I\"", "\">I\""), List.of("1"), "peer");

            String line = log.await("ICRC");

            assertThat(Files.readString(MANUAL).replace('\n', ' ')).contains(line.substring(line.indexOf("Dropped")));
        }
    }

    @Test
    void theModelPassesWhatItImplements() throws Exception {
        Path xml = directory.resolve("report.xml");
        conform(MODEL, "--peer-memory", "64K", "--junit", xml.toString());

        assertThat(jrxe.status()).as("%s", jrxe).isZero();
        assertManualShows(jrxe.out().lines().toList().getLast());
        assertThat(jrxe.out()).contains("pass  responder.icrc.covers-ip-id");
        assertThat(directory.resolve("conform-failures")).doesNotExist();
        assertThat(parse(xml).getElementsByTagName("testcase").getLength())
                .isEqualTo(Scenario.all().size());
    }

    @Test
    void aDeviceThatTakesEveryIpIdForZeroFailsOnlyThatScenario() throws Exception {
        conform(
                modelWith("icrc(packet[:-4])", "icrc(packet[:4] + bytes(2) + packet[6:-4])"),
                "--only",
                "first-requests,covers-ip-id,one-nak");

        assertThat(jrxe.status()).isOne();
        assertThat(jrxe.out()).contains("FAIL  responder.icrc.covers-ip-id", "3 passed, 1 failed");
    }

    @Test
    void aLateAnswerOfASlowDeviceIsNotTakenForNone() throws Exception {
        String send = "self.socket.sendall(";
        conform(
                changed(
                        modelWith("if not self.has_sent_nak:", "if True:"),
                        send,
                        "__import__('time').sleep(0.06); " + send),
                "--only",
                "gap.one-nak");

        assertThat(jrxe.status()).isOne();
        assertThat(jrxe.out()).contains("Rule one-nak", "Expected: nothing");
        assertThat(jrxe.err()).contains("The device is slow to answer");
    }

    @Test
    void aPlantedBugGivesTheManualsReportWithACaptureAPageAndXml() throws Exception {
        Path xml = directory.resolve("report.xml");
        conform(modelWith("if not self.has_sent_nak:", "if True:"), "--only", "one-nak", "--junit", xml.toString());

        assertThat(jrxe.status()).isOne();
        assertManualShows(jrxe.out().substring(jrxe.out().indexOf("pass  ")));
        Path files = directory.resolve("conform-failures");
        assertThat(Invocation.run(
                                "explain",
                                files.resolve("responder.gap.one-nak.pcap").toString())
                        .out())
                .contains("4 sequence NAKs sent");
        assertThat(files.resolve("responder.gap.one-nak.html")).content().contains("<html");
        var failure = (Element) parse(xml).getElementsByTagName("failure").item(0);
        assertThat(failure.getAttribute("type")).isEqualTo("one-nak");
        assertThat(failure.getTextContent()).contains("Expected: nothing");
    }

    @Test
    void aResetThatFailsMeansThatNothingWasTestedAndItsOutputStaysText() throws Exception {
        Path xml = directory.resolve("report.xml");

        var run = Invocation.run(
                "conform",
                "--peer",
                "127.0.0.1",
                "--junit",
                xml.toString(),
                "--reset",
                "printf '<no \\001\"%s\">' $CONFORM_SCENARIO; exit 3");

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains("exited with 3");
        assertThat(((Element) parse(xml).getElementsByTagName("error").item(0)).getAttribute("message"))
                .endsWith("<no ?\"responder.first-requests\">");
    }

    private static Document parse(Path xml) throws Exception {
        return DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().parse(xml.toFile());
    }
}

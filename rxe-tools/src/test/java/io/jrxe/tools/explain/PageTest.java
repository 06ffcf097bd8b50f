package io.jrxe.tools.explain;

import static io.jrxe.tools.explain.CaptureBuilder.A;
import static io.jrxe.tools.explain.CaptureBuilder.A_TO_B;
import static io.jrxe.tools.explain.CaptureBuilder.B;
import static io.jrxe.tools.explain.CaptureBuilder.B_TO_A;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jrxe.tools.Invocation;
import io.jrxe.wire.Syndrome;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens the page of a long, lossy capture in Chromium, once. There page-tour.html uses it, and notes what it sees. */
class PageTest {
    private static final String MARKUP = "</script><img src=x onerror=alert(1)><b>{{script}}";

    private static Map<String, String> seen;
    private static Path page;

    @BeforeAll
    static void tourThePage(@TempDir Path folder) throws Exception {
        Optional<Path> chromium = findChromium();
        assumeTrue(
                chromium.isPresent() || "required".equals(System.getProperty("jrxe.browser")),
                "chromium is not on the PATH");
        page = folder.resolve("page.html");
        assertThat(Invocation.runWithInput(capture(), "explain", "-", "--html", page.toString())
                        .status())
                .isZero();
        try (InputStream tour = PageTest.class.getResourceAsStream("page-tour.html")) {
            Files.copy(tour, folder.resolve("tour.html"));
        }

        String document = browse(
                chromium.orElseThrow(() -> new AssertionError("chromium is required, but not on the PATH")), folder);
        seen = Pattern.compile("(?m)^SEEN (\\w+)=(.*)$")
                .matcher(document)
                .results()
                .collect(Collectors.toMap(
                        match -> match.group(1),
                        match -> match.group(2).replace("&lt;", "<").replace("&gt;", ">")));
        assertThat(seen).as(document).containsEntry("tour", "finished");
    }

    private static byte[] capture() {
        var packets = new CaptureBuilder().connect(1);
        for (int psn = 100; psn < 30_000; psn += 2) {
            if (psn % 100 == 10) {
                packets.send(A_TO_B, psn + 1).respond(B_TO_A, psn, Syndrome.NAK_SEQUENCE);
            }
            packets.send(A_TO_B, psn).send(A_TO_B, psn + 1).ack(B_TO_A, psn + 1);
        }
        IntStream.range(0, 1500).forEach(i -> packets.send(new CaptureBuilder.QpFlow(A, B, 0x1000 + i), 1000 * i));
        return packets.request(B, 2).reject(2, MARKUP).bytes();
    }

    private static Optional<Path> findChromium() {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv("PATH"))
                .flatMap(directory -> Stream.of("chromium", "chromium-browser", "google-chrome")
                        .map(Path.of(directory)::resolve))
                .filter(Files::isExecutable)
                .findFirst();
    }

    private static String browse(Path chromium, Path folder) throws IOException, InterruptedException {
        var command = new ArrayList<>(
                List.of(chromium.toString(), "--headless", "--disable-gpu", "--disable-background-networking"));
        command.addAll(List.of(
                "--allow-file-access-from-files", "--user-data-dir=" + folder.resolve("profile"), "--dump-dom"));
        if (System.getProperty("user.name").equals("root")) {
            // Chromium does not start as root with its sandbox.
            command.add("--no-sandbox");
        }
        command.add(folder.resolve("tour.html").toUri().toString());
        Path output = folder.resolve("output.txt");
        Process browser = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(browser.waitFor(Duration.ofMinutes(2)))
                    .as("chromium has ended")
                    .isTrue();
        } finally {
            browser.descendants().forEach(ProcessHandle::destroyForcibly);
            browser.destroyForcibly();
        }
        return Files.readString(output);
    }

    @Test
    void textFromTheCaptureStaysText() {
        assertThat(seen.get("verdict")).endsWith("private data \"" + MARKUP + "\"");
        assertThat(seen).containsEntry("images", "0").containsEntry("scripts", "2");
    }

    @Test
    void thePageNeedsNothingElse() {
        assertThat(seen).containsEntry("references", "0");
    }

    @Test
    void theWorstConnectionIsShownFirstAndOthersCanBeFound() {
        assertThat(seen)
                .containsEntry("listed", "1000")
                .containsEntry("first", "1000. rejected")
                .containsEntry("filtered", "1. recovered");
        assertThat(seen.get("title")).startsWith("Connection 1: RC, 192.0.2.1 QP 0x00000a to 192.0.2.2 QP 0x00000b");
    }

    @Test
    void lossesAndResendsStandOut() {
        assertThat(List.of(seen.get("requestColour"), seen.get("missingColour"), seen.get("resentColour")))
                .doesNotHaveDuplicates();
        assertThat(seen).containsEntry("missingLine", "dashed").containsEntry("requestLine", "solid");
        assertThat(seen)
                .containsEntry(
                        "troubles",
                        "missing: PSN 110|NAK (sequence error), PSN 110|resent SEND (2 packets), PSN 110-111, 32 bytes");
        assertThat(seen).containsEntry("ordinaryRowsWhenHidden", "0");
    }

    @Test
    void theLadderOpensAtTheFirstTroubleAndKeepsItsWidth() {
        assertThat(seen).containsEntry("openedAt", "missing: PSN 110").containsEntry("troubleIsInView", "true");
        assertThat(Double.parseDouble(seen.get("ladderWidth"))).isGreaterThan(900);
    }

    @Test
    void repeatsAreFoldedUntilTheyAreClicked() {
        assertThat(seen.get("fold")).startsWith("the 3 rows above 3 more times, frames 7");
        assertThat(seen).containsEntry("unfoldedRows", "9");
    }

    @Test
    void allConnectionsShareOneTimeline() {
        assertThat(seen).containsEntry("tracks", "1000").containsEntry("mergedInFrameOrder", "true");
        assertThat(seen).containsEntry("mergedSenders", "1000");
        assertThat(seen.get("titleAfterClickOnTrack")).startsWith("Connection 1:");
    }

    @Test
    void thePlotMarksEveryLossAndCanBeZoomed() {
        assertThat(seen).containsEntry("plottedLosses", "299").containsEntry("plottedLossesAfterZoomingOut", "299");
        assertThat(Integer.parseInt(seen.get("plottedLossesWhenZoomed"))).isBetween(50, 100);
    }

    @Test
    void aLargeCaptureMakesASmallPage() {
        assertThat(Integer.parseInt(seen.get("rows"))).isBetween(1000, 2500);
        assertThat(page.toFile().length()).isLessThan(1 << 20);
    }
}

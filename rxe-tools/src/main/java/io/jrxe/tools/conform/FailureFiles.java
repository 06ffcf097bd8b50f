package io.jrxe.tools.conform;

import io.jrxe.device.raw.RawPort.Arrival;
import io.jrxe.link.capture.PcapWriter;
import io.jrxe.tools.capture.ReadOptions;
import io.jrxe.tools.conform.session.Violation;
import io.jrxe.tools.explain.analysis.Analysis;
import io.jrxe.tools.explain.report.HtmlReport;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The capture of each failure, and its {@code explain} page. */
final class FailureFiles {
    private final Path directory;
    private final int udpPort;
    private final long epochOffsetNanos;
    private final List<Page> pages = new ArrayList<>();

    private record Page(String name, Violation violation) {}

    /** {@code nowNanos} is the present time on the clock of the packets. */
    FailureFiles(Path directory, int udpPort, long nowNanos) {
        this.directory = directory;
        this.udpPort = udpPort;
        this.epochOffsetNanos = Duration.between(Instant.EPOCH, Instant.now()).toNanos() - nowNanos;
    }

    Path captureOf(String name) {
        return directory.resolve(name + ".pcap");
    }

    Path pageOf(String name) {
        return directory.resolve(name + ".html");
    }

    void writeCapture(String name, List<Arrival> packets) {
        try {
            Files.createDirectories(directory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        try (PcapWriter capture = PcapWriter.create(captureOf(name))) {
            packets.forEach(packet -> capture.record(epochOffsetNanos + packet.nanos(), packet.datagram()));
        }
    }

    void add(Result.Failed failure) {
        writeCapture(failure.scenario().name(), failure.packets());
        pages.add(new Page(failure.scenario().name(), failure.violation()));
    }

    /** Removes what an earlier run has left for a scenario, which would be taken for this run's. */
    void remove(String name) throws IOException {
        Files.deleteIfExists(captureOf(name));
        Files.deleteIfExists(pageOf(name));
    }

    /** This comes last, because a device's requester would run out of retries meanwhile. */
    void writePages() throws IOException {
        for (Page each : pages) {
            String name = each.name();
            Violation violation = each.violation();
            try (InputStream capture = Files.newInputStream(captureOf(name));
                    Writer page = Files.newBufferedWriter(pageOf(name))) {
                HtmlReport.writeFailure(
                        name + ".pcap",
                        Analysis.explain(capture, new ReadOptions(udpPort, /* ignoreIcrc= */ false)),
                        "Rule %s: %s"
                                .formatted(
                                        violation.rule().id(), violation.rule().statement()),
                        "Expected: %s. Actual: %s".formatted(violation.expected(), violation.actual()),
                        page);
            }
        }
    }
}

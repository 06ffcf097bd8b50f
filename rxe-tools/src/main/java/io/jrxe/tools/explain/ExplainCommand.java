package io.jrxe.tools.explain;

import io.jrxe.tools.capture.CaptureReader;
import io.jrxe.tools.capture.NotACaptureException;
import io.jrxe.tools.capture.ReadOptions;
import io.jrxe.tools.cli.Tool;
import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.explain.analysis.Analysis;
import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.analysis.TextFormat;
import io.jrxe.tools.explain.report.HtmlReport;
import io.jrxe.tools.explain.report.JsonReport;
import io.jrxe.tools.explain.report.TextReport;
import io.jrxe.tools.json.Json;
import io.jrxe.wire.Packet;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Explains a capture. It exits with 0 whenever it could read the file, whatever the verdict. */
@Command(
        footer = {
            "",
            "Record a capture with JRXE_CAPTURE=out.pcap, or: tcpdump -i any -w out.pcap udp port 4791 or icmp",
            "The exit status is 0 whenever the file could be read, whatever the verdict."
        })
public final class ExplainCommand extends Tool {
    private static final Path STANDARD_INPUT = Path.of("-");

    @Parameters(paramLabel = "FILE", description = "A pcap or pcapng capture, gzipped or not; - for standard input.")
    private Path file = STANDARD_INPUT;

    @Option(names = "--html", paramLabel = "PAGE", description = "Also write a page with a ladder diagram and plots.")
    private @Nullable Path page;

    @Option(names = "--json", description = "Print JSON instead of text.")
    private boolean json;

    @Option(names = "--all", description = "Print every connection and event that was kept, not only the first few.")
    private boolean all;

    @Option(names = "--port", paramLabel = "N", description = "The UDP port of RoCEv2 (default 4791).")
    private int port = Packet.UDP_PORT;

    @Option(names = "--ignore-icrc", description = "Skip the ICRC check, for a capture whose addresses were changed.")
    private boolean ignoreIcrc;

    @Override
    protected int run() throws IOException {
        if (port < 1 || port > 0xFFFF) {
            throw usageError("--port must be from 1 to 65535, but is " + port + ".");
        }
        if (page != null) {
            checkPage(page);
        }
        String name = file.equals(STANDARD_INPUT) ? "standard input" : TextFormat.printable(file.toString());
        Explanation explanation = read(name);
        if (json) {
            Json.write(JsonReport.summary(name, explanation), out());
            out().println();
        } else {
            new TextReport(out(), all).print(name, explanation);
        }
        if (page != null) {
            try (Writer writer = Files.newBufferedWriter(page)) {
                HtmlReport.write(name, explanation, writer);
            }
            err().println("Wrote " + page);
        }
        return 0;
    }

    /** Checks the output path before the capture is read, which can take long. Refuses to overwrite a capture. */
    private void checkPage(Path target) throws IOException {
        Path directory = target.toAbsolutePath().getParent();
        if (directory == null || !Files.isDirectory(directory) || Files.isDirectory(target)) {
            throw new ToolException(
                    "Cannot write the page to %s. Name a file in a directory that exists.".formatted(target));
        }
        if (Files.isRegularFile(target)) {
            try (InputStream existing = Files.newInputStream(target)) {
                if (CaptureReader.isCapture(existing)) {
                    throw new ToolException(
                            "--html would overwrite the capture %s. Name another file, such as page.html."
                                    .formatted(target));
                }
            }
        }
    }

    private Explanation read(String name) throws IOException {
        if (Files.isDirectory(file)) {
            throw new ToolException(name + " is a directory. Name one capture in it.");
        }
        boolean piped = file.equals(STANDARD_INPUT);
        long size = !piped && Files.isRegularFile(file) ? Files.size(file) : 0;
        InputStream source = piped ? streams().in() : Files.newInputStream(file);
        try (var input = new ProgressMeter(source, size, err(), System::nanoTime)) {
            return Analysis.explain(input, new ReadOptions(port, ignoreIcrc));
        } catch (NotACaptureException e) {
            throw new ToolException(name + " " + e.getMessage(), e);
        }
    }
}

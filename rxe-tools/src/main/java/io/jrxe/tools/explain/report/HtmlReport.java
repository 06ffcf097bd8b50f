package io.jrxe.tools.explain.report;

import static io.jrxe.tools.json.Json.object;

import io.jrxe.tools.explain.analysis.ConnectionReport;
import io.jrxe.tools.explain.analysis.EventKind;
import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * The report as one page. All that comes from the capture travels as JSON, which the page's script shows only as text.
 * The page's policy lets no other script run, and nothing be fetched.
 */
public final class HtmlReport {
    private static final String DATA = "{{data}}";
    private static final List<String> SCRIPTS = List.of("common.js", "ladder.js", "plot.js", "timeline.js", "page.js");

    private HtmlReport() {}

    public static void write(String name, Explanation explanation, Writer out) throws IOException {
        writePage(data(name, explanation), out);
    }

    /** Writes the page of a failure that is already known, which takes the place of the verdicts. */
    public static void writeFailure(String name, Explanation explanation, String headline, String evidence, Writer out)
            throws IOException {
        Map<String, Object> data = new LinkedHashMap<>(data(name, explanation));
        data.put("failure", object("severity", "failed", "headline", headline, "evidence", evidence));
        writePage(data, out);
    }

    private static void writePage(Map<String, Object> data, Writer out) throws IOException {
        var parts = new StringJoiner("\n");
        for (String file : SCRIPTS) {
            parts.add(resource(file));
        }
        String script = parts.toString();
        String page = resource("page.html")
                .replace("{{hash}}", sha256(script))
                .replace("{{style}}", resource("page.css"))
                .replace("{{script}}", script);
        int at = page.indexOf(DATA);
        out.write(page, 0, at);
        Json.write(data, out);
        out.write(page.substring(at + DATA.length()));
    }

    private static Map<String, Object> data(String name, Explanation explanation) {
        return object(
                "name", name,
                "summary", Summaries.of(explanation),
                "verdict", JsonReport.verdict(explanation.verdict()),
                "notes", explanation.notes(),
                "findings", Summaries.findings(explanation),
                "total", explanation.connectionCount(),
                "marks",
                        Stream.of(EventKind.values()).map(JsonReport::camelCase).toList(),
                "connections",
                        explanation.connections().stream()
                                .map(HtmlReport::connection)
                                .toList());
    }

    private static Map<String, Object> connection(ConnectionReport report) {
        return object(
                "number", report.number(),
                "title", Summaries.of(report),
                "span", List.of(report.first().nanos(), report.last().nanos()),
                "verdict", JsonReport.verdict(report.verdict()),
                "ends", report.sides().stream().map(HtmlReport::side).toList(),
                "events", report.events().stream().map(HtmlReport::event).toList());
    }

    private static Map<String, Object> side(ConnectionReport.SideReport side) {
        return object(
                "name", side.name(),
                "address", side.address(),
                "traffic", Summaries.traffic(side),
                "trouble", Summaries.problems(side),
                "firstPsn", side.plot().firstPsn(),
                "requests", points(side.plot().requests()),
                "answers", points(side.plot().responses()));
    }

    private static List<Object> event(ConnectionReport.TimelineEvent event) {
        return List.of(
                event.at().frame(),
                event.at().nanos(),
                event.from(),
                event.kind().ordinal(),
                event.text(),
                event.omittedBefore());
    }

    private static List<List<Long>> points(List<ConnectionReport.Point> points) {
        return points.stream()
                .map(point -> List.of(
                        point.nanos(), point.offset(), (long) point.kind().ordinal()))
                .toList();
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(HtmlReport.class.getResourceAsStream(name), name)) {
            // A browser hashes the script with plain line feeds, whatever a checkout made of them.
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).replace("\r\n", "\n");
        }
    }

    private static String sha256(String text) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
            return Base64.getEncoder().encodeToString(digest);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JDK has SHA-256", e);
        }
    }
}

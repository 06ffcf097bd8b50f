package io.jrxe.tools.explain.report;

import static io.jrxe.tools.explain.report.Json.object;

import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.analysis.Mark;
import io.jrxe.tools.explain.analysis.Story;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The report as one page. All that comes from the capture travels as JSON, which the page's script shows only as text.
 * The page's policy lets no other script run, and nothing be fetched.
 */
public final class HtmlReport {
    private static final String DATA = "{{data}}";

    private HtmlReport() {}

    public static void write(String name, Explanation explanation, Writer out) throws IOException {
        String script = resource("page.js");
        String page = resource("page.html")
                .replace("{{hash}}", sha256(script))
                .replace("{{style}}", resource("page.css"))
                .replace("{{script}}", script);
        int at = page.indexOf(DATA);
        out.write(page, 0, at);
        Json.write(data(name, explanation), out);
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
                "marks", Stream.of(Mark.values()).map(JsonReport::camelCase).toList(),
                "connections",
                        explanation.connections().stream()
                                .map(HtmlReport::connection)
                                .toList());
    }

    private static Map<String, Object> connection(Story story) {
        return object(
                "number", story.number(),
                "title", Summaries.of(story),
                "verdict", JsonReport.verdict(story.verdict()),
                "ends", story.ends().stream().map(HtmlReport::end).toList(),
                "events", story.events().stream().map(HtmlReport::event).toList());
    }

    private static Map<String, Object> end(Story.End end) {
        return object(
                "name", end.name(),
                "traffic", Summaries.traffic(end),
                "trouble", Summaries.trouble(end),
                "firstPsn", end.plot().firstPsn(),
                "requests", points(end.plot().requests()),
                "answers", points(end.plot().answers()));
    }

    private static List<Object> event(Story.Event event) {
        return List.of(
                event.at().frame(),
                event.at().nanos(),
                event.from(),
                event.mark().ordinal(),
                event.text(),
                event.omittedBefore());
    }

    private static List<List<Long>> points(List<Story.Point> points) {
        return points.stream()
                .map(point -> List.of(
                        point.nanos(), point.offset(), (long) point.mark().ordinal()))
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

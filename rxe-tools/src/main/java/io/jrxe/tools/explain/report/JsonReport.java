package io.jrxe.tools.explain.report;

import static io.jrxe.tools.explain.report.Json.object;

import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.analysis.Story;
import io.jrxe.tools.explain.analysis.Verdict;
import io.jrxe.tools.explain.capture.Survey;
import io.jrxe.tools.explain.capture.Tally;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The report for scripts, as docs/explain.md describes it. Members may be added; none may change or go. */
public final class JsonReport {
    private static final int VERSION = 1;
    private static final Pattern WORD_START = Pattern.compile("_(.)");

    private JsonReport() {}

    public static Map<String, Object> summary(String name, Explanation explanation) {
        var findings = new LinkedHashMap<String, Object>();
        explanation.findings().forEach((finding, count) -> findings.put(finding.code(), count));
        return object(
                "version", VERSION,
                "capture", capture(name, explanation.survey()),
                "verdict", verdict(explanation.verdict()),
                "notes", explanation.notes(),
                "findings", findings,
                "connections",
                        explanation.connections().stream()
                                .map(JsonReport::connection)
                                .toList());
    }

    private static Map<String, Object> capture(String name, Survey survey) {
        return object(
                "name", name,
                "format", survey.format(),
                "links", survey.links(),
                "complete", survey.damage() == null,
                "start", Instant.ofEpochSecond(0, survey.startEpochNanos()),
                "durationNanos", survey.durationNanos(),
                "frames", survey.count(Tally.FRAMES),
                "rocePackets", survey.count(Tally.ROCE_PACKETS),
                "otherFrames", survey.count(Tally.OTHER_FRAMES));
    }

    static Map<String, Object> verdict(Verdict verdict) {
        return object(
                "code", verdict.finding().code(),
                "severity", camelCase(verdict.finding().severity()),
                "headline", verdict.headline(),
                "evidence", verdict.evidence(),
                "remedy", verdict.remedy());
    }

    private static Map<String, Object> connection(Story story) {
        return object(
                "number", story.number(),
                "transport", story.transport(),
                "service", story.service(),
                "firstFrame", story.first().frame(),
                "lastFrame", story.last().frame(),
                "verdict", verdict(story.verdict()),
                "ends", story.ends().stream().map(JsonReport::end).toList(),
                "events",
                        story.events().stream()
                                .filter(event -> !event.mark().isOrdinary())
                                .map(JsonReport::event)
                                .toList());
    }

    private static Map<String, Object> end(Story.End end) {
        Map<String, Object> members = object("address", end.address());
        end.qp().ifPresent(qp -> members.put("qp", qp));
        end.mtu().ifPresent(mtu -> members.put("mtu", mtu));
        Map<String, Object> operations = object();
        end.operations()
                .forEach((operation, volume) -> operations.put(
                        camelCase(operation), object("messages", volume.messages(), "bytes", volume.bytes())));
        members.put("operations", operations);
        Map<String, Object> counts = object();
        end.counts().forEach((metric, count) -> counts.put(camelCase(metric), count));
        members.put("counts", counts);
        return members;
    }

    private static Map<String, Object> event(Story.Event event) {
        return object(
                "frame", event.at().frame(),
                "nanos", event.at().nanos(),
                "end", event.from(),
                "kind", camelCase(event.mark()),
                "text", event.text());
    }

    static String camelCase(Enum<?> constant) {
        return WORD_START
                .matcher(constant.name().toLowerCase(Locale.ROOT))
                .replaceAll(match -> match.group(1).toUpperCase(Locale.ROOT));
    }
}

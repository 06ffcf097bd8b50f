package io.jrxe.tools.explain.report;

import static io.jrxe.tools.json.Json.object;

import io.jrxe.tools.capture.CaptureCounter;
import io.jrxe.tools.capture.CaptureInfo;
import io.jrxe.tools.explain.analysis.ConnectionReport;
import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.analysis.Verdict;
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
                "capture", capture(name, explanation.captureInfo()),
                "verdict", verdict(explanation.verdict()),
                "notes", explanation.notes(),
                "findings", findings,
                "connections",
                        explanation.connections().stream()
                                .map(JsonReport::connection)
                                .toList());
    }

    private static Map<String, Object> capture(String name, CaptureInfo captureInfo) {
        return object(
                "name", name,
                "format", captureInfo.format(),
                "links", captureInfo.links(),
                "complete", captureInfo.damage() == null,
                "start", Instant.ofEpochSecond(0, captureInfo.startEpochNanos()),
                "durationNanos", captureInfo.durationNanos(),
                "frames", captureInfo.count(CaptureCounter.FRAMES),
                "rocePackets", captureInfo.count(CaptureCounter.ROCE_PACKETS),
                "otherFrames", captureInfo.count(CaptureCounter.OTHER_FRAMES));
    }

    static Map<String, Object> verdict(Verdict verdict) {
        return object(
                "code", verdict.finding().code(),
                "severity", camelCase(verdict.finding().severity()),
                "headline", verdict.headline(),
                "evidence", verdict.evidence(),
                "remedy", verdict.remedy());
    }

    private static Map<String, Object> connection(ConnectionReport report) {
        return object(
                "number", report.number(),
                "transport", report.transport(),
                "service", report.service(),
                "firstFrame", report.first().frame(),
                "lastFrame", report.last().frame(),
                "verdict", verdict(report.verdict()),
                "ends", report.sides().stream().map(JsonReport::side).toList(),
                "events",
                        report.events().stream()
                                .filter(event -> !event.kind().isData())
                                .map(JsonReport::event)
                                .toList());
    }

    private static Map<String, Object> side(ConnectionReport.SideReport side) {
        Map<String, Object> members = object("address", side.address());
        side.qp().ifPresent(qp -> members.put("qp", qp));
        side.mtu().ifPresent(mtu -> members.put("mtu", mtu));
        Map<String, Object> operations = object();
        side.operations()
                .forEach((operation, volume) -> operations.put(
                        camelCase(operation), object("messages", volume.messages(), "bytes", volume.bytes())));
        members.put("operations", operations);
        Map<String, Object> counts = object();
        side.counts().forEach((metric, count) -> counts.put(camelCase(metric), count));
        members.put("counts", counts);
        return members;
    }

    private static Map<String, Object> event(ConnectionReport.TimelineEvent event) {
        return object(
                "frame", event.at().frame(),
                "nanos", event.at().nanos(),
                "end", event.from(),
                "kind", camelCase(event.kind()),
                "text", event.text());
    }

    static String camelCase(Enum<?> constant) {
        return WORD_START
                .matcher(constant.name().toLowerCase(Locale.ROOT))
                .replaceAll(match -> match.group(1).toUpperCase(Locale.ROOT));
    }
}

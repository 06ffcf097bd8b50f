package io.jrxe.tools.explain.report;

import io.jrxe.tools.capture.CaptureCounter;
import io.jrxe.tools.capture.CaptureInfo;
import io.jrxe.tools.explain.analysis.ConnectionReport;
import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.analysis.Finding;
import io.jrxe.tools.explain.analysis.Metric;
import io.jrxe.tools.explain.analysis.TextFormat;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** The one-line summaries that the text and the page share. */
final class Summaries {
    private Summaries() {}

    static String of(Explanation explanation) {
        CaptureInfo captureInfo = explanation.captureInfo();
        var kinds = new StringJoiner(", ").add(captureInfo.format());
        captureInfo.links().forEach(kinds::add);
        return "%s in %s over %s, %s (%s)"
                .formatted(
                        TextFormat.count(captureInfo.count(CaptureCounter.ROCE_PACKETS), "RoCEv2 packet"),
                        TextFormat.count(captureInfo.count(CaptureCounter.FRAMES), "frame"),
                        TextFormat.duration(captureInfo.durationNanos()),
                        TextFormat.count(explanation.connectionCount(), "connection"),
                        kinds);
    }

    /** How many connections had each finding, the worst first. */
    static String findings(Explanation explanation) {
        return explanation.findings().entrySet().stream()
                .sorted(Map.Entry.<Finding, Long>comparingByKey().reversed())
                .map(entry -> TextFormat.number(entry.getValue()) + " "
                        + entry.getKey().code())
                .collect(Collectors.joining(", "));
    }

    static String of(ConnectionReport report) {
        var title = new StringBuilder(
                report.transport() == ConnectionReport.Transport.UNKNOWN
                        ? "stray packets"
                        : report.transport().name());
        title.append(", ")
                .append(report.sides().getFirst().name())
                .append(" to ")
                .append(report.sides().getLast().name());
        return report.service().isEmpty()
                ? title.toString()
                : title.append(", ").append(report.service()).toString();
    }

    /** What one side sent. */
    static String traffic(ConnectionReport.SideReport side) {
        long packets = side.counts().getOrDefault(Metric.PACKETS, 0L);
        if (packets == 0) {
            return "nothing that the capture shows";
        }
        var parts = new StringJoiner(", ").add(TextFormat.count(packets, "packet"));
        side.operations()
                .forEach((operation, volume) -> parts.add("%s (%s)"
                        .formatted(
                                TextFormat.count(volume.messages(), operation.name()),
                                TextFormat.bytes(volume.bytes()))));
        side.mtu().ifPresent(mtu -> parts.add("MTU " + mtu));
        return parts.toString();
    }

    /** What went wrong for one side, or empty. */
    static String problems(ConnectionReport.SideReport side) {
        return side.counts().entrySet().stream()
                .filter(entry -> entry.getValue() > 0)
                .map(entry -> phrase(entry.getKey(), entry.getValue()))
                .filter(phrase -> !phrase.isEmpty())
                .collect(Collectors.joining(", "));
    }

    private static String phrase(Metric metric, long amount) {
        return switch (metric) {
            case PACKETS, ACKS -> "";
            case RESENT -> TextFormat.count(amount, "packet") + " resent";
            case MISSING -> TextFormat.count(amount, "PSN") + " missing";
            case REORDERED -> TextFormat.count(amount, "packet") + " out of order";
            case NOT_CAPTURED -> TextFormat.count(amount, "PSN") + " not captured";
            case SEQUENCE_NAKS -> TextFormat.count(amount, "sequence NAK") + " sent";
            case RNR_NAKS -> TextFormat.count(amount, "RNR NAK") + " sent";
            case RNR_WAIT_NANOS -> TextFormat.duration(amount) + " of RNR waits";
            case STALLS -> TextFormat.count(amount, "stall");
            case STALL_NANOS -> TextFormat.duration(amount) + " stalled";
            case BAD_ICRC -> TextFormat.count(amount, "wrong ICRC");
            case WRONG_IP_ID -> TextFormat.count(amount, "ICRC") + " for another IP ID";
            case MALFORMED -> TextFormat.count(amount, "malformed packet");
            case CNPS -> TextFormat.count(amount, "congestion notification") + " sent";
            case ECN_MARKED -> TextFormat.count(amount, "ECN mark");
        };
    }
}

package io.jrxe.tools.explain.report;

import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.analysis.Finding;
import io.jrxe.tools.explain.analysis.Metric;
import io.jrxe.tools.explain.analysis.Story;
import io.jrxe.tools.explain.analysis.Words;
import io.jrxe.tools.explain.capture.Survey;
import io.jrxe.tools.explain.capture.Tally;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** The one-line summaries that the text and the page share. */
final class Summaries {
    private Summaries() {}

    static String of(Explanation explanation) {
        Survey survey = explanation.survey();
        var kinds = new StringJoiner(", ").add(survey.format());
        survey.links().forEach(kinds::add);
        return "%s in %s over %s, %s (%s)"
                .formatted(
                        Words.count(survey.count(Tally.ROCE_PACKETS), "RoCEv2 packet"),
                        Words.count(survey.count(Tally.FRAMES), "frame"),
                        Words.duration(survey.durationNanos()),
                        Words.count(explanation.connectionCount(), "connection"),
                        kinds);
    }

    /** How many connections had each finding, the worst first. */
    static String findings(Explanation explanation) {
        return explanation.findings().entrySet().stream()
                .sorted(Map.Entry.<Finding, Long>comparingByKey().reversed())
                .map(entry ->
                        Words.number(entry.getValue()) + " " + entry.getKey().code())
                .collect(Collectors.joining(", "));
    }

    static String of(Story story) {
        var title = new StringBuilder(
                story.transport() == Story.Transport.UNKNOWN
                        ? "stray packets"
                        : story.transport().name());
        title.append(", ")
                .append(story.ends().getFirst().name())
                .append(" to ")
                .append(story.ends().getLast().name());
        return story.service().isEmpty()
                ? title.toString()
                : title.append(", ").append(story.service()).toString();
    }

    /** What one end sent. */
    static String traffic(Story.End end) {
        long packets = end.counts().getOrDefault(Metric.PACKETS, 0L);
        if (packets == 0) {
            return "nothing that the capture shows";
        }
        var parts = new StringJoiner(", ").add(Words.count(packets, "packet"));
        end.operations()
                .forEach((operation, volume) -> parts.add("%s (%s)"
                        .formatted(Words.count(volume.messages(), operation.name()), Words.bytes(volume.bytes()))));
        end.mtu().ifPresent(mtu -> parts.add("MTU " + mtu));
        return parts.toString();
    }

    /** What went wrong for one end, or empty. */
    static String trouble(Story.End end) {
        return end.counts().entrySet().stream()
                .filter(entry -> entry.getValue() > 0)
                .map(entry -> phrase(entry.getKey(), entry.getValue()))
                .filter(phrase -> !phrase.isEmpty())
                .collect(Collectors.joining(", "));
    }

    private static String phrase(Metric metric, long amount) {
        return switch (metric) {
            case PACKETS, ACKS -> "";
            case RESENT -> Words.count(amount, "packet") + " resent";
            case MISSING -> Words.count(amount, "PSN") + " missing";
            case REORDERED -> Words.count(amount, "packet") + " out of order";
            case NOT_CAPTURED -> Words.count(amount, "PSN") + " not captured";
            case SEQUENCE_NAKS -> Words.count(amount, "sequence NAK") + " sent";
            case RNR_NAKS -> Words.count(amount, "RNR NAK") + " sent";
            case RNR_WAIT_NANOS -> Words.duration(amount) + " of RNR waits";
            case STALLS -> Words.count(amount, "stall");
            case STALL_NANOS -> Words.duration(amount) + " stalled";
            case BAD_ICRC -> Words.count(amount, "wrong ICRC");
            case WRONG_IP_ID -> Words.count(amount, "ICRC") + " for another IP ID";
            case MALFORMED -> Words.count(amount, "malformed packet");
            case CNPS -> Words.count(amount, "congestion notification") + " sent";
            case ECN_MARKED -> Words.count(amount, "ECN mark");
        };
    }
}

package io.jrxe.tools.explain.report;

import io.jrxe.tools.explain.analysis.Analysis;
import io.jrxe.tools.explain.analysis.ConnectionReport;
import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.analysis.TextFormat;
import io.jrxe.tools.explain.analysis.Verdict;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** The report for a terminal. The verdict comes last, where it stays on the screen. */
public final class TextReport {
    private static final int CONNECTIONS = 10;
    private static final int FIRST_EVENTS = 18;
    private static final int LAST_EVENTS = 6;
    private static final int WIDTH = 100;

    private final PrintWriter out;
    private final boolean all;

    public TextReport(PrintWriter out, boolean all) {
        this.out = out;
        this.all = all;
    }

    public void print(String name, Explanation explanation) {
        out.println(name + ": " + Summaries.of(explanation));
        List<ConnectionReport> shown = explanation.connections().stream()
                .limit(all ? Long.MAX_VALUE : CONNECTIONS)
                .toList();
        boolean several = explanation.connectionCount() > 1;
        for (ConnectionReport report : shown) {
            out.println();
            print(report, several, explanation.verdict());
        }
        out.println();
        if (shown.size() < explanation.connectionCount()) {
            String more = all
                    ? ""
                    : " --all shows up to " + TextFormat.count(Analysis.MAX_REPORTED_CONNECTIONS, "connection") + ".";
            wrap(
                    "Note: ",
                    "Only the %s with the most trouble are shown.%s"
                            .formatted(TextFormat.count(shown.size(), "connection"), more));
        }
        explanation.notes().forEach(note -> wrap("Note: ", note));
        if (several) {
            wrap("Connections: ", Summaries.findings(explanation));
        }
        out.println("Verdict: " + explanation.verdict().headline());
        printReasons("  ", explanation.verdict());
    }

    private void print(ConnectionReport report, boolean withVerdict, Verdict overall) {
        out.println("Connection " + report.number() + ": " + Summaries.of(report));
        for (ConnectionReport.SideReport side : report.sides()) {
            out.println("  " + side.address() + " sent " + Summaries.traffic(side));
            if (!Summaries.problems(side).isEmpty()) {
                wrap("    ", Summaries.problems(side));
            }
        }
        printEvents(report);
        if (withVerdict) {
            out.println("  Outcome: " + report.verdict().headline());
            if (!overall.headline().startsWith(report.verdict().headline())) {
                printReasons("    ", report.verdict());
            }
        }
    }

    private void printEvents(ConnectionReport report) {
        List<ConnectionReport.TimelineEvent> events = report.events().stream()
                .filter(event -> all || !event.kind().isData())
                .toList();
        if (events.isEmpty()) {
            return;
        }
        int width = report.sides().stream()
                .mapToInt(side -> side.address().length())
                .max()
                .orElseThrow();
        String format = "  %8s %12s  %-" + width + "s  %s%n";
        out.printf(format, "frame", "seconds", "from", "event");
        int hidden = all ? 0 : Math.max(events.size() - FIRST_EVENTS - LAST_EVENTS, 0);
        for (int i = 0; i < events.size(); i++) {
            if (i == FIRST_EVENTS && hidden > 0) {
                out.printf(format, "...", "", "", "more with --all or --html");
                i += hidden;
            }
            ConnectionReport.TimelineEvent event = events.get(i);
            if (all && event.omittedBefore() > 0) {
                out.printf(format, "...", "", "", TextFormat.count(event.omittedBefore(), "packet"));
            }
            String seconds = String.format(Locale.ROOT, "%.6f", event.at().nanos() / 1e9);
            out.printf(
                    format,
                    event.at().frame(),
                    seconds,
                    report.sides().get(event.from()).address(),
                    event.text());
        }
    }

    private void printReasons(String indent, Verdict verdict) {
        if (!verdict.evidence().isEmpty()) {
            wrap(indent + "Seen:  ", verdict.evidence());
        }
        if (!verdict.remedy().isEmpty()) {
            wrap(indent + "To do: ", verdict.remedy());
        }
    }

    private void wrap(String lead, String text) {
        String prefix = lead;
        String rest = text;
        int room = WIDTH - lead.length();
        while (rest.length() > room && rest.lastIndexOf(' ', room) > 0) {
            int cut = rest.lastIndexOf(' ', room);
            out.println(prefix + rest.substring(0, cut));
            rest = rest.substring(cut + 1);
            prefix = " ".repeat(lead.length());
        }
        out.println(prefix + rest);
    }
}

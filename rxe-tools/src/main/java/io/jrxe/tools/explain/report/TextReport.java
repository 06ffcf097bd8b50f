package io.jrxe.tools.explain.report;

import io.jrxe.tools.explain.analysis.Analysis;
import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.analysis.Story;
import io.jrxe.tools.explain.analysis.Verdict;
import io.jrxe.tools.explain.analysis.Words;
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
        List<Story> shown = explanation.connections().stream()
                .limit(all ? Long.MAX_VALUE : CONNECTIONS)
                .toList();
        boolean several = explanation.connectionCount() > 1;
        for (Story story : shown) {
            out.println();
            print(story, several, explanation.verdict());
        }
        out.println();
        if (shown.size() < explanation.connectionCount()) {
            String more = all ? "" : " --all shows up to " + Words.count(Analysis.MAX_STORIES, "connection") + ".";
            wrap(
                    "Note: ",
                    "Only the %s with the most trouble are shown.%s"
                            .formatted(Words.count(shown.size(), "connection"), more));
        }
        explanation.notes().forEach(note -> wrap("Note: ", note));
        if (several) {
            wrap("Connections: ", Summaries.findings(explanation));
        }
        out.println("Verdict: " + explanation.verdict().headline());
        printReasons("  ", explanation.verdict());
    }

    private void print(Story story, boolean withVerdict, Verdict overall) {
        out.println("Connection " + story.number() + ": " + Summaries.of(story));
        for (Story.End end : story.ends()) {
            out.println("  " + end.address() + " sent " + Summaries.traffic(end));
            if (!Summaries.trouble(end).isEmpty()) {
                wrap("    ", Summaries.trouble(end));
            }
        }
        printEvents(story);
        if (withVerdict) {
            out.println("  Outcome: " + story.verdict().headline());
            if (!story.verdict().headline().equals(overall.headline())) {
                printReasons("    ", story.verdict());
            }
        }
    }

    private void printEvents(Story story) {
        List<Story.Event> events = story.events().stream()
                .filter(event -> all || !event.mark().isOrdinary())
                .toList();
        if (events.isEmpty()) {
            return;
        }
        int width = story.ends().stream()
                .mapToInt(end -> end.address().length())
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
            Story.Event event = events.get(i);
            if (all && event.omittedBefore() > 0) {
                out.printf(format, "...", "", "", Words.count(event.omittedBefore(), "packet"));
            }
            String seconds = String.format(Locale.ROOT, "%.6f", event.at().nanos() / 1e9);
            out.printf(
                    format,
                    event.at().frame(),
                    seconds,
                    story.ends().get(event.from()).address(),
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

package io.jrxe.tools.simulate;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Adds up what the runs exercised, and lays it out by group. A count's name is "group.item". */
final class CoverageSummary {
    private static final int WIDTH = 110;
    private static final int LABEL_WIDTH = 16;
    private static final List<Group> GROUPS = List.of(
            new Group("device", "devices"),
            new Group("connection", "connections"),
            new Group("rc", "RC requests"),
            new Group("uc", "UC requests"),
            new Group("ud", "UD requests"),
            new Group("flag", "variants"),
            new Group("completion", "completions"),
            new Group("event", "async events"),
            new Group("cm", "CM"),
            new Group("scenario", "scenarios"),
            new Group("fan_in", "many to one"),
            new Group("receiver", "receivers"),
            new Group("pause", "pauses"),
            new Group("crash", "crashes"),
            new Group("fuzz_call", "fuzz calls"),
            new Group("fuzz_refusal", "fuzz refusals"),
            new Group("fuzz_outcome", "fuzz outcomes"),
            new Group("fuzz_event", "fuzz events"),
            new Group("fuzz_cm", "fuzz CM"),
            new Group("fuzz_callback", "callbacks"),
            new Group("teardown", "teardown"),
            new Group("packet", "packets"),
            new Group("fault", "calls"),
            new Group("counter", "counters"));

    private final Map<String, Long> totals = new TreeMap<>();

    private record Group(String name, String label) {}

    void add(Map<String, Long> counts) {
        counts.forEach((name, count) -> totals.merge(name, count, Long::sum));
    }

    List<String> lines() {
        List<String> lines = new ArrayList<>();
        for (Group group : GROUPS) {
            StringBuilder line = lineStart(group.label);
            for (String item : itemsOf(group)) {
                if (line.length() + item.length() > WIDTH) {
                    lines.add(line.toString().stripTrailing());
                    line = lineStart("");
                }
                line.append(item).append("  ");
            }
            if (line.length() > LABEL_WIDTH) {
                lines.add(line.toString().stripTrailing());
            }
        }
        return lines;
    }

    private static StringBuilder lineStart(String label) {
        return new StringBuilder("  " + label).repeat(' ', LABEL_WIDTH - 2 - label.length());
    }

    private List<String> itemsOf(Group group) {
        String prefix = group.name + ".";
        return totals.entrySet().stream()
                .filter(total -> total.getKey().startsWith(prefix) && total.getValue() > 0)
                .map(total -> String.format(
                        Locale.ROOT, "%s %,d", total.getKey().substring(prefix.length()), total.getValue()))
                .toList();
    }
}

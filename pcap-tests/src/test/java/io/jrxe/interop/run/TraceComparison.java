package io.jrxe.interop.run;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;

/** Compares the traces of {@code src/test/c/differential} on Linux and on the daemon, one seed at a time. */
final class TraceComparison {
    private static final String ARROW = " -> ";

    /** The first step of a seed that no deliberate difference explains. */
    record Mismatch(long seed, List<String> stepsBefore, String onLinux, String onDaemon) {}

    private final List<DeliberateDifference> rules;
    private final List<Mismatch> mismatches = new ArrayList<>();
    private final Map<String, Integer> stepsBySituation = new TreeMap<>();
    private int seeds;
    private int seedsCutShort;
    private int steps;

    TraceComparison(List<DeliberateDifference> rules) {
        this.rules = rules;
    }

    /** Compares the output of two runs, each of which must have all of these seeds. */
    void add(long firstSeed, int count, String onLinux, String onDaemon) {
        Map<Long, List<String>> linuxSeeds = bySeed(onLinux);
        Map<Long, List<String>> daemonSeeds = bySeed(onDaemon);
        for (long seed = firstSeed; seed < firstSeed + count; seed++) {
            seeds++;
            compare(
                    seed,
                    linuxSeeds.getOrDefault(seed, List.of("(no trace on Linux)")),
                    daemonSeeds.getOrDefault(seed, List.of("(no trace on the daemon)")));
        }
    }

    List<Mismatch> mismatches() {
        return mismatches;
    }

    String summary() {
        var text = new StringBuilder(
                "%d seeds and %d steps compared. %d seeds differ. %d ended at a deliberate difference."
                        .formatted(seeds, steps, mismatches.size(), seedsCutShort));
        stepsBySituation.forEach((situation, count) -> text.append("\n%7d  %s".formatted(count, situation)));
        return text.toString();
    }

    private static Map<Long, List<String>> bySeed(String trace) {
        Map<Long, List<String>> seeds = new TreeMap<>();
        List<String> current = new ArrayList<>();
        for (String line : trace.lines().toList()) {
            if (line.startsWith("seed ")) {
                current = new ArrayList<>();
                seeds.put(Long.parseLong(line.split(" ", 3)[1]), current);
            }
            current.add(line);
        }
        return seeds;
    }

    private void compare(long seed, List<String> linux, List<String> daemon) {
        for (int i = 0; i < Math.max(linux.size(), daemon.size()); i++) {
            String onLinux = i < linux.size() ? linux.get(i) : "(the end)";
            String onDaemon = i < daemon.size() ? daemon.get(i) : "(the end)";
            Optional<List<DeliberateDifference>> explanation = explain(onLinux, onDaemon);
            steps++;
            if (explanation.isEmpty()) {
                mismatches.add(new Mismatch(seed, linux.subList(0, i), onLinux, onDaemon));
                return;
            }
            explanation.get().stream()
                    .map(DeliberateDifference::situation)
                    .distinct()
                    .forEach(situation -> stepsBySituation.merge(situation, 1, Integer::sum));
            if (explanation.get().stream().anyMatch(DeliberateDifference::ends)) {
                seedsCutShort++;
                return;
            }
        }
    }

    private Optional<List<DeliberateDifference>> explain(String onLinux, String onDaemon) {
        if (onLinux.contains("TIMED OUT") || onDaemon.contains("TIMED OUT")) {
            return Optional.empty();
        }
        if (onLinux.equals(onDaemon)) {
            return Optional.of(List.of());
        }
        String call = onLinux.substring(0, Math.max(0, onLinux.indexOf(ARROW)));
        if (!onDaemon.startsWith(call + ARROW)) {
            return Optional.empty();
        }
        List<DeliberateDifference> candidates = rules.stream()
                .filter(rule -> rule.call().matcher(call).find()
                        && rule.when().matcher(onLinux).find())
                .toList();
        return search(candidates, onLinux.substring(call.length()), onDaemon.substring(call.length()));
    }

    /** Finds rules that make two outcomes equal. It first tries without each rule, so none is used needlessly. */
    private static Optional<List<DeliberateDifference>> search(
            List<DeliberateDifference> candidates, String onLinux, String onDaemon) {
        if (candidates.isEmpty()) {
            return onLinux.equals(onDaemon) ? Optional.of(new ArrayList<>()) : Optional.empty();
        }
        DeliberateDifference rule = candidates.getFirst();
        List<DeliberateDifference> others = candidates.subList(1, candidates.size());
        Optional<List<DeliberateDifference>> found = search(others, onLinux, onDaemon);
        Matcher linux = rule.linux().matcher(onLinux);
        Matcher daemon = rule.daemon().matcher(onDaemon);
        if (found.isEmpty() && linux.find() && daemon.find()) {
            found = search(others, linux.replaceAll(""), daemon.replaceAll(""));
            found.ifPresent(used -> used.add(rule));
        }
        return found;
    }
}

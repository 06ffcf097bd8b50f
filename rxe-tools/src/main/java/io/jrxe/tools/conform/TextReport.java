package io.jrxe.tools.conform;

import io.jrxe.tools.conform.scenario.Scenario;
import io.jrxe.tools.conform.session.Rule;
import io.jrxe.tools.conform.session.Violation;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Prints each result as it comes, and at the end the skipped scenarios by their reasons. */
final class TextReport {
    private static final int WIDTH = 100;

    private final PrintWriter out;
    private final FailureFiles files;
    private final Map<String, List<String>> skippedByReason = new LinkedHashMap<>();
    private int passed;
    private int failed;

    TextReport(PrintWriter out, FailureFiles files) {
        this.out = out;
        this.files = files;
    }

    void print(Result result) {
        switch (result) {
            case Result.Passed _ -> {
                passed++;
                out.println("pass  " + result.scenario());
            }
            case Result.Failed failure -> {
                failed++;
                out.println("FAIL  " + result.scenario());
                details(failure, files).forEach(line -> out.println("      " + line));
            }
            case Result.Skipped(Scenario scenario, String reason) ->
                skippedByReason.computeIfAbsent(reason, _ -> new ArrayList<>()).add(scenario.name());
        }
    }

    static List<String> details(Result.Failed failure, FailureFiles files) {
        Violation violation = failure.violation();
        String name = failure.scenario().name();
        return List.of(
                "Rule %s: %s".formatted(violation.rule().id(), violation.rule().statement()),
                "Expected: " + violation.expected(),
                "Actual:   " + violation.actual(),
                "Packets:  %s and %s".formatted(files.captureOf(name), files.pageOf(name)));
    }

    void finish() {
        skippedByReason.forEach((reason, names) -> {
            out.printf("%nSkipped %d. %s%n", names.size(), reason);
            var line = new StringBuilder(" ");
            for (String name : names) {
                if (line.length() + name.length() >= WIDTH) {
                    out.println(line);
                    line.setLength(1);
                }
                line.append(' ').append(name);
            }
            out.println(line);
        });
        int skipped = skippedByReason.values().stream().mapToInt(List::size).sum();
        out.printf("%n%d passed, %d failed, %d skipped.%n", passed, failed, skipped);
    }

    int passed() {
        return passed;
    }

    int failed() {
        return failed;
    }

    static void list(List<Scenario> scenarios, PrintWriter out) {
        for (Rule rule : Rule.values()) {
            List<Scenario> own = scenarios.stream()
                    .filter(scenario -> scenario.rule() == rule)
                    .toList();
            out.printf("%s: %s%n", rule.id(), rule.statement());
            own.forEach(scenario -> out.println("  " + scenario));
        }
    }
}

package io.jrxe.tools.bench;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes an outcome for scripts. A number that could not be measured is null. */
final class JsonReport {
    private JsonReport() {}

    static String of(Outcome outcome) {
        return """
                {
                  "machine": %s,
                  "rounds": %s,
                  "seconds": %s,
                  "figures": %s,
                  "targets": %s,
                  "problems": %s
                }
                """.formatted(
                        quote(outcome.machine()),
                        outcome.rounds(),
                        outcome.seconds(),
                        list(outcome.figures().stream().map(JsonReport::figure)),
                        list(outcome.targets().stream().map(JsonReport::target)),
                        list(outcome.problems().entrySet().stream()
                                .map(each -> "{\"trial\": %s, \"problem\": %s}"
                                        .formatted(quote(each.getKey()), quote(each.getValue())))));
    }

    private static String figure(Figure figure) {
        return "{\"name\": %s, \"unit\": %s, \"median\": %s, \"min\": %s, \"max\": %s, \"samples\": %s}"
                .formatted(
                        quote(figure.name()),
                        quote(figure.unit().symbol()),
                        figure.median(),
                        figure.min(),
                        figure.max(),
                        figure.samples());
    }

    private static String target(Target target) {
        Figure baseline = target.baseline();
        return "{\"figure\": %s, \"baseline\": %s, \"value\": %s, \"relation\": %s, \"bound\": %s, \"met\": %s}"
                .formatted(
                        quote(target.figure().name()),
                        baseline == null ? "null" : quote(baseline.name()),
                        target.isMeasured() ? target.value() : "null",
                        quote(target.relation().symbol()),
                        target.bound(),
                        target.isMeasured() ? target.isMet() : "null");
    }

    private static String list(Stream<String> items) {
        return items.map(item -> "\n    " + item).collect(Collectors.joining(",", "[", "\n  ]"));
    }

    private static String quote(String text) {
        return text.chars()
                .mapToObj(c ->
                        c < ' ' || c > '~' || c == '"' || c == '\\' ? "\\u%04x".formatted(c) : Character.toString(c))
                .collect(Collectors.joining("", "\"", "\""));
    }
}

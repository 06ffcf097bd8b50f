package io.jrxe.tools.bench;

import java.io.PrintWriter;
import java.math.BigDecimal;

/** Writes an outcome for people. */
final class TextReport {
    private TextReport() {}

    static void print(Outcome outcome, PrintWriter out) {
        out.println(outcome.machine());
        out.printf("Medians of %d rounds, each measuring for %s s.%n%n", outcome.rounds(), plain(outcome.seconds()));
        out.printf("%-44s %9s %-8s %s%n", "Figure", "Median", "", "Spread");
        for (Figure figure : outcome.figures()) {
            out.printf(
                    "%-44s %9s %-8s %s to %s%n",
                    figure.name(),
                    Outcome.number(figure.median()),
                    figure.unit().symbol(),
                    Outcome.number(figure.min()),
                    Outcome.number(figure.max()));
        }
        if (!outcome.targets().isEmpty()) {
            out.printf("%n%-54s %9s  %-12s %s%n", "Target", "Reached", "Wanted", "Verdict");
        }
        for (Target target : outcome.targets()) {
            String unit =
                    target.baseline() == null ? " " + target.figure().unit().symbol() : "";
            out.printf(
                    "%-54s %9s  %-12s %s%n",
                    target.name(),
                    target.isMeasured() ? Outcome.number(target.value()) : "-",
                    target.relation().symbol() + " " + plain(target.bound()) + unit,
                    target.isMet() ? "met" : target.isMeasured() ? "MISSED" : "not measured");
        }
        if (!outcome.problems().isEmpty()) {
            out.println();
        }
        outcome.problems().forEach((trial, problem) -> out.println(trial + ": " + problem));
    }

    private static String plain(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }
}

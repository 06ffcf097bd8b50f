package io.jrxe.tools.bench;

import java.io.PrintWriter;
import java.math.BigDecimal;

/** Writes the benchmark's result as text tables. */
final class BenchTextReport {
    private BenchTextReport() {}

    static void print(BenchResult result, PrintWriter out) {
        out.println(result.machine());
        out.printf("Medians of %d rounds, each measuring for %s s.%n%n", result.rounds(), plain(result.seconds()));
        out.printf("%-44s %9s %-8s %s%n", "Figure", "Median", "", "Spread");
        for (Figure figure : result.figures()) {
            out.printf(
                    "%-44s %9s %-8s %s to %s%n",
                    figure.name(),
                    BenchResult.number(figure.median()),
                    figure.unit().symbol(),
                    BenchResult.number(figure.min()),
                    BenchResult.number(figure.max()));
        }
        if (!result.targets().isEmpty()) {
            out.printf("%n%-54s %9s  %-12s %s%n", "Target", "Reached", "Wanted", "Verdict");
        }
        for (Target target : result.targets()) {
            String unit =
                    target.baseline() == null ? " " + target.figure().unit().symbol() : "";
            out.printf(
                    "%-54s %9s  %-12s %s%n",
                    target.name(),
                    target.isMeasured() ? BenchResult.number(target.value()) : "-",
                    target.relation().symbol() + " " + plain(target.bound()) + unit,
                    target.isMet() ? "met" : target.isMeasured() ? "MISSED" : "not measured");
        }
        if (!result.problems().isEmpty()) {
            out.println();
        }
        result.problems().forEach((trial, problem) -> out.println(trial + ": " + problem));
    }

    private static String plain(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }
}

package io.jrxe.tools.bench;

import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.List;

/** Writes the benchmark's result as text tables. */
final class BenchTextReport {
    private BenchTextReport() {}

    static void print(BenchResult result, PrintWriter out) {
        out.println(result.machine());
        out.printf("Medians of %d rounds, each measuring for %s s.%n", result.rounds(), plain(result.seconds()));
        for (Conditions conditions : Conditions.values()) {
            List<Figure> figures = result.figures().stream()
                    .filter(figure -> figure.conditions() == conditions)
                    .toList();
            List<Target> targets = result.targets().stream()
                    .filter(target -> target.figure().conditions() == conditions)
                    .toList();
            if (!figures.isEmpty() || !targets.isEmpty()) {
                out.printf("%n%s%n%n", conditions.heading());
                printFigures(figures, out);
                printTargets(targets, out);
            }
        }

        if (!result.problems().isEmpty()) {
            out.println();
        }
        result.problems().forEach((trial, problem) -> out.println(trial + ": " + problem));
    }

    private static void printFigures(List<Figure> figures, PrintWriter out) {
        out.printf("%-44s %9s %-8s %s%n", "Figure", "Median", "", "Spread");
        for (Figure figure : figures) {
            out.printf(
                    "%-44s %9s %-8s %s to %s%n",
                    figure.name(),
                    BenchResult.number(figure.median()),
                    figure.unit().symbol(),
                    BenchResult.number(figure.min()),
                    BenchResult.number(figure.max()));
        }
    }

    private static void printTargets(List<Target> targets, PrintWriter out) {
        if (!targets.isEmpty()) {
            out.printf("%n%-66s %9s  %-12s %s%n", "Target", "Reached", "Wanted", "Verdict");
        }
        for (Target target : targets) {
            String unit =
                    target.baseline() == null ? " " + target.figure().unit().symbol() : "";
            out.printf(
                    "%-66s %9s  %-12s %s%n",
                    target.name(),
                    target.isMeasured() ? BenchResult.number(target.value()) : "-",
                    target.relation().symbol() + " " + plain(target.bound()) + unit,
                    target.isMet() ? "met" : target.isMeasured() ? "MISSED" : "not measured");
        }
    }

    private static String plain(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }
}

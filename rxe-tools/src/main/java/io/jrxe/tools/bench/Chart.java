package io.jrxe.tools.bench;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Draws sweeps side by side as SVG, on one scale. A point is a median, and the bar through it is the spread. */
final class Chart {
    private static final int PANEL_WIDTH = 450;
    private static final int HEIGHT = 350;
    private static final int LEFT = 52;
    private static final int RIGHT = PANEL_WIDTH - 24;
    private static final int TOP = 52;
    private static final int BOTTOM = HEIGHT - 54;
    private static final int MAX_GRID_LINES = 7;
    /** Colours that stay apart for colour-blind readers. */
    private static final List<String> COLOURS = List.of("#0072b2", "#e69f00", "#666666", "#009e73", "#cc79a7");

    private final StringBuilder svg = new StringBuilder();
    private final List<String> seriesNames;
    private final double gridStep;
    private final int gridLines;

    private Chart(List<Sweep> sweeps) {
        seriesNames = sweeps.stream()
                .flatMap(sweep -> sweep.series().keySet().stream())
                .distinct()
                .toList();
        double highest = sweeps.stream()
                .flatMap(sweep -> sweep.series().values().stream())
                .flatMap(List::stream)
                .filter(Figure::isMeasured)
                .mapToDouble(Figure::max)
                .reduce(1, Math::max);
        double decade = Math.pow(10, Math.floor(Math.log10(highest / MAX_GRID_LINES)));
        gridStep = decade
                * IntStream.of(1, 2, 5)
                        .filter(n -> n * decade * MAX_GRID_LINES >= highest)
                        .findFirst()
                        .orElse(10);
        gridLines = (int) Math.ceil(highest / gridStep);
    }

    static String of(List<Sweep> sweeps) {
        var chart = new Chart(sweeps);
        int width = PANEL_WIDTH * sweeps.size();
        chart.add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d'"
                        + " font-family='sans-serif' font-size='12' fill='#222'>",
                width, HEIGHT);
        chart.add("<title>Bandwidth on loopback</title><rect width='100%%' height='100%%' fill='white'/>");
        for (int i = 0; i < sweeps.size(); i++) {
            chart.add("<g transform='translate(%d)'>", i * PANEL_WIDTH);
            chart.drawAxes(sweeps.get(i));
            chart.drawSeries(sweeps.get(i));
            chart.add("</g>");
        }
        chart.add("</svg>");
        return chart.svg.toString();
    }

    private void drawAxes(Sweep sweep) {
        for (int line = 0; line <= gridLines; line++) {
            double y = y(line * gridStep);
            add("<path d='M%d %.1fH%d' stroke='%s'/>", LEFT - 8, y, RIGHT + 8, line == 0 ? "#222" : "#e2e2e2");
            add(
                    "<text x='%d' y='%.1f' text-anchor='end'>%." + (gridStep < 1 ? 1 : 0) + "f</text>",
                    LEFT - 14,
                    y + 4,
                    line * gridStep);
        }
        add("<text x='%d' y='%d' text-anchor='end' font-weight='bold'>Gb/s</text>", LEFT - 10, TOP - 24);
        for (int i = 0; i < sweep.points().size(); i++) {
            add(
                    "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>",
                    x(sweep, i), BOTTOM + 18, sweep.points().get(i));
        }
        add(
                "<text x='%d' y='%d' text-anchor='middle' font-weight='bold'>%s</text>",
                (LEFT + RIGHT) / 2, BOTTOM + 40, sweep.title());
    }

    private void drawSeries(Sweep sweep) {
        int legendX = LEFT + 12;
        for (Map.Entry<String, List<Figure>> series : sweep.series().entrySet()) {
            List<Figure> figures = series.getValue();
            if (figures.stream().noneMatch(Figure::isMeasured)) {
                continue;
            }
            String colour = COLOURS.get(seriesNames.indexOf(series.getKey()) % COLOURS.size());
            add("<path d='M%d %dh16' stroke='%s' stroke-width='3'/>", legendX, TOP - 28, colour);
            add("<text x='%d' y='%d'>%s</text>", legendX + 21, TOP - 24, series.getKey());
            legendX += 34 + 13 * series.getKey().length() / 2;
            var line = new StringJoiner(" ");
            for (int i = 0; i < figures.size(); i++) {
                Figure figure = figures.get(i);
                if (figure.isMeasured()) {
                    double x = x(sweep, i);
                    line.add(String.format(Locale.ROOT, "%.1f,%.1f", x, y(figure.median())));
                    add(
                            "<path d='M%.1f %.1fV%.1f' stroke='%s' opacity='0.6'/>",
                            x, y(figure.min()), y(figure.max()), colour);
                    add("<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>", x, y(figure.median()), colour);
                }
            }
            add("<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>", line, colour);
        }
    }

    private static double x(Sweep sweep, int point) {
        return LEFT + (double) (RIGHT - LEFT) * point / (sweep.points().size() - 1);
    }

    private double y(double gigabits) {
        return BOTTOM - (BOTTOM - TOP) * gigabits / (gridStep * gridLines);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}

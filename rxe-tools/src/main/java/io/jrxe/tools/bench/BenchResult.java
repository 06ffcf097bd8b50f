package io.jrxe.tools.bench;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The result of one benchmark run. {@code problems} maps a trial's name to the reason that its figures are missing. */
record BenchResult(
        String machine,
        int rounds,
        double seconds,
        List<Figure> figures,
        List<Target> targets,
        List<Sweep> sweeps,
        Map<String, String> problems) {

    /** Gives three significant digits, which is more than the spread between rounds supports. */
    static String number(double value) {
        double size = Math.abs(value);
        int decimals = size >= 100 || size == 0 ? 0 : size >= 10 ? 1 : size >= 1 ? 2 : size >= 0.1 ? 3 : 4;
        return String.format(Locale.ROOT, "%." + decimals + "f", value);
    }
}

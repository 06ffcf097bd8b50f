package io.jrxe.tools.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One quantity, with a sample from each round. */
final class Figure {
    private final String name;
    private final Unit unit;
    private final Conditions conditions;
    private final List<Double> samples = new ArrayList<>();

    Figure(String name, Unit unit, Conditions conditions) {
        this.conditions = conditions;
        this.name = name;
        this.unit = unit;
    }

    String name() {
        return name;
    }

    Unit unit() {
        return unit;
    }

    Conditions conditions() {
        return conditions;
    }

    void add(double sample) {
        samples.add(sample);
    }

    List<Double> samples() {
        return List.copyOf(samples);
    }

    boolean isMeasured() {
        return !samples.isEmpty();
    }

    /** Returns NaN if there is no sample. */
    double median() {
        return median(samples);
    }

    static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        int count = sorted.size();
        return count == 0 ? Double.NaN : (sorted.get((count - 1) / 2) + sorted.get(count / 2)) / 2;
    }

    double min() {
        return Collections.min(samples);
    }

    double max() {
        return Collections.max(samples);
    }
}

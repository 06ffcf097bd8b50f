package io.jrxe.tools.bench;

import org.jspecify.annotations.Nullable;

/** What jrxe aims at: a bound on a figure's median, or on its ratio to another's. */
record Target(Figure figure, @Nullable Figure baseline, Relation relation, double bound) {
    enum Relation {
        AT_LEAST(">="),
        ABOVE(">"),
        AT_MOST("<="),
        BELOW("<");

        private final String symbol;

        Relation(String symbol) {
            this.symbol = symbol;
        }

        String symbol() {
            return symbol;
        }
    }

    String name() {
        return figure.name() + (baseline == null ? "" : " / " + baseline.name());
    }

    /** Returns NaN if a figure is missing. */
    double value() {
        return baseline == null ? figure.median() : figure.median() / baseline.median();
    }

    boolean isMeasured() {
        return Double.isFinite(value());
    }

    boolean isMet() {
        double value = value();
        return isMeasured()
                && switch (relation) {
                    case AT_LEAST -> value >= bound;
                    case ABOVE -> value > bound;
                    case AT_MOST -> value <= bound;
                    case BELOW -> value < bound;
                };
    }
}

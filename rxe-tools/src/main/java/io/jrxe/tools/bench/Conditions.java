package io.jrxe.tools.bench;

/** How a figure was measured. */
enum Conditions {
    AS_TYPED("as-typed", "As typed: default flags and iteration counts, unpinned"),
    STEADY_STATE("steady-state", "Steady state: after a warm-up");

    private final String label;
    private final String heading;

    Conditions(String label, String heading) {
        this.label = label;
        this.heading = heading;
    }

    String label() {
        return label;
    }

    String heading() {
        return heading;
    }
}

package io.jrxe.tools.bench;

import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One experiment, which is run once a round. A run gives several readings. Those requested with {@link #figure} are
 * recorded.
 */
final class Trial {
    /** The reading that the trial is named after. */
    static final String MAIN = "main";

    /** How the experiment is run. It throws {@code ToolException} if it cannot be. */
    interface Run {
        Map<String, Double> once() throws IOException, InterruptedException;
    }

    private final String name;
    private final Run run;
    private final Map<String, Figure> figures = new LinkedHashMap<>();
    private boolean warmUp;
    private Conditions conditions = Conditions.STEADY_STATE;
    private @Nullable String missing;

    Trial(String name, Run run) {
        this.name = name;
        this.run = run;
    }

    String name() {
        return name;
    }

    /** Asks for unrecorded runs before the first round, so that code is compiled and counts are calibrated. */
    Trial withWarmUp() {
        warmUp = true;
        return this;
    }

    /** Labels the figures that are requested from now on. */
    Trial asTyped() {
        conditions = Conditions.AS_TYPED;
        return this;
    }

    boolean needsWarmUp() {
        return warmUp;
    }

    /** Skips the trial unless its prerequisite is present. */
    Trial needs(String what, boolean present) {
        missing = present ? missing : what;
        return this;
    }

    @Nullable
    String missing() {
        return missing;
    }

    Figure figure(String reading, Unit unit) {
        return figures.computeIfAbsent(
                reading, _ -> new Figure(reading.equals(MAIN) ? name : name + "." + reading, unit, conditions));
    }

    Collection<Figure> figures() {
        return figures.values();
    }

    void run(boolean recorded) throws IOException, InterruptedException {
        Map<String, Double> readings = run.once();
        if (recorded) {
            figures.forEach((reading, figure) -> figure.add(Objects.requireNonNull(readings.get(reading), reading)));
        }
    }
}

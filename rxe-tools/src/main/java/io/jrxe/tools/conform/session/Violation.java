package io.jrxe.tools.conform.session;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The device has done something other than what a scenario expects. */
public final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private String expected;
    private String actual;
    private @Nullable Rule rule;
    private boolean dependsOnTiming;

    public Violation(String expected, String actual) {
        super(null, null, false, false);
        this.expected = expected;
        this.actual = actual;
    }

    /** Names the rule that is broken, where that is not the scenario's own. The first one named stays. */
    public Violation of(Rule broken) {
        rule = Objects.requireNonNullElse(rule, broken);
        return this;
    }

    /** Says where in the scenario the packet was expected. */
    public Violation inStep(String step) {
        expected += ", " + step;
        return this;
    }

    /** Adds what else has happened, as a clause. */
    public void also(String event) {
        actual += "; " + event;
    }

    /** Marks a finding that a busy host could have caused, so that it counts only if it repeats. */
    public Violation byTiming() {
        dependsOnTiming = true;
        return this;
    }

    public Rule rule() {
        return Objects.requireNonNull(rule);
    }

    public String expected() {
        return expected;
    }

    public String actual() {
        return actual;
    }

    public boolean dependsOnTiming() {
        return dependsOnTiming;
    }
}

package io.jrxe.sim;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.search.Shrinker;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The failure that a {@link FaultSearch} has found. Its message is the report, and its cause what the scenario threw.
 */
public final class SearchFailure extends AssertionError {
    private static final long serialVersionUID = 1L;
    private static final int FAULTS_LISTED = 20;

    private final long seed;

    // These are text, because a test runner may serialize a failure.
    private final @Nullable String plan;
    private final @Nullable String capture;

    private SearchFailure(
            long seed, Throwable cause, String details, @Nullable FaultPlan plan, @Nullable Path capture) {
        super("Seed " + seed + " fails: " + describe(cause) + "\n" + details, cause);
        this.seed = seed;
        this.plan = plan == null ? null : plan.toString();
        this.capture = capture == null ? null : capture.toString();
    }

    private static String describe(Throwable cause) {
        return cause instanceof AssertionError && cause.getMessage() != null ? cause.getMessage() : cause.toString();
    }

    static SearchFailure ofShrunkRun(long seed, Throwable cause, Shrinker.Result result, Path capture) {
        List<String> faults = result.descriptions();
        var report = new StringJoiner("\n");
        report.add(
                faults.isEmpty()
                        ? "It needs none of its %d random faults.".formatted(result.originalCount())
                        : "It needs %s%d of its %d random faults:"
                                .formatted(
                                        result.isMinimal() ? "" : "at most ", faults.size(), result.originalCount()));
        faults.stream().limit(FAULTS_LISTED).forEach(fault -> report.add("  " + fault));
        if (faults.size() > FAULTS_LISTED) {
            report.add("  and " + (faults.size() - FAULTS_LISTED) + " more");
        }
        if (!result.isMinimal()) {
            report.add("Shrinking stopped at its time limit, which FaultSearch.shrinkLimit raises.");
        }
        report.add("Capture: " + capture);
        report.add("Replay:  new FaultSearch().replay(%dL, FaultPlan.parse(\"%s\"), scenario)"
                .formatted(seed, result.plan()));
        return new SearchFailure(seed, cause, report.toString(), result.plan(), capture);
    }

    static SearchFailure ofReplay(long seed, Throwable cause, FaultPlan plan, @Nullable Path capture) {
        return new SearchFailure(
                seed, cause, "Plan: " + plan + (capture == null ? "" : "\nCapture: " + capture), plan, capture);
    }

    static SearchFailure ofStuckRun(long seed, Throwable cause) {
        return new SearchFailure(
                seed,
                cause,
                "It was not shrunk, because each such run takes seconds and may leave a thread.",
                null,
                null);
    }

    static SearchFailure ofUnrepeatableRun(long seed, Throwable cause) {
        return new SearchFailure(
                seed,
                cause,
                "It did not fail in the same way when it was run again, so it was not shrunk. The scenario depends on"
                        + " something besides its seed, such as the time of day, a thread of its own, an unseeded"
                        + " random number, an identity hash code, or state from an earlier run.",
                null,
                null);
    }

    static SearchFailure ofUnscriptableRun(long seed, Throwable cause, FaultPlan shrunk) {
        String details =
                ("It was shrunk to %s, but the replay of that did not fail in the same way. Either the scenario"
                                + " depends on something besides its seed, or it replaces a plan with a rule that"
                                + " has both addresses and one :nth=, which a replay keeps.")
                        .formatted(shrunk);
        return new SearchFailure(seed, cause, details, null, null);
    }

    /** Returns the seed that fails. */
    public long seed() {
        return seed;
    }

    /**
     * Returns the plan for {@link FaultSearch#replay}. There is none if a task was stuck, or the run does not repeat.
     */
    public Optional<FaultPlan> plan() {
        return Optional.ofNullable(plan).map(FaultPlan::parse);
    }

    /** Returns the capture of the run with that plan, if there is one. */
    public Optional<Path> capture() {
        return Optional.ofNullable(capture).map(Path::of);
    }
}

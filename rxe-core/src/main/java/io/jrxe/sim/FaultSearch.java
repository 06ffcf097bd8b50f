package io.jrxe.sim;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.search.Failures;
import io.jrxe.sim.search.FaultScripts;
import io.jrxe.sim.search.Shrinker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs a scenario with one seed after another. When one fails, it finds the few random faults that the failure needs,
 * and throws them as a scripted plan. It needs no test framework, and works in any.
 *
 * {@snippet :
 * new FaultSearch().seeds(1, 1000).faults(FaultPlan.parse("loss=10%")).run(simulation -> {
 *     Device server = simulation.addDevice();
 *     simulation.spawn(server, () -> serve(server));
 *     simulation.spawn(() -> checkServer()).join();
 * });
 * }
 */
public final class FaultSearch {
    private long firstSeed = 1;
    private long seedCount = 100;
    private FaultPlan faults = FaultPlan.none();
    private Duration shrinkLimit = Duration.ofSeconds(30);
    private @Nullable Path captureFile;

    /** One run of a test. It is run many times, so it must keep no state, and depend on nothing but its simulation. */
    @FunctionalInterface
    public interface Scenario {
        /** Fails by throwing. The simulation has no devices yet, and is closed afterwards. */
        void run(Simulation simulation) throws Exception;
    }

    /** Creates a search of the seeds 1 to 100, with no faults but those that the scenario applies. */
    public FaultSearch() {}

    /** Chooses the seeds: so many, from the first upward. */
    public FaultSearch seeds(long first, long count) {
        if (count < 1 || first + (count - 1) < first) {
            throw new IllegalArgumentException(
                    "A search needs at least 1 seed, and its last must fit in 64 bits, but has %d from %d."
                            .formatted(count, first));
        }
        firstSeed = first;
        seedCount = count;
        return this;
    }

    /** Sets the plan that each simulation has from its start. */
    public FaultSearch faults(FaultPlan plan) {
        faults = Objects.requireNonNull(plan, "plan");
        return this;
    }

    /** Sets the real time after which shrinking stops, and reports what it has reached. The default is 30 seconds. */
    public FaultSearch shrinkLimit(Duration limit) {
        if (limit.isNegative()) {
            throw new IllegalArgumentException("The limit for shrinking must not be negative, but is " + limit + ".");
        }
        shrinkLimit = limit;
        return this;
    }

    /**
     * Names the capture file of a failure or a replay. By default a failure has a new one in the temporary directory.
     */
    public FaultSearch captureTo(Path file) {
        captureFile = Objects.requireNonNull(file, "file");
        return this;
    }

    /**
     * Runs the seeds until one fails. Their devices log nothing, except in the last run of that one.
     *
     * @throws SearchFailure if one fails
     */
    public void run(Scenario scenario) {
        Objects.requireNonNull(scenario, "scenario");
        for (long done = 0; done < seedCount; done++) {
            long seed = firstSeed + done;
            Throwable failure = failureOf(new Simulation(seed, null, /* isMuted= */ true), faults, scenario);
            if (failure != null) {
                throw shrink(seed, scenario, failure);
            }
        }
    }

    /**
     * Runs one seed with the plan of a {@link SearchFailure}. No random fault happens, not even of plans that the
     * scenario applies. The rules with both addresses and one {@code :nth=} take their place, for the whole run.
     *
     * @throws SearchFailure if it fails
     */
    public void replay(long seed, FaultPlan plan, Scenario scenario) {
        Throwable failure = failureOfReplay(seed, plan, Objects.requireNonNull(scenario, "scenario"), captureFile);
        if (failure != null) {
            throw SearchFailure.ofReplay(seed, failure, plan, captureFile);
        }
    }

    private SearchFailure shrink(long seed, Scenario scenario, Throwable failure) {
        if (Failures.isStuck(failure)) {
            return SearchFailure.ofStuckRun(seed, failure);
        }
        var shrinker = new Shrinker(
                editor ->
                        isSame(failure, failureOf(new Simulation(seed, editor, /* isMuted= */ true), faults, scenario)),
                shrinkLimit);
        Shrinker.Result result = shrinker.shrink(faults);
        if (result == null) {
            return SearchFailure.ofUnrepeatableRun(seed, failure);
        }
        Path capture = captureFile != null ? captureFile : newCaptureFile(seed);
        Throwable replayed = failureOfReplay(seed, result.plan(), scenario, capture);
        return isSame(failure, replayed)
                ? SearchFailure.ofShrunkRun(seed, Objects.requireNonNull(replayed), result, capture)
                : SearchFailure.ofUnscriptableRun(seed, failure, result.plan());
    }

    private static boolean isSame(Throwable failure, @Nullable Throwable other) {
        return other != null && Failures.areSame(failure, other);
    }

    private static @Nullable Throwable failureOfReplay(
            long seed, FaultPlan plan, Scenario scenario, @Nullable Path capture) {
        var simulation = new Simulation(seed, FaultScripts.of(plan), /* isMuted= */ false);
        if (capture != null) {
            simulation.captureForSearch(capture);
        }
        return failureOf(simulation, FaultScripts.withoutScript(plan), scenario);
    }

    private static @Nullable Throwable failureOf(Simulation simulation, FaultPlan plan, Scenario scenario) {
        try (simulation) {
            simulation.faults(plan);
            scenario.run(simulation);
            return null;
        } catch (Exception | AssertionError e) {
            return e;
        }
    }

    private static Path newCaptureFile(long seed) {
        try {
            return Files.createTempFile("jrxe-seed-" + seed + "-", ".pcap");
        } catch (IOException e) {
            throw new UncheckedIOException("Seed " + seed + " fails, but has no capture file. Use captureTo.", e);
        }
    }

    @Override
    public String toString() {
        return "FaultSearch[seeds=%d..%d, faults=%s]".formatted(firstSeed, firstSeed + (seedCount - 1), faults);
    }
}

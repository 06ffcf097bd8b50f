package io.jrxe.tools.simulate;

import io.jrxe.config.FaultPlan;
import io.jrxe.link.capture.PcapWriter;
import io.jrxe.sim.FaultSearch;
import io.jrxe.sim.SearchFailure;
import io.jrxe.sim.Simulation;
import io.jrxe.tools.cli.Tool;
import io.jrxe.workload.Workload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the seeded workload and its checks, and stops at the first seed that fails. */
@Command(
        footer = {
            "",
            "A seed decides the devices, connections, requests and faults of one run on a virtual network, and a model"
                    + " checks every completion and byte. Many seeds also make wrong and oddly timed API calls,"
                    + " from which only the caller may suffer. A quarter of the seeds overload, pause or crash devices"
                    + " instead. If a check fails, the run's random faults are shrunk to those that it needs, and"
                    + " the exit status is 1.",
            "",
            "Examples:",
            "  jrxe simulate --runs 1000",
            "  jrxe simulate --seed 7 --faults loss=5%%,drop=rtu:nth=1 --capture seven.pcap"
        })
public final class SimulateCommand extends Tool {
    private static final long PROGRESS_NANOS = Duration.ofSeconds(5).toNanos();
    private static final int STACK_FRAMES = 12;

    @Option(names = "--seed", paramLabel = "S", description = "The first seed. The default is 1.")
    private long firstSeed = 1;

    @Option(names = "--runs", paramLabel = "N", description = "How many seeds to run, from S upward. The default is 1.")
    private long runs = 1;

    @Option(
            names = "--faults",
            paramLabel = "PLAN",
            description = "The faults of every run. By default each seed picks its own.")
    private @Nullable String faults;

    @Option(
            names = "--capture",
            paramLabel = "FILE",
            description = "Writes the packets of the last run, or the failing one, as pcap.")
    private @Nullable Path capture;

    @Option(
            names = "--replay",
            paramLabel = "PLAN",
            description = "The shrunk plan of a failure, which takes the place of the seed's random faults.")
    private @Nullable String replay;

    private final BiFunction<Simulation, @Nullable FaultPlan, Map<String, Long>> workload;
    private final CoverageSummary summary = new CoverageSummary();
    private long begun;
    private long nextProgressNanos;

    public SimulateCommand() {
        this(Workload::run);
    }

    SimulateCommand(BiFunction<Simulation, @Nullable FaultPlan, Map<String, Long>> workload) {
        this.workload = workload;
    }

    @Override
    protected int run() {
        if (runs < 1 || firstSeed + (runs - 1) < firstSeed) {
            throw usageError(
                    "--runs must be at least 1, and the last seed must fit in 64 bits, but it is " + runs + ".");
        }
        FaultPlan plan = parse(faults);
        FaultPlan script = parse(replay);
        if (script != null && runs > 1) {
            throw usageError("--replay is for one seed, but --runs is " + runs + ".");
        }
        var search = new FaultSearch().seeds(firstSeed, runs);
        if (capture != null) {
            // A file that cannot be written must not look like a failing seed.
            PcapWriter.create(capture).close();
            search.captureTo(capture);
        }
        long start = System.nanoTime();
        nextProgressNanos = start + PROGRESS_NANOS;
        try {
            if (script == null) {
                search.run(simulation -> runSeed(simulation, plan));
            } else {
                search.replay(firstSeed, script, simulation -> summary.add(workload.apply(simulation, plan)));
            }
        } catch (SearchFailure failure) {
            failureReport(failure, plan).forEach(err()::println);
            return 1;
        }
        String seeds = runs == 1 ? "Seed " + firstSeed : "Seeds " + firstSeed + " to " + (firstSeed + runs - 1);
        out().printf(Locale.ROOT, "%s passed in %.1f s. Exercised:%n", seeds, (System.nanoTime() - start) / 1e9);
        summary.lines().forEach(out()::println);
        return 0;
    }

    private void runSeed(Simulation simulation, @Nullable FaultPlan plan) {
        // The search comes back to a seed only to shrink its failure.
        if (simulation.seed() - firstSeed == begun) {
            beginSeed(simulation);
        }
        summary.add(workload.apply(simulation, plan));
    }

    private void beginSeed(Simulation simulation) {
        if (System.nanoTime() - nextProgressNanos > 0) {
            nextProgressNanos += PROGRESS_NANOS;
            err().printf(Locale.ROOT, "%,d of %,d seeds passed%n", begun, runs);
        }
        if (++begun == runs && capture != null) {
            simulation.capture(capture);
        }
    }

    private @Nullable FaultPlan parse(@Nullable String text) {
        try {
            return text == null ? null : FaultPlan.parse(text);
        } catch (IllegalArgumentException e) {
            throw usageError(String.valueOf(e.getMessage()));
        }
    }

    private static List<String> failureReport(SearchFailure found, @Nullable FaultPlan plan) {
        Throwable failure = Objects.requireNonNull(found.getCause());
        List<String> lines = new ArrayList<>();
        lines.add("Seed " + found.seed() + " failed. " + failure.getMessage());
        // An exception is a bug in the device, and where it was thrown is the best clue.
        for (Throwable cause = failure instanceof AssertionError ? failure.getCause() : failure;
                cause != null;
                cause = cause.getCause()) {
            lines.add(cause.toString());
            Stream.of(cause.getStackTrace()).limit(STACK_FRAMES).forEach(frame -> lines.add("    at " + frame));
        }
        found.capture().ifPresent(file -> lines.add("Its capture is " + file + "."));
        lines.add(found.plan()
                .map(script -> "Replay it, with " + script.rules().size() + " of its random faults:")
                .orElse("It did not fail in the same way again. Replay it with:"));
        lines.add("  jrxe simulate --seed " + found.seed() + (plan == null ? "" : " --faults " + quoted(plan))
                + found.plan().map(script -> " --replay " + quoted(script)).orElse(""));
        return lines;
    }

    /** A shell would take the brackets of an IPv6 address for a pattern. */
    private static String quoted(FaultPlan plan) {
        return plan.toString().contains("[") ? "'" + plan + "'" : plan.toString();
    }
}

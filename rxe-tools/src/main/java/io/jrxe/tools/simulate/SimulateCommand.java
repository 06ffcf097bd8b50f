package io.jrxe.tools.simulate;

import io.jrxe.config.FaultPlan;
import io.jrxe.link.capture.PcapWriter;
import io.jrxe.tools.cli.Tool;
import io.jrxe.workload.Workload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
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
                    + " instead. The exit status is 1 if a check fails.",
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

    @Override
    protected int run() {
        if (runs < 1 || firstSeed + (runs - 1) < firstSeed) {
            throw usageError(
                    "--runs must be at least 1, and the last seed must fit in 64 bits, but it is " + runs + ".");
        }
        FaultPlan plan = plan();
        if (capture != null) {
            // A file that cannot be written must not look like a failing seed.
            PcapWriter.create(capture).close();
        }
        CoverageSummary summary = new CoverageSummary();
        long start = System.nanoTime();
        long nextProgress = start + PROGRESS_NANOS;
        for (long done = 0; done < runs; done++) {
            if (System.nanoTime() - nextProgress > 0) {
                nextProgress += PROGRESS_NANOS;
                err().printf(Locale.ROOT, "%,d of %,d seeds passed%n", done, runs);
            }
            try {
                summary.add(Workload.run(firstSeed + done, plan, capture));
            } catch (AssertionError | RuntimeException e) {
                failureReport(firstSeed + done, plan, e).forEach(err()::println);
                return 1;
            }
        }
        String seeds = runs == 1 ? "Seed " + firstSeed : "Seeds " + firstSeed + " to " + (firstSeed + runs - 1);
        out().printf(Locale.ROOT, "%s passed in %.1f s. Exercised:%n", seeds, (System.nanoTime() - start) / 1e9);
        summary.lines().forEach(out()::println);
        return 0;
    }

    private @Nullable FaultPlan plan() {
        try {
            return faults == null ? null : FaultPlan.parse(faults);
        } catch (IllegalArgumentException e) {
            throw usageError(String.valueOf(e.getMessage()));
        }
    }

    static List<String> failureReport(long seed, @Nullable FaultPlan plan, Throwable failure) {
        List<String> lines = new ArrayList<>();
        lines.add("Seed " + seed + " failed. " + failure.getMessage());
        // An exception is a bug in the device, and where it was thrown is the best clue.
        for (Throwable cause = failure instanceof AssertionError ? failure.getCause() : failure;
                cause != null;
                cause = cause.getCause()) {
            lines.add(cause.toString());
            Stream.of(cause.getStackTrace()).limit(STACK_FRAMES).forEach(frame -> lines.add("    at " + frame));
        }
        lines.add("Replay it with:");
        lines.add("  jrxe simulate --seed " + seed + (plan == null ? "" : " --faults " + plan));
        return lines;
    }
}

package io.jrxe.tools.bench;

import io.jrxe.config.LinkKind;
import io.jrxe.tools.cli.Tool;
import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.twin.Flags;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * {@code jrxe bench}: measures jrxe and the baseline programs. Each round runs every trial, so that changes in the
 * machine's load affect all of them alike.
 */
@Command(
        description = "Runs jrxe beside iperf3, sockperf and ucx_perftest, whichever are installed: stock programs as"
                + " typed, and Java in its steady state. The whole takes about 15 minutes. The status is 1 if a trial failed, and 0"
                + " otherwise, targets met or not.")
public final class BenchCommand extends Tool {
    /** The first round triggers JIT compilation. The second recompiles what the end of the first one deoptimised. */
    private static final int WARM_UP_ROUNDS = 2;

    @Option(names = "--only", split = ",", paramLabel = "MEASURE", description = "Some of: ${COMPLETION-CANDIDATES}.")
    private @Nullable List<Measure> only;

    @Option(
            names = "--links",
            split = ",",
            paramLabel = "LINK",
            description = "The links to run; targets apply to the first (linux,netty).")
    private @Nullable List<LinkKind> links;

    @Option(names = "--rounds", paramLabel = "N", description = "How often to run each trial (3).")
    private int rounds = 3;

    @Option(names = "--seconds", paramLabel = "S", description = "How long each trial measures (1).")
    private double seconds = 1;

    @Option(
            names = "--cores",
            split = ",",
            paramLabel = "CORE",
            description = "The server's core and the client's (the first two).")
    private @Nullable List<Integer> cores;

    @Option(
            names = "--json",
            paramLabel = "FILE",
            description = "Also write the results as JSON; with -, in place of the tables.")
    private @Nullable Path json;

    @Option(names = "--chart", paramLabel = "FILE", description = "Draw the sweeps as SVG.")
    private @Nullable Path chart;

    private final Map<String, String> problems = new LinkedHashMap<>();
    private boolean failed;

    @Override
    protected int run() throws IOException, InterruptedException {
        Set<Measure> measures = only == null ? EnumSet.allOf(Measure.class) : new TreeSet<>(only);
        List<LinkKind> chosenLinks = Objects.requireNonNullElse(links, List.of(LinkKind.LINUX, LinkKind.NETTY));
        validate(measures, chosenLinks);
        BenchHost host = own(new BenchHost(cores));
        var suite = new BenchSuite(
                own(new JrxeTrials(host, seconds)),
                own(new StockTrials(host, seconds)),
                new BaselineTrials(host, seconds),
                chosenLinks,
                measures);
        runRounds(suite.trials());
        List<Figure> figures = suite.trials().stream()
                .flatMap(trial -> trial.figures().stream())
                .filter(Figure::isMeasured)
                .toList();
        report(new BenchResult(host.describe(), rounds, seconds, figures, suite.targets(), suite.sweeps(), problems));
        return failed ? 1 : 0;
    }

    private void validate(Set<Measure> measures, List<LinkKind> chosenLinks) {
        var flags = new Flags(spec());
        flags.inRange("--rounds", rounds, 1, 100);
        flags.require(seconds >= 0.1 && seconds <= 60, "--seconds must be from 0.1 to 60.");
        flags.require(!measures.isEmpty() && !chosenLinks.isEmpty(), "--only and --links each need at least one name.");
        flags.require(cores == null || cores.size() == 2, "--cores takes two numbers, as in --cores 2,3.");
        flags.require(
                chart == null || measures.contains(Measure.SIZE_SWEEP) || measures.contains(Measure.LOSS_SWEEP),
                "--chart draws the sweeps. Add size-sweep or loss-sweep to --only.");
        // Check the output files now, rather than after minutes of measuring.
        Stream.of(jsonOnly() ? null : json, chart)
                .filter(Objects::nonNull)
                .forEach(file -> flags.require(
                        canWrite(file),
                        "Cannot write to %s. Name a file in a directory that exists and is yours.".formatted(file)));
    }

    private static boolean canWrite(Path file) {
        Path directory = file.toAbsolutePath().getParent();
        return directory != null
                && Files.isDirectory(directory)
                && !Files.isDirectory(file)
                && Files.isWritable(Files.exists(file) ? file : directory);
    }

    private boolean jsonOnly() {
        return json != null && json.toString().equals("-");
    }

    private void runRounds(List<Trial> trials) throws InterruptedException {
        for (Trial trial : trials) {
            if (trial.missing() != null) {
                problems.put(trial.name(), "Left out, for want of %s.".formatted(trial.missing()));
            }
        }
        List<Trial> warmUp = trials.stream().filter(Trial::needsWarmUp).toList();
        for (int i = 0; i < WARM_UP_ROUNDS; i++) {
            runEach("Warming up", warmUp, false);
        }
        for (int round = 1; round <= rounds; round++) {
            runEach("Round %d of %d".formatted(round, rounds), trials, true);
        }
    }

    /** A trial that fails is reported, and skipped in later rounds. The other trials continue. */
    private void runEach(String heading, List<Trial> trials, boolean recorded) throws InterruptedException {
        err().printf("%s ", heading);
        for (Trial trial : trials) {
            if (problems.containsKey(trial.name())) {
                continue;
            }
            try {
                trial.run(recorded);
                err().printf(".");
            } catch (ToolException | IOException e) {
                failed = true;
                problems.put(trial.name(), "Failed. " + e.getMessage());
                err().printf("!");
            }
        }
        err().println();
    }

    private void report(BenchResult result) throws IOException {
        if (jsonOnly()) {
            out().print(BenchJsonReport.of(result));
        } else {
            BenchTextReport.print(result, out());
            if (json != null) {
                Files.writeString(json, BenchJsonReport.of(result));
            }
        }
        if (chart != null) {
            Files.writeString(chart, Chart.of(result.sweeps()));
        }
    }
}

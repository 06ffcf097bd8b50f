package io.jrxe.tools.conform;

import io.jrxe.Rxe;
import io.jrxe.config.Settings;
import io.jrxe.device.raw.RawPort;
import io.jrxe.tools.cli.Tool;
import io.jrxe.tools.conform.scenario.Scenario;
import io.jrxe.tools.conform.session.Tester;
import io.jrxe.tools.conform.session.Timing;
import io.jrxe.tools.explain.analysis.TextFormat;
import io.jrxe.tools.peer.LinkFlags;
import io.jrxe.tools.twin.Flags;
import io.jrxe.verbs.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of {@code jrxe conform}, its reports and its exit status. */
@Command(
        footer = {
            "",
            "The exit status is 0 if all that ran have passed, 1 if any has failed, and 2 if it could not test.",
            "",
            "Example: 'ib_write_bw -x 1' on the device's host, and 'jrxe conform --perftest HOST' here."
        })
public final class ConformCommand extends Tool {
    private static final int COULD_NOT_TEST = 2;

    @Mixin
    private final TargetFlags target = new TargetFlags();

    @Mixin
    private final LinkFlags link = new LinkFlags();

    @Option(
            names = "--time-scale",
            paramLabel = "FACTOR",
            description = "Wait so many times longer for everything, as for an RTL simulation. The default is 1.")
    private double timeScale = 1;

    @Option(
            names = "--only",
            paramLabel = "TEXT",
            split = ",",
            description = "Run only the scenarios that have one of these in their names, or as their rule.")
    private List<String> only = List.of();

    @Option(names = "--skip", paramLabel = "TEXT", split = ",", description = "Leave those out.")
    private List<String> skip = List.of();

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Where the capture and the page of each failure go. The default is conform-failures.")
    private Path directory = Path.of("conform-failures");

    @Option(names = "--junit", paramLabel = "FILE", description = "Also write the results as JUnit XML.")
    private @Nullable Path junit;

    @Option(names = "--list", description = "Print the rules and their scenarios, and test nothing.")
    private boolean lists;

    @Override
    public int failureStatus() {
        return COULD_NOT_TEST;
    }

    @Override
    protected int run() throws IOException, InterruptedException {
        var flags = new Flags(spec());
        List<Scenario> scenarios = selected(flags);
        if (lists) {
            TextReport.list(scenarios, out());
            return 0;
        }
        Settings settings = checkOptions(flags);
        Device device = own(Rxe.open(settings));
        var tester = new Tester(new RawPort(device), settings, new Timing(timeScale));
        settings.frames().ifPresent(socket -> out().println("Frames go over " + socket + "."));
        var reports = own(new Reports(new FailureFiles(directory, settings.port(), device.nanoTime()), out(), junit));
        reports.removeEarlierFiles(scenarios);
        var runner = new Runner(tester, own(target.open(device, link, tester, out())), reports::add);
        runner.run(scenarios);

        Optional<String> obstacle = runner.lostContact().map(cause -> cause + reports.keep(tester.history()));
        boolean listsSkipped = obstacle.isEmpty() || reports.hasRunAny();
        if (obstacle.isEmpty() && !reports.hasRunAny()) {
            obstacle = Optional.of("No scenario could run in this set-up.");
        }
        reports.finish(obstacle, listsSkipped);
        if (reports.hasRunAny() && tester.timing().scale() > timeScale) {
            err().printf(
                            "The device is slow to answer, so the waits were those of --time-scale %.1f.%n",
                            tester.timing().scale());
        }
        obstacle.ifPresent(cause -> streams().reportFailure(name(), TextFormat.printable(cause)));
        if (reports.hasFailure()) {
            return 1;
        }
        return obstacle.isPresent() ? COULD_NOT_TEST : 0;
    }

    private List<Scenario> selected(Flags flags) {
        List<Scenario> all = Scenario.all();
        for (String text : Stream.concat(only.stream(), skip.stream()).toList()) {
            flags.require(
                    all.stream().anyMatch(scenario -> matches(scenario, text)),
                    "No scenario has '%s' in its name, or as its rule. See --list.".formatted(text));
        }
        return all.stream()
                .filter(scenario -> only.isEmpty() || only.stream().anyMatch(text -> matches(scenario, text)))
                .filter(scenario -> skip.stream().noneMatch(text -> matches(scenario, text)))
                .toList();
    }

    private static boolean matches(Scenario scenario, String text) {
        return scenario.name().contains(text.strip()) || scenario.rule().id().equals(text.strip());
    }

    private Settings checkOptions(Flags flags) {
        target.check(flags);
        flags.require(
                timeScale >= 0.1 && timeScale <= 1e6,
                "--time-scale must be from 0.1 to a million, but is %s.".formatted(timeScale));
        flags.require(
                Files.isDirectory(directory) || !Files.exists(directory),
                "--out must name a directory, and %s is a file.".formatted(directory));
        if (junit != null) {
            flags.isWritable("--junit", junit);
        }
        return link.settings(flags, Settings.builder());
    }
}

package io.jrxe.tools.bench;

import static io.jrxe.tools.bench.Target.Relation.ABOVE;
import static io.jrxe.tools.bench.Target.Relation.AT_LEAST;
import static io.jrxe.tools.bench.Target.Relation.AT_MOST;
import static io.jrxe.tools.bench.Target.Relation.BELOW;

import io.jrxe.config.LinkKind;
import io.jrxe.tools.bench.JrxeTrials.Jvm;
import io.jrxe.tools.bench.StockTrials.Program;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The benchmark's trials, targets and sweeps. Targets apply to the first link. Other links are measured for comparison.
 */
final class BenchSuite {
    private static final int DEFAULT_BYTES = 65536;
    private static final List<Integer> SIZES =
            List.of(64, 256, 1 << 10, 4 << 10, 16 << 10, DEFAULT_BYTES, 256 << 10, 1 << 20);
    private static final List<String> LOSS_PERCENTS = List.of("0", "0.1", "0.5", "1", "2", "5", "10");
    /** Linux's default net.core.rmem_max. */
    private static final int SMALL_BUFFER_BYTES = 208 << 10;

    private static final int BUSY_QPS = 1000;
    private static final int IDLE_QPS = 10_000;
    private static final int CROWDED_PAIRS = 4;

    /** The tests that targets are stated for. */
    private enum PerftestCase {
        WRITE("write", Unit.GIGABITS, "ib_write_bw"),
        READ("read", Unit.GIGABITS, "ib_read_bw"),
        SEND("send", Unit.GIGABITS, "ib_send_bw"),
        LATENCY("send-latency", Unit.MICROSECONDS, "ib_send_lat -s 8"),
        RATE("write-rate", Unit.MILLION_MESSAGES, "ib_write_bw -s 8");

        private final String label;
        private final Unit unit;
        private final String command;

        PerftestCase(String label, Unit unit, String command) {
            this.label = label;
            this.unit = unit;
            this.command = command;
        }
    }

    private final JrxeTrials jrxe;
    private final StockTrials stock;
    private final BaselineTrials baselines;
    private final List<Jvm> links;
    private final Jvm link;
    private final Map<String, Trial> trials = new LinkedHashMap<>();
    private final List<Target> targets = new ArrayList<>();
    private final List<Sweep> sweeps = new ArrayList<>();

    BenchSuite(
            JrxeTrials jrxe, StockTrials stock, BaselineTrials baselines, List<LinkKind> links, Set<Measure> measures) {
        this.stock = stock;
        this.jrxe = jrxe;
        this.baselines = baselines;
        this.links = links.stream().map(jrxe::tuned).toList();
        link = this.links.getFirst();
        for (Measure measure : measures) {
            Runnable add = switch (measure) {
                case STOCK -> this::addStock;
                case NAMESPACES -> this::addNamespaces;
                case NO_FLAG -> this::addNoFlag;
                case CROWDED -> this::addCrowded;
                case BANDWIDTH -> this::addBandwidth;
                case LATENCY -> this::addLatency;
                case RATE -> this::addRate;
                case LOSS -> this::addLoss;
                case BUFFER -> this::addSmallBuffer;
                case BUSY_QPS -> this::addBusyQps;
                case IDLE_QPS -> this::addIdleQps;
                case ALLOCATION -> this::addAllocation;
                case STARTUP -> this::addStartup;
                case SIZE_SWEEP -> this::addSizeSweep;
                case LOSS_SWEEP -> this::addLossSweep;
            };
            add.run();
        }
    }

    List<Trial> trials() {
        return List.copyOf(trials.values());
    }

    List<Target> targets() {
        return targets;
    }

    List<Sweep> sweeps() {
        return sweeps;
    }

    private Figure tcp() {
        return mainFigure(baselines.tcp("tcp", null), Unit.GIGABITS);
    }

    private Figure udp() {
        return mainFigure(baselines.udpLatency(), Unit.MICROSECONDS);
    }

    private Figure ucxPutRate() {
        return mainFigure(baselines.ucxPutRate(), Unit.MILLION_MESSAGES);
    }

    private void addStock() {
        addRatioTarget(warm(Program.WRITE), tcp(), AT_LEAST, 0.7);
        addRatioTarget(warm(Program.WRITE_LATENCY), udp(), AT_MOST, 4);
        addRatioTarget(warm(Program.SEND_LATENCY), udp(), AT_MOST, 8);
        addRatioTarget(warm(Program.RATE), ucxPutRate(), AT_LEAST, 3);
        addRatioTarget(warm(Program.WRITE), cold(Program.WRITE), AT_MOST, 3);
        addRatioTarget(cold(Program.WRITE_LATENCY), warm(Program.WRITE_LATENCY), AT_MOST, 3);
        addRatioTarget(cold(Program.SEND_LATENCY), warm(Program.SEND_LATENCY), AT_MOST, 3);
        addLimitTarget(mainFigure(stock.idleDaemon(), Unit.PERCENT), BELOW, 1);
    }

    private Figure warm(Program program) {
        return mainFigure(stock.warm(program), program.unit());
    }

    private Figure cold(Program program) {
        return mainFigure(stock.cold(program), program.unit());
    }

    private void addNamespaces() {
        addRatioTarget(
                mainFigure(stock.betweenNamespaces(Program.WRITE), Unit.GIGABITS),
                mainFigure(stock.tcpBetweenNamespaces(baselines), Unit.GIGABITS),
                AT_LEAST,
                0.5);
    }

    private void addNoFlag() {
        Jvm plain = jrxe.plain(LinkKind.AUTO);
        addRatioTarget(endpoint(plain, EndpointLoad.WRITE, Unit.GIGABITS), tcp(), AT_LEAST, 1);
        addRatioTarget(endpoint(plain, EndpointLoad.ECHO, Unit.MICROSECONDS), udp(), AT_MOST, 0.6);
        addRatioTarget(
                mainFigure(
                        new Trial(
                                        "send-latency.no-flag.4K",
                                        () -> jrxe.perftest(plain, "", "ib_send_lat -s 4096", Unit.MICROSECONDS))
                                .withWarmUp(),
                        Unit.MICROSECONDS),
                udp(),
                AT_MOST,
                0.7);
        addRatioTarget(defaultFigure(PerftestCase.RATE, plain), ucxPutRate(), AT_LEAST, 25);
        addRatioTarget(defaultFigure(PerftestCase.LATENCY, jrxe.plain(LinkKind.NETTY)), udp(), AT_MOST, 2.5);
    }

    /** Measures it in new JVMs too, and returns the figure of the steady state. */
    private Figure endpoint(Jvm jvm, String command, Unit unit) {
        String name = command + "." + jvm.label();
        mainFigure(new Trial(name + ".new-jvms", () -> jrxe.inNewJvms(jvm, command, unit)).asTyped(), unit);
        return mainFigure(new Trial(name, () -> jrxe.run(jvm, 1, "", command, unit)).withWarmUp(), unit);
    }

    private void addCrowded() {
        for (LinkKind each : LinkKind.values()) {
            Jvm jvm = jrxe.sharingCores(each);
            for (PerftestCase test : List.of(PerftestCase.WRITE, PerftestCase.LATENCY)) {
                addRatioTarget(total(test, jvm, CROWDED_PAIRS), total(test, jvm, 1), AT_LEAST, 0.5);
            }
        }
        addRatioTarget(
                mainFigure(stock.crowded(CROWDED_PAIRS), Unit.GIGABITS),
                mainFigure(stock.crowded(1), Unit.GIGABITS),
                AT_LEAST,
                0.5);
    }

    private Figure total(PerftestCase test, Jvm jvm, int pairs) {
        boolean isPingPong = test == PerftestCase.LATENCY;
        Unit unit = isPingPong ? Unit.MILLION_MESSAGES : test.unit;
        String name = "%s.%s.%d-processes".formatted(isPingPong ? "ping-pong" : test.label, jvm.label(), 2 * pairs);
        return mainFigure(new Trial(name, () -> jrxe.run(jvm, pairs, "", test.command, unit)).withWarmUp(), unit);
    }

    private void addBandwidth() {
        Figure tcp = tcp();
        addRatioTarget(onEveryLink(PerftestCase.WRITE), tcp, AT_LEAST, 0.7);
        addRatioTarget(
                defaultFigure(PerftestCase.WRITE, link),
                mainFigure(baselines.ucxTaggedBandwidth(DEFAULT_BYTES), Unit.GIGABITS),
                ABOVE,
                1);
        addRatioTarget(onEveryLink(PerftestCase.READ), tcp, AT_LEAST, 0.6);
        addRatioTarget(onEveryLink(PerftestCase.SEND), tcp, AT_LEAST, 0.6);
        addRatioTarget(figureAtSize(link, 16 << 10), defaultFigure(PerftestCase.WRITE, link), AT_LEAST, 0.7);
    }

    private void addLatency() {
        addRatioTarget(onEveryLink(PerftestCase.LATENCY), udp(), AT_MOST, 1.5);
    }

    private void addRate() {
        addRatioTarget(onEveryLink(PerftestCase.RATE), ucxPutRate(), AT_LEAST, 10);
    }

    private void addLoss() {
        for (PerftestCase test : List.of(PerftestCase.WRITE, PerftestCase.READ)) {
            Figure lossFree = defaultFigure(test, link);
            boolean isRead = test == PerftestCase.READ;
            addRatioTarget(figureAtLoss(test, "1"), lossFree, AT_LEAST, isRead ? 0.8 : 0.5);
            addRatioTarget(figureAtLoss(test, "5"), lossFree, AT_LEAST, isRead ? 0.5 : 0.2);
        }
    }

    private void addSmallBuffer() {
        for (PerftestCase test : PerftestCase.values()) {
            Figure usual = defaultFigure(test, link);
            Trial small = perftestTrial(test, link, ".208k-buffer", "", "buffer=" + SMALL_BUFFER_BYTES);
            if (test == PerftestCase.LATENCY) {
                addRatioTarget(usual, mainFigure(small, test.unit), AT_LEAST, 0.8);
            } else {
                addRatioTarget(mainFigure(small, test.unit), usual, AT_LEAST, 0.8);
            }
            addLimitTarget(small.figure(JrxeTrials.RESENT, Unit.PERCENT), BELOW, 0.1);
        }
    }

    private void addBusyQps() {
        Figure one = defaultFigure(PerftestCase.WRITE, link);
        Trial many = perftestTrial(PerftestCase.WRITE, link, "." + BUSY_QPS + "-qps", " -q " + BUSY_QPS, "")
                .withWarmUp();
        addRatioTarget(mainFigure(many, Unit.GIGABITS), one, AT_LEAST, 0.8);
        // A QP with less than half of the mean counts as starved.
        addLimitTarget(many.figure(Worker.LEAST_SERVED, Unit.PERCENT), AT_LEAST, 50);
    }

    private void addIdleQps() {
        Trial idle = register(new Trial("idle-qps." + link.label(), () -> jrxe.idleQps(link, IDLE_QPS)));
        addLimitTarget(idle.figure(IdleQps.MEMORY, Unit.KILOBYTES), BELOW, 16);
        addLimitTarget(idle.figure(IdleQps.CPU, Unit.PERCENT), BELOW, 1);
        Figure alone = defaultFigure(PerftestCase.WRITE, link);
        Trial beside = perftestTrial(PerftestCase.WRITE, link, ".beside-idle-qps", "", "idle=" + IDLE_QPS);
        // The target is "no slower". The 5% allows for the variation between two runs of the same test.
        addRatioTarget(mainFigure(beside, Unit.GIGABITS), alone, AT_LEAST, 0.95);
    }

    private void addAllocation() {
        for (PerftestCase test : PerftestCase.values()) {
            // The smallest object has 16 bytes, so this limit allows only the JVM's occasional allocations.
            addLimitTarget(
                    perftestTrial(test, link, "", "", "")
                            .withWarmUp()
                            .figure(JrxeTrials.ALLOCATED, Unit.BYTES_PER_MESSAGE),
                    BELOW,
                    0.1);
        }
    }

    private void addStartup() {
        addRatioTarget(
                mainFigure(baselines.jrxeStartup(), Unit.MILLISECONDS),
                mainFigure(baselines.javaStartup(), Unit.MILLISECONDS),
                AT_MOST,
                10);
    }

    private void addSizeSweep() {
        Map<String, List<Figure>> series = new LinkedHashMap<>();
        for (Jvm each : links) {
            series.put(
                    "WRITE, " + each.label() + " link",
                    SIZES.stream().map(bytes -> figureAtSize(each, bytes)).toList());
        }
        series.put(
                "TCP",
                SIZES.stream()
                        .map(bytes -> mainFigure(baselines.tcp("tcp." + size(bytes), bytes), Unit.GIGABITS))
                        .toList());
        sweeps.add(new Sweep(
                "Message size (bytes)", SIZES.stream().map(BenchSuite::size).toList(), series));
    }

    private void addLossSweep() {
        Map<String, List<Figure>> series = new LinkedHashMap<>();
        for (PerftestCase test : List.of(PerftestCase.WRITE, PerftestCase.READ)) {
            series.put(
                    test + ", " + link.label() + " link",
                    LOSS_PERCENTS.stream()
                            .map(percent -> figureAtLoss(test, percent))
                            .toList());
        }
        sweeps.add(new Sweep("Loss in each direction (%), 64K messages", LOSS_PERCENTS, series));
    }

    private static String size(int bytes) {
        return bytes >= 1 << 20 ? (bytes >> 20) + "M" : bytes >= 1 << 10 ? (bytes >> 10) + "K" : "" + bytes;
    }

    /** Measures a test on every link, and returns its figure on the first. */
    private Figure onEveryLink(PerftestCase test) {
        return links.stream().map(each -> defaultFigure(test, each)).toList().getFirst();
    }

    private Figure defaultFigure(PerftestCase test, Jvm on) {
        return mainFigure(perftestTrial(test, on, "", "", "").withWarmUp(), test.unit);
    }

    private Figure figureAtSize(Jvm on, int bytes) {
        return bytes == DEFAULT_BYTES
                ? defaultFigure(PerftestCase.WRITE, on)
                : mainFigure(
                        perftestTrial(PerftestCase.WRITE, on, "." + size(bytes), " -s " + bytes, ""), Unit.GIGABITS);
    }

    private Figure figureAtLoss(PerftestCase test, String percent) {
        if (percent.equals("0")) {
            return defaultFigure(test, link);
        }
        Trial trial = perftestTrial(test, link, ".loss-" + percent, "", "faults=loss=" + percent + "%");
        return mainFigure(percent.equals("1") ? trial.withWarmUp() : trial, test.unit);
    }

    private Trial perftestTrial(PerftestCase test, Jvm on, String suffix, String flags, String setUp) {
        String name = test.label + "." + on.label() + suffix;
        return register(new Trial(name, () -> jrxe.perftest(on, setUp, test.command + flags, test.unit)));
    }

    private Figure mainFigure(Trial trial, Unit unit) {
        return register(trial).figure(Trial.MAIN, unit);
    }

    /**
     * Returns the trial already registered under this name, if any, so that a trial that several measures need runs
     * only once.
     */
    private Trial register(Trial trial) {
        return trials.computeIfAbsent(trial.name(), _ -> trial);
    }

    private void addRatioTarget(Figure figure, Figure baseline, Target.Relation relation, double bound) {
        targets.add(new Target(figure, baseline, relation, bound));
    }

    private void addLimitTarget(Figure figure, Target.Relation relation, double bound) {
        targets.add(new Target(figure, null, relation, bound));
    }
}

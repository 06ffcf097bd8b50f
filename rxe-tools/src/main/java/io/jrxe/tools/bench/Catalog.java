package io.jrxe.tools.bench;

import static io.jrxe.tools.bench.Target.Relation.ABOVE;
import static io.jrxe.tools.bench.Target.Relation.AT_LEAST;
import static io.jrxe.tools.bench.Target.Relation.AT_MOST;
import static io.jrxe.tools.bench.Target.Relation.BELOW;

import io.jrxe.config.LinkKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the benchmark measures, and what it holds jrxe to. Targets apply to the first link; the others stand beside it. */
final class Catalog {
    private static final int USUAL_BYTES = 65536;
    private static final List<Integer> SIZES =
            List.of(64, 256, 1 << 10, 4 << 10, 16 << 10, USUAL_BYTES, 256 << 10, 1 << 20);
    private static final List<String> LOSS_PERCENTS = List.of("0", "0.1", "0.5", "1", "2", "5", "10");
    /** Linux's default net.core.rmem_max. */
    private static final int SMALL_BUFFER_BYTES = 208 << 10;

    private static final int BUSY_QPS = 1000;
    private static final int IDLE_QPS = 10_000;

    /** The tests that targets are stated for. */
    private enum Test {
        WRITE("write", Unit.GIGABITS, "ib_write_bw"),
        READ("read", Unit.GIGABITS, "ib_read_bw"),
        SEND("send", Unit.GIGABITS, "ib_send_bw"),
        LATENCY("send-latency", Unit.MICROSECONDS, "ib_send_lat -s 8"),
        RATE("write-rate", Unit.MILLION_MESSAGES, "ib_write_bw -s 8");

        private final String label;
        private final Unit unit;
        private final String command;

        Test(String label, Unit unit, String command) {
            this.label = label;
            this.unit = unit;
            this.command = command;
        }
    }

    private final Lab lab;
    private final Rivals rivals;
    private final List<LinkKind> links;
    private final LinkKind link;
    private final Map<String, Trial> trials = new LinkedHashMap<>();
    private final List<Target> targets = new ArrayList<>();
    private final List<Sweep> sweeps = new ArrayList<>();

    Catalog(Lab lab, Rivals rivals, List<LinkKind> links, Set<Measure> measures) {
        this.lab = lab;
        this.rivals = rivals;
        this.links = links;
        link = links.getFirst();
        for (Measure measure : measures) {
            Runnable add = switch (measure) {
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

    private void addBandwidth() {
        Figure tcp = main(rivals.tcp("tcp", null), Unit.GIGABITS);
        ratio(onEveryLink(Test.WRITE), tcp, AT_LEAST, 0.7);
        ratio(plain(Test.WRITE, link), main(rivals.ucxTaggedBandwidth(USUAL_BYTES), Unit.GIGABITS), ABOVE, 1);
        ratio(onEveryLink(Test.READ), tcp, AT_LEAST, 0.6);
        ratio(onEveryLink(Test.SEND), tcp, AT_LEAST, 0.6);
    }

    private void addLatency() {
        ratio(onEveryLink(Test.LATENCY), main(rivals.udpLatency(), Unit.MICROSECONDS), AT_MOST, 1.5);
    }

    private void addRate() {
        ratio(onEveryLink(Test.RATE), main(rivals.ucxPutRate(), Unit.MILLION_MESSAGES), AT_LEAST, 10);
    }

    private void addLoss() {
        for (Test test : List.of(Test.WRITE, Test.READ)) {
            Figure lossFree = plain(test, link);
            ratio(lossy(test, "1"), lossFree, AT_LEAST, 0.5);
            ratio(lossy(test, "5"), lossFree, AT_LEAST, 0.2);
        }
    }

    private void addSmallBuffer() {
        for (Test test : Test.values()) {
            Figure usual = plain(test, link);
            Trial small = twin(test, link, ".208k-buffer", "", "buffer=" + SMALL_BUFFER_BYTES);
            if (test == Test.LATENCY) {
                ratio(usual, main(small, test.unit), AT_LEAST, 0.8);
            } else {
                ratio(main(small, test.unit), usual, AT_LEAST, 0.8);
            }
            limit(small.figure(Lab.RESENT, Unit.PERCENT), BELOW, 0.1);
        }
    }

    private void addBusyQps() {
        Figure one = plain(Test.WRITE, link);
        Trial many = twin(Test.WRITE, link, "." + BUSY_QPS + "-qps", " -q " + BUSY_QPS, "")
                .rehearsed();
        ratio(main(many, Unit.GIGABITS), one, AT_LEAST, 0.8);
        // A QP with less than half of the mean counts as starved.
        limit(many.figure(Worker.LEAST_SERVED, Unit.PERCENT), AT_LEAST, 50);
    }

    private void addIdleQps() {
        Trial idle = enlist(new Trial("idle-qps." + Lab.label(link), () -> lab.idleQps(link, IDLE_QPS)));
        limit(idle.figure(IdleQps.MEMORY, Unit.KILOBYTES), BELOW, 16);
        limit(idle.figure(IdleQps.CPU, Unit.PERCENT), BELOW, 1);
        Figure alone = plain(Test.WRITE, link);
        Trial beside = twin(Test.WRITE, link, ".beside-idle-qps", "", "idle=" + IDLE_QPS);
        // "No slower", less the difference between two runs of the same test.
        ratio(main(beside, Unit.GIGABITS), alone, AT_LEAST, 0.95);
    }

    private void addAllocation() {
        for (Test test : Test.values()) {
            // The smallest object has 16 bytes, so this leaves room only for what the JVM does now and then.
            limit(twin(test, link, "", "", "").rehearsed().figure(Lab.ALLOCATED, Unit.BYTES_PER_MESSAGE), BELOW, 0.1);
        }
    }

    private void addStartup() {
        ratio(
                main(rivals.jrxeStartup(), Unit.MILLISECONDS),
                main(rivals.javaStartup(), Unit.MILLISECONDS),
                AT_MOST,
                10);
    }

    private void addSizeSweep() {
        Map<String, List<Figure>> series = new LinkedHashMap<>();
        for (LinkKind each : links) {
            series.put(
                    "WRITE, " + Lab.label(each) + " link",
                    SIZES.stream().map(bytes -> sized(each, bytes)).toList());
        }
        series.put(
                "TCP",
                SIZES.stream()
                        .map(bytes -> main(rivals.tcp("tcp." + size(bytes), bytes), Unit.GIGABITS))
                        .toList());
        sweeps.add(new Sweep(
                "Message size (bytes)", SIZES.stream().map(Catalog::size).toList(), series));
    }

    private void addLossSweep() {
        Map<String, List<Figure>> series = new LinkedHashMap<>();
        for (Test test : List.of(Test.WRITE, Test.READ)) {
            series.put(
                    test + ", " + Lab.label(link) + " link",
                    LOSS_PERCENTS.stream().map(percent -> lossy(test, percent)).toList());
        }
        sweeps.add(new Sweep("Loss in each direction (%), 64K messages", LOSS_PERCENTS, series));
    }

    private static String size(int bytes) {
        return bytes >= 1 << 20 ? (bytes >> 20) + "M" : bytes >= 1 << 10 ? (bytes >> 10) + "K" : "" + bytes;
    }

    /** Measures a test on every link, and returns its figure on the first. */
    private Figure onEveryLink(Test test) {
        return links.stream().map(each -> plain(test, each)).toList().getFirst();
    }

    private Figure plain(Test test, LinkKind on) {
        return main(twin(test, on, "", "", "").rehearsed(), test.unit);
    }

    private Figure sized(LinkKind on, int bytes) {
        return bytes == USUAL_BYTES
                ? plain(Test.WRITE, on)
                : main(twin(Test.WRITE, on, "." + size(bytes), " -s " + bytes, ""), Unit.GIGABITS);
    }

    private Figure lossy(Test test, String percent) {
        if (percent.equals("0")) {
            return plain(test, link);
        }
        Trial trial = twin(test, link, ".loss-" + percent, "", "faults=loss=" + percent + "%");
        return main(percent.equals("1") ? trial.rehearsed() : trial, test.unit);
    }

    private Trial twin(Test test, LinkKind on, String suffix, String flags, String setUp) {
        String name = test.label + "." + Lab.label(on) + suffix;
        return enlist(new Trial(name, () -> lab.perftest(on, setUp, test.command + flags, test.unit)));
    }

    private Figure main(Trial trial, Unit unit) {
        return enlist(trial).figure(Trial.MAIN, unit);
    }

    /** Returns the one trial of this name, so that measures share what they have in common. */
    private Trial enlist(Trial trial) {
        return trials.computeIfAbsent(trial.name(), _ -> trial);
    }

    private void ratio(Figure figure, Figure baseline, Target.Relation relation, double bound) {
        targets.add(new Target(figure, baseline, relation, bound));
    }

    private void limit(Figure figure, Target.Relation relation, double bound) {
        targets.add(new Target(figure, null, relation, bound));
    }
}

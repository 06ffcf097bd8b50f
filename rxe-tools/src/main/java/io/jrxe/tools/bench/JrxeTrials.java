package io.jrxe.tools.bench;

import io.jrxe.config.LinkKind;
import io.jrxe.tools.cli.ToolException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Runs jrxe's trials. Each kind of JVM has {@link Worker} processes that live as long as the benchmark, so that every
 * round measures compiled code. Each trial opens fresh devices in them.
 */
final class JrxeTrials implements AutoCloseable {
    static final String RESENT = "resent";
    static final String ALLOCATED = "allocated";

    /** A run in which the JIT compilers of a pair of workers took longer is not in the steady state. */
    private static final int MAX_COMPILING_MILLIS = 300;

    private static final int MAX_RUNS = 6;

    /** The heap is resident from the start, so any growth of the process is off-heap memory. */
    private static final List<String> FIXED_HEAP = List.of("-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch");

    /**
     * How workers are started.
     *
     * @param hasFlags whether they get native access and this JVM's flags, which are the launcher's and the user's
     */
    record Jvm(String label, LinkKind link, boolean hasFlags, Placement placement) {}

    private record WorkerPair(ChildProcess server, ChildProcess client) {}

    private final BenchHost host;
    private final double seconds;
    private final Duration timeout;
    private final Map<Jvm, List<WorkerPair>> pairs = new ConcurrentHashMap<>();

    JrxeTrials(BenchHost host, double seconds) {
        this.host = host;
        this.seconds = seconds;
        timeout = Duration.ofSeconds(90 + (long) (2 * seconds));
    }

    /** With flags, and a core for each side. */
    Jvm tuned(LinkKind link) {
        return new Jvm(label(link), link, /* hasFlags= */ true, host.pinned());
    }

    /** As {@code java -cp} starts it, unpinned. */
    Jvm plain(LinkKind link) {
        return new Jvm(
                link == LinkKind.AUTO ? "no-flag" : "no-flag-udp", link, /* hasFlags= */ false, Placement.UNPINNED);
    }

    /** With flags, and the two cores for all. */
    Jvm sharingCores(LinkKind link) {
        return new Jvm(label(link), link, /* hasFlags= */ true, host.onBothCores());
    }

    private static String label(LinkKind link) {
        return link.name().toLowerCase(Locale.ROOT);
    }

    /** Runs a perftest command line between two devices, with a quarter of the time unmeasured at each end. */
    Map<String, Double> perftest(Jvm jvm, String setUp, String command, Unit unit)
            throws IOException, InterruptedException {
        Map<String, Double> both = run(jvm, 1, setUp, command, unit);
        both.put(RESENT, 100 * reading(both, Worker.RESENT_PACKETS) / reading(both, Worker.SENT_PACKETS));
        both.put(ALLOCATED, reading(both, Worker.ALLOCATED_BYTES) / reading(both, Worker.MESSAGES));
        return both;
    }

    /** Runs a command in new JVMs, and measures from its first message on. */
    Map<String, Double> inNewJvms(Jvm jvm, String command, Unit unit) throws IOException, InterruptedException {
        try (var fresh = new JrxeTrials(host, seconds)) {
            return fresh.runOnce(jvm, 1, "margin=0", command, unit);
        }
    }

    /** Runs a command in some pairs of workers at once, and again while they compile. Returns the sums of the readings. */
    Map<String, Double> run(Jvm jvm, int pairCount, String setUp, String command, Unit unit)
            throws IOException, InterruptedException {
        Map<String, Double> sums;
        int runs = 0;
        do {
            sums = runOnce(jvm, pairCount, setUp, command, unit);
        } while (++runs < MAX_RUNS && reading(sums, Worker.COMPILING_MILLIS) > pairCount * MAX_COMPILING_MILLIS);
        return sums;
    }

    private Map<String, Double> runOnce(Jvm jvm, int pairCount, String setUp, String command, Unit unit)
            throws IOException, InterruptedException {
        Map<String, Double> sums = new HashMap<>();
        try {
            List<WorkerPair> running = workers(jvm, pairCount);
            for (WorkerPair pair : running) {
                String request = "link=%s seconds=%s %s -- %s -p %d"
                        .formatted(jvm.link, seconds, setUp, command, BenchHost.freePort());
                pair.server.writeLine(request);
                if (EndpointLoad.runs(command)) {
                    awaitLine(pair.server, Worker.LISTENING);
                }
                pair.client.writeLine(request + " 127.0.0.1");
            }
            for (WorkerPair pair : running) {
                awaitReadings(pair.client).forEach((name, value) -> sums.merge(name, value, Double::sum));
                Map<String, Double> server = awaitReadings(pair.server);
                for (String total : List.of(
                        Worker.SENT_PACKETS, Worker.RESENT_PACKETS, Worker.ALLOCATED_BYTES, Worker.COMPILING_MILLIS)) {
                    sums.merge(total, server.getOrDefault(total, 0.0), Double::sum);
                }
            }
        } catch (ToolException | IOException e) {
            // One worker may still be waiting for the other.
            stopWorkers(jvm);
            throw e;
        }

        if (reading(sums, Worker.MESSAGES) == 0) {
            throw new ToolException("No message completed in the time measured. Raise --seconds.");
        }
        sums.put(Trial.MAIN, reading(sums, unit.name()));
        return sums;
    }

    private static double reading(Map<String, Double> readings, String name) {
        return Objects.requireNonNull(readings.get(name), name);
    }

    /** Measures what idle QPs cost, in a new process, where no memory is left over from other trials. */
    Map<String, Double> idleQps(Jvm jvm, int qps) throws IOException, InterruptedException {
        try (ChildProcess worker = worker(jvm, Placement.PeerRole.SERVER, FIXED_HEAP)) {
            worker.writeLine("link=%s seconds=%s idle=%d --".formatted(jvm.link, seconds, qps));
            return awaitReadings(worker);
        }
    }

    private List<WorkerPair> workers(Jvm jvm, int pairCount) throws IOException {
        List<WorkerPair> started = pairs.computeIfAbsent(jvm, _ -> new CopyOnWriteArrayList<>());
        while (started.size() < pairCount) {
            started.add(new WorkerPair(
                    worker(jvm, Placement.PeerRole.SERVER, List.of()),
                    worker(jvm, Placement.PeerRole.CLIENT, List.of())));
        }
        return started.subList(0, pairCount);
    }

    private ChildProcess worker(Jvm jvm, Placement.PeerRole role, List<String> flags) throws IOException {
        var command = new ArrayList<>(List.of(BenchHost.JAVA));
        if (jvm.hasFlags) {
            command.add("--enable-native-access=ALL-UNNAMED");
            command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        }
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Worker.class.getName()));
        String name = "jrxe's " + role.name().toLowerCase(Locale.ROOT);
        return host.start(name, jvm.placement.command(role, command).redirectError(ProcessBuilder.Redirect.INHERIT));
    }

    private Map<String, Double> awaitReadings(ChildProcess worker) throws InterruptedException {
        Map<String, Double> readings = new HashMap<>();
        Worker.pairs(awaitLine(worker, Worker.MEASURED))
                .forEach((name, value) -> readings.put(name, Double.valueOf(value)));
        return readings;
    }

    private String awaitLine(ChildProcess worker, String start) throws InterruptedException {
        // The JVM and its agents may print too.
        String line = worker.nextLine(each -> each.startsWith(start) || each.startsWith(Worker.FAILED), timeout);
        if (line.startsWith(Worker.FAILED)) {
            throw new ToolException(worker.name() + " " + line);
        }
        return line;
    }

    private void stopWorkers(Jvm jvm) {
        for (WorkerPair pair : Objects.requireNonNullElse(pairs.remove(jvm), List.<WorkerPair>of())) {
            pair.client.close();
            pair.server.close();
        }
    }

    @Override
    public void close() {
        pairs.keySet().forEach(this::stopWorkers);
    }
}

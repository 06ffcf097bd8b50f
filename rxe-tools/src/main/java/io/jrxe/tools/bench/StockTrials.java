package io.jrxe.tools.bench;

import io.jrxe.tools.cli.ToolException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the system's own perftest programs under {@code jrxe run}, as a user types them. */
final class StockTrials implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    /** A run lasts for milliseconds, so one stray wake-up shows in it. */
    private static final int RUNS_PER_SAMPLE = 3;

    /** A program, and the column of its result that counts. */
    enum Program {
        WRITE("ib_write_bw", "ib_write_bw", 4, Unit.GIGABITS, "-n 30000"),
        WRITE_LATENCY("ib_write_lat.typical", "ib_write_lat", 5, Unit.MICROSECONDS, "-n 30000"),
        SEND_LATENCY("ib_send_lat.mean", "ib_send_lat", 6, Unit.MICROSECONDS, "-n 30000"),
        RATE("ib_write_bw-s8", "ib_write_bw -s 8", 5, Unit.MILLION_MESSAGES, "-n 500000");

        private final String label;
        private final String command;
        private final int column;
        private final Unit unit;

        /** About a second's worth. */
        private final String warmUpFlags;

        Program(String label, String command, int column, Unit unit, String warmUpFlags) {
            this.label = label;
            this.command = command;
            this.column = column;
            this.unit = unit;
            this.warmUpFlags = warmUpFlags;
        }

        Unit unit() {
            return unit;
        }

        /** Reads the row under the header. Bandwidth is printed in MiB/s. */
        double result(String output) {
            double value =
                    ProgramPair.find(output, "#bytes.*\\n(?:\\s*[\\d.]+\\s){%d}\\s*([\\d.]+)".formatted(column - 1));
            return unit == Unit.GIGABITS ? value * (8 << 20) / 1e9 : value;
        }
    }

    private final BenchHost host;
    private final double seconds;
    private final NetworkNamespaces twoHosts;
    private @Nullable Boolean hasNamespaces;

    StockTrials(BenchHost host, double seconds) {
        this.host = host;
        this.seconds = seconds;
        this.twoHosts = new NetworkNamespaces(host);
    }

    /** On the user's daemon, which has just run the same program for longer. */
    Trial warm(Program program) {
        return trial("stock." + program.label, () -> runWarm(Placement.UNPINNED, List.of(), program))
                .withWarmUp();
    }

    /** The first program of a daemon. That is in a new namespace, so that the user's daemon need not stop. */
    Trial cold(Program program) {
        return needingNamespaces(trial("stock." + program.label + ".new-daemon", () -> {
            try (var namespace = new NetworkNamespaces(host)) {
                return Map.of(Trial.MAIN, program.result(run(namespace.makeOne(), List.of(), program.command)));
            }
        }));
    }

    Trial betweenNamespaces(Program program) {
        List<String> options = List.of("-i", NetworkNamespaces.INTERFACE);
        return needingNamespaces(
                trial("stock." + program.label + ".two-namespaces", () -> runWarm(twoHosts.makeTwo(), options, program))
                        .withWarmUp());
    }

    Trial tcpBetweenNamespaces(BaselineTrials baselines) {
        return needingNamespaces(new Trial("tcp.two-namespaces", () -> baselines.runTcp(twoHosts.makeTwo(), null))
                .needs("iperf3", BenchHost.isOnPath("iperf3")));
    }

    /** The total bandwidth of this many pairs of programs, which share the benchmark's two cores with the daemon. */
    Trial crowded(int pairs) {
        var programs = new ProgramPair(host, host.onBothCores(), Map.of(), TIMEOUT);
        List<String> words = words(List.of(), "ib_write_bw -D %d -f 1".formatted(2 + (long) Math.ceil(seconds)));
        Trial.Run run = () -> {
            List<ChildProcess> servers = new ArrayList<>();
            List<ChildProcess> clients = new ArrayList<>();
            try {
                List<Integer> ports = new ArrayList<>();
                while (servers.size() < pairs) {
                    ports.add(BenchHost.freePort());
                    servers.add(programs.startServer(words, ports.getLast()));
                }
                for (int port : ports) {
                    clients.add(programs.startClient(toServer(words, programs.placement()), port));
                }
                double total = 0;
                for (ChildProcess client : clients) {
                    total += Program.WRITE.result(client.output(TIMEOUT));
                }
                return Map.of(Trial.MAIN, total);
            } finally {
                clients.forEach(ChildProcess::close);
                servers.forEach(ChildProcess::close);
            }
        };
        return needingPrograms(new Trial("write.daemon.%d-processes".formatted(2 * pairs), run));
    }

    /** The percentage of a core that the daemon uses while a server waits for its client. */
    Trial idleDaemon() {
        return needingPrograms(new Trial("idle-daemon.cpu", () -> {
                    var programs = new ProgramPair(host, Placement.UNPINNED, Map.of(), TIMEOUT);
                    try (ChildProcess _ = programs.startServer(words(List.of(), "ib_write_bw"), BenchHost.freePort())) {
                        return Map.of(Trial.MAIN, cpuPercentOf(daemon()));
                    }
                }))
                .withWarmUp();
    }

    private ProcessHandle daemon() throws IOException, InterruptedException {
        var status = new ProcessBuilder(BenchHost.LAUNCHER, "daemon", "status");
        long pid =
                (long) ProgramPair.find(host.start("jrxe daemon status", status).output(TIMEOUT), "(?i)process (\\d+)");
        return ProcessHandle.of(pid).orElseThrow(() -> new ToolException("The daemon has ended."));
    }

    /** The kernel reports in steps of 10 ms, so this takes at least two seconds. */
    private double cpuPercentOf(ProcessHandle process) throws InterruptedException {
        long millis = (long) (1000 * Math.max(2, seconds));
        Duration before = cpuTimeOf(process);
        Thread.sleep(millis);
        return 100.0 * cpuTimeOf(process).minus(before).toMillis() / millis;
    }

    private static Duration cpuTimeOf(ProcessHandle process) {
        return process.info().totalCpuDuration().orElseThrow(() -> new ToolException("The daemon has ended."));
    }

    private Map<String, Double> runWarm(Placement placement, List<String> options, Program program)
            throws IOException, InterruptedException {
        run(placement, options, program.command + " " + program.warmUpFlags);
        List<Double> results = new ArrayList<>();
        while (results.size() < RUNS_PER_SAMPLE) {
            results.add(program.result(run(placement, options, program.command)));
        }
        return Map.of(Trial.MAIN, Figure.median(results));
    }

    private String run(Placement placement, List<String> options, String command)
            throws IOException, InterruptedException {
        List<String> words = words(options, command);
        return new ProgramPair(host, placement, Map.of(), TIMEOUT).run(words, toServer(words, placement));
    }

    private static List<String> words(List<String> options, String command) {
        return Stream.of(List.of(BenchHost.LAUNCHER, "run"), options, List.of(command.split(" ")))
                .flatMap(List::stream)
                .toList();
    }

    private static List<String> toServer(List<String> words, Placement placement) {
        return Stream.concat(words.stream(), Stream.of(placement.serverAddress()))
                .toList();
    }

    private static Trial trial(String name, Trial.Run run) {
        return needingPrograms(new Trial(name, run).asTyped());
    }

    private static Trial needingPrograms(Trial trial) {
        return trial.needs("perftest", BenchHost.isOnPath("ib_write_bw"))
                .needs("the jrxe launcher", !BenchHost.LAUNCHER.isEmpty());
    }

    private Trial needingNamespaces(Trial trial) {
        if (hasNamespaces == null) {
            hasNamespaces = NetworkNamespaces.arePossible(host);
        }
        return trial.needs(NetworkNamespaces.NEEDS, hasNamespaces);
    }

    @Override
    public void close() {
        twoHosts.close();
    }
}

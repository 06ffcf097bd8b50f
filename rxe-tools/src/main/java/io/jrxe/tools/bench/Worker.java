package io.jrxe.tools.bench;

import com.sun.management.ThreadMXBean;
import io.jrxe.Rxe;
import io.jrxe.config.FaultPlan;
import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import io.jrxe.tools.cli.Streams;
import io.jrxe.tools.perftest.BandwidthResult;
import io.jrxe.tools.perftest.LatencyResult;
import io.jrxe.tools.perftest.PerftestCommand;
import io.jrxe.tools.perftest.PerftestObserver;
import io.jrxe.tools.perftest.PerftestResult;
import io.jrxe.verbs.Device;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.lang.foreign.Arena;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A process that runs one side of jrxe's trials, until its input ends.
 *
 * <p>A request is one line: the set-up as {@code name=value} pairs, {@code --}, and a perftest or {@link EndpointLoad}
 * command line. An empty command line measures the cost of idle QPs. The reply is one line of {@code name=value}
 * readings.
 */
final class Worker implements PerftestObserver {
    static final String MEASURED = "measured:";
    static final String FAILED = "failed:";

    /** An {@link EndpointLoad}'s server prints this, because its client would be refused before. */
    static final String LISTENING = "listening";

    static final String MESSAGES = "messages";
    static final String LEAST_SERVED = "least-served";
    static final String SENT_PACKETS = "sent_pkts";
    static final String RESENT_PACKETS = "resent_pkts";
    static final String ALLOCATED_BYTES = "allocated-bytes";

    static final String COMPILING_MILLIS = "compiling-ms";

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final Map<String, String> setUp;
    private final double seconds;
    private final double marginSeconds;
    private final Map<String, Double> readings = new ConcurrentHashMap<>();
    private final Thread allocationMeter = Thread.ofPlatform().daemon().unstarted(this::meterAllocation);

    private Worker(Map<String, String> setUp) {
        this.setUp = setUp;
        seconds = Double.parseDouble(setUp.getOrDefault("seconds", "1"));
        marginSeconds = setUp.containsKey("margin") ? Double.parseDouble(setUp.get("margin")) : seconds / 4;
    }

    static void main() {
        for (String request = IO.readln(); request != null; request = IO.readln()) {
            int split = request.indexOf(" --");
            var worker = new Worker(pairs(request.substring(0, split)));
            try {
                long compiledBefore = compilingMillis();
                worker.run(request.substring(split + " --".length()).strip());
                worker.readings.put(COMPILING_MILLIS, (double) (compilingMillis() - compiledBefore));
                IO.println(MEASURED
                        + worker.readings.entrySet().stream()
                                .map(each -> " " + each)
                                .collect(Collectors.joining()));
            } catch (IOException | InterruptedException | RuntimeException e) {
                IO.println(FAILED + " "
                        + Objects.requireNonNullElse(e.getMessage(), e.toString())
                                .replace('\n', ' '));
            }
        }
    }

    private static long compilingMillis() {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        return compiler == null ? 0 : compiler.getTotalCompilationTime();
    }

    static Map<String, String> pairs(String text) {
        return Stream.of(text.split(" "))
                .filter(word -> word.contains("="))
                .map(word -> word.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    }

    private void run(String command) throws IOException, InterruptedException {
        Settings settings = settings();
        int idleQps = Integer.parseInt(setUp.getOrDefault("idle", "0"));
        try (Arena arena = Arena.ofShared();
                Device device = Rxe.open(settings)) {
            if (command.isEmpty()) {
                readings.putAll(IdleQps.measure(device, idleQps, seconds));
                return;
            }
            if (EndpointLoad.runs(command)) {
                readings.putAll(new EndpointLoad(device, marginSeconds, seconds)
                        .run(List.of(command.split(" ")), () -> IO.println(LISTENING)));
                return;
            }
            IdleQps.create(device, idleQps);
            // Collect earlier trials' garbage now, so that it is not collected during the measurement.
            System.gc();
            String timed = "%s --warm-up 0 -D %s -f %s".formatted(command, seconds + 2 * marginSeconds, marginSeconds);
            var discard = new PrintWriter(Writer.nullWriter());
            var silent = new Streams(InputStream.nullInputStream(), discard, discard);
            PerftestCommand.run(List.of(timed.split(" ")), settings, device, arena, silent, this);
            allocationMeter.join();
            for (String counter : List.of(SENT_PACKETS, RESENT_PACKETS)) {
                readings.put(
                        counter,
                        Objects.requireNonNull(device.counters().get(counter)).doubleValue());
            }
        }
    }

    private Settings settings() {
        Settings.Builder settings = Settings.builder().link(LinkKind.valueOf(setUp.getOrDefault("link", "AUTO")));
        Optional.ofNullable(setUp.get("faults")).map(FaultPlan::parse).ifPresent(settings::faults);
        Optional.ofNullable(setUp.get("buffer")).map(Integer::valueOf).ifPresent(settings::receiveBuffer);
        return settings.buildIsolated();
    }

    @Override
    public void onStart() {
        allocationMeter.start();
    }

    /** Counts what all other threads allocate during the measured part of the run. */
    private void meterAllocation() {
        try {
            Thread.sleep((long) (marginSeconds * 1000));
            long before = allocatedByOthers();
            Thread.sleep((long) (seconds * 1000));
            readings.put(ALLOCATED_BYTES, (double) (allocatedByOthers() - before));
        } catch (InterruptedException e) {
            throw new AssertionError("Nothing interrupts the meter", e);
        }
    }

    private static long allocatedByOthers() {
        return THREADS.getTotalThreadAllocatedBytes() - THREADS.getCurrentThreadAllocatedBytes();
    }

    @Override
    public void onResult(PerftestResult result) {
        switch (result) {
            case BandwidthResult it -> {
                readings.put(MESSAGES, (double) it.messages());
                readings.put(Unit.GIGABITS.name(), it.inUnits(it.rate(), true));
                readings.put(Unit.MILLION_MESSAGES.name(), it.rate() / 1e6);
                readings.put(LEAST_SERVED, 100 * it.leastShare());
            }
            case LatencyResult it -> {
                readings.put(MESSAGES, 2.0 * it.iterations());
                readings.put(Unit.MICROSECONDS.name(), it.micros(50));
                readings.put(Unit.MILLION_MESSAGES.name(), 2.0 * it.iterations() / seconds / 1e6);
            }
        }
    }
}

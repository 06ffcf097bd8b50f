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

/**
 * Runs jrxe's trials. Each link has two {@link Worker} processes that live as long as the benchmark, so that every
 * round measures compiled code. Each trial opens fresh devices in them.
 */
final class JrxeTrials implements AutoCloseable {
    static final String RESENT = "resent";
    static final String ALLOCATED = "allocated";

    /** The heap is resident from the start, so any growth of the process is off-heap memory. */
    private static final List<String> FIXED_HEAP = List.of("-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch");

    private record WorkerPair(ChildProcess server, ChildProcess client) {}

    private final BenchHost host;
    private final double seconds;
    private final Duration timeout;
    private final Map<LinkKind, WorkerPair> pairs = new ConcurrentHashMap<>();

    JrxeTrials(BenchHost host, double seconds) {
        this.host = host;
        this.seconds = seconds;
        timeout = Duration.ofSeconds(90 + (long) (2 * seconds));
    }

    static String label(LinkKind link) {
        return link.name().toLowerCase(Locale.ROOT);
    }

    /** Runs a perftest command line between two devices, with a quarter of the time unmeasured at each end. */
    Map<String, Double> perftest(LinkKind link, String setUp, String command, Unit unit)
            throws IOException, InterruptedException {
        WorkerPair pair = pairs.get(link);
        if (pair == null) {
            pair = new WorkerPair(
                    worker(BenchHost.PeerRole.SERVER, List.of()), worker(BenchHost.PeerRole.CLIENT, List.of()));
            pairs.put(link, pair);
        }
        String request =
                "link=%s seconds=%s %s -- %s -p %d".formatted(link, seconds, setUp, command, BenchHost.freePort());
        try {
            pair.server.writeLine(request);
            pair.client.writeLine(request + " 127.0.0.1");
            return combine(awaitReadings(pair.client), awaitReadings(pair.server), unit);
        } catch (ToolException | IOException e) {
            // One worker may still be waiting for the other.
            stopWorkers(link);
            throw e;
        }
    }

    private static Map<String, Double> combine(Map<String, Double> client, Map<String, Double> server, Unit unit) {
        Map<String, Double> both = new HashMap<>(client);
        for (String total : List.of(Worker.SENT_PACKETS, Worker.RESENT_PACKETS, Worker.ALLOCATED_BYTES)) {
            both.merge(total, reading(server, total), Double::sum);
        }
        if (reading(both, Worker.MESSAGES) == 0) {
            throw new ToolException("No message completed in the time measured. Raise --seconds.");
        }
        both.put(Trial.MAIN, reading(both, unit.name()));
        both.put(RESENT, 100 * reading(both, Worker.RESENT_PACKETS) / reading(both, Worker.SENT_PACKETS));
        both.put(ALLOCATED, reading(both, Worker.ALLOCATED_BYTES) / reading(both, Worker.MESSAGES));
        return both;
    }

    private static double reading(Map<String, Double> readings, String name) {
        return Objects.requireNonNull(readings.get(name), name);
    }

    /** Measures what idle QPs cost, in a new process, where no memory is left over from other trials. */
    Map<String, Double> idleQps(LinkKind link, int qps) throws IOException, InterruptedException {
        try (ChildProcess worker = worker(BenchHost.PeerRole.SERVER, FIXED_HEAP)) {
            worker.writeLine("link=%s seconds=%s idle=%d --".formatted(link, seconds, qps));
            return awaitReadings(worker);
        }
    }

    /** Starts a worker with this JVM's flags, which are the launcher's and the user's. */
    private ChildProcess worker(BenchHost.PeerRole role, List<String> flags) throws IOException {
        var command = new ArrayList<>(List.of(BenchHost.JAVA, "--enable-native-access=ALL-UNNAMED"));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Worker.class.getName()));
        String name = "jrxe's " + role.name().toLowerCase(Locale.ROOT);
        return host.start(name, host.pinned(role, command).redirectError(ProcessBuilder.Redirect.INHERIT));
    }

    private Map<String, Double> awaitReadings(ChildProcess worker) throws InterruptedException {
        // The JVM and its agents may print too.
        String line =
                worker.nextLine(each -> each.startsWith(Worker.MEASURED) || each.startsWith(Worker.FAILED), timeout);
        if (line.startsWith(Worker.FAILED)) {
            throw new ToolException(worker.name() + " " + line);
        }
        Map<String, Double> readings = new HashMap<>();
        Worker.pairs(line).forEach((name, value) -> readings.put(name, Double.valueOf(value)));
        return readings;
    }

    private void stopWorkers(LinkKind link) {
        WorkerPair pair = pairs.remove(link);
        if (pair != null) {
            pair.client.close();
            pair.server.close();
        }
    }

    @Override
    public void close() {
        pairs.keySet().forEach(this::stopWorkers);
    }
}

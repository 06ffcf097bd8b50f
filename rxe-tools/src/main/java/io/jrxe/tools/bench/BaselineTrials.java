package io.jrxe.tools.bench;

import io.jrxe.tools.cli.ToolException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The trials that jrxe is compared with: iperf3, sockperf and ucx_perftest. Also the trials of start-up time. */
final class BaselineTrials {
    private static final String LOOPBACK = "127.0.0.1";
    private static final Map<String, String> UCX_OVER_TCP = Map.of("UCX_TLS", "tcp", "UCX_NET_DEVICES", "lo");
    private static final Duration SERVER_START_TIMEOUT = Duration.ofSeconds(10);
    private static final int STARTS_PER_SAMPLE = 5;

    private final BenchHost host;
    private final double seconds;
    private final Duration timeout;

    BaselineTrials(BenchHost host, double seconds) {
        this.host = host;
        this.seconds = seconds;
        timeout = Duration.ofSeconds(60 + (long) (10 * seconds));
    }

    /** One TCP stream. {@code bytes} is the size of each write, or null for iperf3's default. */
    Trial tcp(String name, @Nullable Integer bytes) {
        return new Trial(name, () -> {
                    String output = run(
                            "iperf3 -s -1 -B " + LOOPBACK,
                            "iperf3 -J -c %s -t %d%s"
                                    .formatted(LOOPBACK, wholeSeconds(), bytes == null ? "" : " -l " + bytes),
                            Map.of());
                    return Map.of(Trial.MAIN, tcpGigabits(output));
                })
                .needs("iperf3", BenchHost.isOnPath("iperf3"));
    }

    static double tcpGigabits(String iperfJson) {
        return find(iperfJson, "\"sum_received\":[^}]*\"bits_per_second\":\\s*([\\d.e+]+)") / 1e9;
    }

    /** The median half round trip of the smallest datagram that sockperf sends, with both sides busy polling. */
    Trial udpLatency() {
        return new Trial("udp-latency", () -> {
                    String common = " --nonblocked -i " + LOOPBACK;
                    String output = run(
                            "sockperf server" + common,
                            "sockperf ping-pong -m 14 -t " + wholeSeconds() + common,
                            Map.of());
                    return Map.of(Trial.MAIN, udpMicros(output));
                })
                .needs("sockperf", BenchHost.isOnPath("sockperf"));
    }

    static double udpMicros(String sockperfOutput) {
        return find(sockperfOutput, "percentile 50\\.000 =\\s*([\\d.]+)");
    }

    Trial ucxTaggedBandwidth(int bytes) {
        return ucx("ucx-tagged", "tag_bw", bytes, bytes * 8 / 1e9);
    }

    Trial ucxPutRate() {
        return ucx("ucx-put-rate", "ucp_put_bw", 8, 1e-6);
    }

    /** ucx_perftest takes a message count, not a duration. Each run's rate therefore sets the next run's count. */
    private Trial ucx(String name, String test, int bytes, double unitsPerMessage) {
        var messages = new AtomicLong(2000);
        return new Trial(name, () -> {
                    String client = "ucx_perftest %s -f -t %s -s %d -n %d -w %d"
                            .formatted(LOOPBACK, test, bytes, messages.get(), messages.get() / 4);
                    double rate = ucxMessagesPerSecond(run("ucx_perftest", client, UCX_OVER_TCP));
                    messages.set(Math.max(100, (long) (rate * seconds)));
                    return Map.of(Trial.MAIN, rate * unitsPerMessage);
                })
                .withWarmUp()
                .needs("ucx_perftest", BenchHost.isOnPath("ucx_perftest"));
    }

    /** Reads the last of the eight columns: the message rate over the whole run. */
    static double ucxMessagesPerSecond(String output) {
        return find(output, "(?m)^(?:Final:)?(?: +[\\d.]+){7} +([\\d.]+) *$");
    }

    Trial jrxeStartup() {
        String launcher = System.getProperty("jrxe.launcher", "");
        return startup("startup.jrxe", launcher, "ibv_devices").needs("the jrxe launcher", !launcher.isEmpty());
    }

    Trial javaStartup() {
        return startup("startup.java", BenchHost.JAVA, "-version");
    }

    private Trial startup(String name, String... command) {
        return new Trial(name, () -> {
            var builder = new ProcessBuilder(command).redirectErrorStream(true);
            builder.environment().keySet().removeIf(variable -> variable.startsWith("JRXE_"));
            var millis = new ArrayList<Double>();
            for (int i = 0; i < STARTS_PER_SAMPLE; i++) {
                long startNanos = System.nanoTime();
                try (ChildProcess child = host.start(command[0], builder)) {
                    child.output(timeout);
                    millis.add((System.nanoTime() - startNanos) / 1e6);
                }
            }
            return Map.of(Trial.MAIN, Figure.median(millis));
        });
    }

    private long wholeSeconds() {
        return (long) Math.ceil(seconds);
    }

    /** Runs a server and its client on a free port, and returns the client's output. */
    private String run(String serverLine, String clientLine, Map<String, String> environment)
            throws IOException, InterruptedException {
        int port = BenchHost.freePort();
        try (ChildProcess server = start(BenchHost.PeerRole.SERVER, serverLine, port, environment)) {
            awaitBinding(server, port);
            try (ChildProcess client = start(BenchHost.PeerRole.CLIENT, clientLine, port, environment)) {
                return client.output(timeout);
            }
        }
    }

    private ChildProcess start(BenchHost.PeerRole role, String line, int port, Map<String, String> environment)
            throws IOException {
        List<String> words = List.of((line + " -p " + port).split(" "));
        ProcessBuilder builder = host.pinned(role, words).redirectErrorStream(true);
        builder.environment().putAll(environment);
        return host.start(words.getFirst(), builder);
    }

    /** Polls /proc/net for the port. A test connection would not do: these servers would take it for their client. */
    private static void awaitBinding(ChildProcess server, int port) throws IOException, InterruptedException {
        String entry = ":%04X 00000000:0000 ".formatted(port);
        long start = System.nanoTime();
        while (System.nanoTime() - start < SERVER_START_TIMEOUT.toNanos()) {
            if (Stream.concat(BenchHost.lines("/proc/net/tcp").stream(), BenchHost.lines("/proc/net/udp").stream())
                    .anyMatch(line -> line.contains(entry))) {
                return;
            }
            if (server.process().waitFor(10, TimeUnit.MILLISECONDS)) {
                throw new ToolException("%s ended before its client came: %s"
                        .formatted(
                                server.name(),
                                server.output(SERVER_START_TIMEOUT).strip()));
            }
        }
    }

    private static double find(String output, String pattern) {
        Matcher matcher = Pattern.compile(pattern).matcher(output);
        if (!matcher.find()) {
            throw new ToolException("There is no result in this output: " + output.strip());
        }
        return Double.parseDouble(matcher.group(1));
    }
}

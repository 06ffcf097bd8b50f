package io.jrxe.tools.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The trials that jrxe is compared with: iperf3, sockperf and ucx_perftest. Also the trials of start-up time. */
final class BaselineTrials {
    private static final String LOOPBACK = "127.0.0.1";
    private static final Map<String, String> UCX_OVER_TCP = Map.of("UCX_TLS", "tcp", "UCX_NET_DEVICES", "lo");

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
        return new Trial(name, () -> runTcp(host.pinned(), bytes)).needs("iperf3", BenchHost.isOnPath("iperf3"));
    }

    Map<String, Double> runTcp(Placement placement, @Nullable Integer bytes) throws IOException, InterruptedException {
        String address = placement.serverAddress();
        String output = run(
                placement,
                "iperf3 -s -1 -B " + address,
                "iperf3 -J -c %s -t %d%s".formatted(address, wholeSeconds(), bytes == null ? "" : " -l " + bytes),
                Map.of());
        return Map.of(Trial.MAIN, tcpGigabits(output));
    }

    static double tcpGigabits(String iperfJson) {
        return ProgramPair.find(iperfJson, "\"sum_received\":[^}]*\"bits_per_second\":\\s*([\\d.e+]+)") / 1e9;
    }

    /** The median half round trip of the smallest datagram that sockperf sends, with both sides busy polling. */
    Trial udpLatency() {
        return new Trial("udp-latency", () -> {
                    String common = " --nonblocked -i " + LOOPBACK;
                    String output = run(
                            host.pinned(),
                            "sockperf server" + common,
                            "sockperf ping-pong -m 14 -t " + wholeSeconds() + common,
                            Map.of());
                    return Map.of(Trial.MAIN, udpMicros(output));
                })
                .needs("sockperf", BenchHost.isOnPath("sockperf"));
    }

    static double udpMicros(String sockperfOutput) {
        return ProgramPair.find(sockperfOutput, "percentile 50\\.000 =\\s*([\\d.]+)");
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
                    double rate = ucxMessagesPerSecond(run(host.pinned(), "ucx_perftest", client, UCX_OVER_TCP));
                    messages.set(Math.max(100, (long) (rate * seconds)));
                    return Map.of(Trial.MAIN, rate * unitsPerMessage);
                })
                .withWarmUp()
                .needs("ucx_perftest", BenchHost.isOnPath("ucx_perftest"));
    }

    /** Reads the last of the eight columns: the message rate over the whole run. */
    static double ucxMessagesPerSecond(String output) {
        return ProgramPair.find(output, "(?m)^(?:Final:)?(?: +[\\d.]+){7} +([\\d.]+) *$");
    }

    Trial jrxeStartup() {
        return startup("startup.jrxe", BenchHost.LAUNCHER, "ibv_devices")
                .needs("the jrxe launcher", !BenchHost.LAUNCHER.isEmpty());
    }

    Trial javaStartup() {
        return startup("startup.java", BenchHost.JAVA, "-version");
    }

    private Trial startup(String name, String... command) {
        return new Trial(name, () -> {
                    ProcessBuilder builder =
                            BenchHost.withoutSettings(new ProcessBuilder(command).redirectErrorStream(true));
                    var millis = new ArrayList<Double>();
                    for (int i = 0; i < STARTS_PER_SAMPLE; i++) {
                        long startNanos = System.nanoTime();
                        try (ChildProcess child = host.start(command[0], builder)) {
                            child.output(timeout);
                            millis.add((System.nanoTime() - startNanos) / 1e6);
                        }
                    }
                    return Map.of(Trial.MAIN, Figure.median(millis));
                })
                .asTyped();
    }

    private long wholeSeconds() {
        return (long) Math.ceil(seconds);
    }

    private String run(Placement placement, String serverLine, String clientLine, Map<String, String> environment)
            throws IOException, InterruptedException {
        return new ProgramPair(host, placement, environment, timeout)
                .run(List.of(serverLine.split(" ")), List.of(clientLine.split(" ")));
    }
}

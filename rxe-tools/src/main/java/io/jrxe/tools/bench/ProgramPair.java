package io.jrxe.tools.bench;

import io.jrxe.tools.cli.ToolException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs the server and the client of a program that takes its port with {@code -p}. */
record ProgramPair(BenchHost host, Placement placement, Map<String, String> environment, Duration timeout) {
    private static final Duration SERVER_START_TIMEOUT = Duration.ofSeconds(30);

    /** Runs both on a free port, and returns the client's output. */
    String run(List<String> serverWords, List<String> clientWords) throws IOException, InterruptedException {
        int port = BenchHost.freePort();
        try (ChildProcess _ = startServer(serverWords, port);
                ChildProcess client = startClient(clientWords, port)) {
            return client.output(timeout);
        }
    }

    /** Returns once the server has bound its port. */
    ChildProcess startServer(List<String> words, int port) throws IOException, InterruptedException {
        ChildProcess server = start(Placement.PeerRole.SERVER, words, port);
        awaitBinding(server, port);
        return server;
    }

    ChildProcess startClient(List<String> words, int port) throws IOException {
        return start(Placement.PeerRole.CLIENT, words, port);
    }

    private ChildProcess start(Placement.PeerRole role, List<String> words, int port) throws IOException {
        List<String> line = new ArrayList<>(words);
        line.addAll(List.of("-p", Integer.toString(port)));
        ProcessBuilder builder = placement.command(role, line).redirectErrorStream(true);
        BenchHost.withoutSettings(builder).environment().putAll(environment);
        return host.start(String.join(" ", words), builder);
    }

    /** Polls /proc for the port. A test connection would not do: these servers would take it for their client. */
    private static void awaitBinding(ChildProcess server, int port) throws IOException, InterruptedException {
        String entry = ":%04X 00000000:0000 ".formatted(port);
        String tables = "/proc/" + server.process().pid() + "/net/";
        long start = System.nanoTime();
        while (System.nanoTime() - start < SERVER_START_TIMEOUT.toNanos()) {
            if (Stream.concat(BenchHost.lines(tables + "tcp").stream(), BenchHost.lines(tables + "udp").stream())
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

    /** Returns the number in the pattern's first group. */
    static double find(String output, String pattern) {
        Matcher matcher = Pattern.compile(pattern).matcher(output);
        if (!matcher.find()) {
            throw new ToolException("There is no result in this output: " + output.strip());
        }
        return Double.parseDouble(matcher.group(1));
    }
}

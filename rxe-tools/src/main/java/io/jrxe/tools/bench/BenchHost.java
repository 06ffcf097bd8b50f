package io.jrxe.tools.bench;

import io.jrxe.tools.cli.ToolException;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** This machine: the two cores that the benchmark uses, and the processes that it starts there. */
final class BenchHost implements AutoCloseable {
    /** The {@code jrxe} script, or nothing if this JVM was started without it. */
    static final String LAUNCHER = System.getProperty("jrxe.launcher", "");

    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    /** The server's core and the client's, or none if processes cannot be pinned. */
    private final List<Integer> cores;

    private final List<Process> started = new ArrayList<>();
    private final Placement pinned = this::onOwnCore;
    private final Placement onBothCores = this::onEitherCore;
    private boolean closed;

    /** Uses the cores named, or else the first two that this process may run on. */
    BenchHost(@Nullable List<Integer> named) throws IOException {
        List<Integer> allowed = isOnPath("taskset") ? allowedCores() : List.of();
        if (named != null && !allowed.containsAll(named)) {
            throw new ToolException(
                    "Cannot pin to cores %s: taskset offers %s here. Choose among those, or leave out --cores."
                            .formatted(named, allowed));
        }
        cores = named != null ? named : allowed.size() < 2 ? List.of() : allowed.subList(0, 2);
    }

    private static List<Integer> allowedCores() throws IOException {
        var allowed = new ArrayList<Integer>();
        procField("/proc/self/status", "Cpus_allowed_list").stream()
                .flatMap(list -> Stream.of(list.split(",")))
                .forEach(range -> {
                    String[] ends = range.split("-", -1);
                    IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
                            .forEach(allowed::add);
                });
        return allowed;
    }

    /** Returns the first value of a "name: value" line in a file of /proc, if this system has one. */
    static Optional<String> procField(String file, String name) throws IOException {
        return lines(file).stream()
                .filter(line -> line.startsWith(name))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst();
    }

    static List<String> lines(String file) throws IOException {
        return Files.isReadable(Path.of(file))
                ? Files.readAllLines(Path.of(file), StandardCharsets.ISO_8859_1)
                : List.of();
    }

    static boolean isOnPath(String program) {
        return Stream.of(Objects.requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator))
                .anyMatch(directory -> Files.isExecutable(Path.of(directory, program)));
    }

    static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    String describe() throws IOException {
        return "%s, %d cores, %s %s, Java %s; %s"
                .formatted(
                        procField("/proc/cpuinfo", "model name").orElse(System.getProperty("os.arch")),
                        Runtime.getRuntime().availableProcessors(),
                        System.getProperty("os.name"),
                        System.getProperty("os.version"),
                        System.getProperty("java.version"),
                        cores.isEmpty()
                                ? "processes not pinned"
                                : "server on core %d, client on core %d".formatted(cores.get(0), cores.get(1)));
    }

    /** Gives each side one core. */
    Placement pinned() {
        return pinned;
    }

    Placement onBothCores() {
        return onBothCores;
    }

    private ProcessBuilder onOwnCore(Placement.PeerRole role, List<String> command) {
        return on(cores.isEmpty() ? cores : List.of(cores.get(role == Placement.PeerRole.SERVER ? 0 : 1)), command);
    }

    private ProcessBuilder onEitherCore(Placement.PeerRole unused, List<String> command) {
        return on(cores, command);
    }

    private static ProcessBuilder on(List<Integer> allowed, List<String> command) {
        var line = new ArrayList<String>();
        if (!allowed.isEmpty()) {
            line.addAll(List.of(
                    "taskset", "-c", allowed.stream().map(String::valueOf).collect(Collectors.joining(","))));
        }
        line.addAll(command);
        return new ProcessBuilder(line);
    }

    /** Drops the user's {@code JRXE_} variables. */
    static ProcessBuilder withoutSettings(ProcessBuilder command) {
        command.environment().keySet().removeIf(variable -> variable.startsWith("JRXE_"));
        return command;
    }

    /** Starts a process that does not outlive the benchmark. */
    synchronized ChildProcess start(String name, ProcessBuilder command) throws IOException {
        if (closed) {
            throw new IllegalStateException("The benchmark is stopping.");
        }
        started.removeIf(process -> !process.isAlive());
        Process process = command.start();
        started.add(process);
        return new ChildProcess(name, process);
    }

    @Override
    public synchronized void close() {
        closed = true;
        started.forEach(Process::destroyForcibly);
    }
}

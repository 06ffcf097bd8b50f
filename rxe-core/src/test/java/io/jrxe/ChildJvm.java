package io.jrxe;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.LinkKind;
import io.jrxe.link.Eventually;
import io.jrxe.verbs.Device;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A class of these tests, run in a JVM of its own. Its two output streams are read as one. */
final class ChildJvm implements AutoCloseable {
    static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

    private final Process process;
    private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();
    private final Thread reader;

    ChildJvm(List<String> flags, Class<?> main, Object... arguments) throws IOException {
        this(List.of(), flags, main, arguments);
    }

    /** Starts the JVM through a program that ends by executing its arguments. */
    ChildJvm(List<String> prefix, List<String> flags, Class<?> main, Object... arguments) throws IOException {
        var command = new ArrayList<>(prefix);
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC"));
        if (flags.stream().noneMatch(flag -> flag.startsWith("--class-path"))) {
            command.add("--class-path=" + locationOf(main) + ":" + productPath());
        }
        command.addAll(flags);
        command.add(main.getName());
        Stream.of(arguments).map(String::valueOf).forEach(command::add);
        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        reader = Thread.ofPlatform()
                .daemon()
                .start(() -> process.inputReader().lines().forEach(lines::add));
    }

    /** The flags that pick a link the way users do, and a UDP port. */
    static List<String> flags(LinkKind link, int udpPort, String... more) {
        var flags = new ArrayList<>(List.of(more));
        flags.add("-Djrxe.port=" + udpPort);
        if (link == LinkKind.LINUX) {
            flags.add(NATIVE_ACCESS);
        }
        return flags;
    }

    /** What a project that depends on rxe-core gets, and nothing that only the tests have. */
    static String productPath() {
        Stream<String> netty = Stream.of(System.getProperty("java.class.path").split(":", -1))
                .filter(entry -> Path.of(entry).getFileName().toString().startsWith("netty-"));
        return Stream.concat(Stream.of(locationOf(Rxe.class), locationOf(Device.class)), netty)
                .collect(Collectors.joining(":"));
    }

    static String locationOf(Class<?> type) {
        return Path.of(URI.create(
                        type.getProtectionDomain().getCodeSource().getLocation().toString()))
                .toString();
    }

    String nextLine() throws InterruptedException {
        String line = lines.poll(Eventually.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        assertThat(line).as("the child's next line").isNotNull();
        return line;
    }

    void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** Waits for the child to end by itself, and returns the rest of its output. */
    List<String> awaitExit(int expectedStatus) throws InterruptedException {
        assertThat(process.waitFor(Eventually.TIMEOUT))
                .as("the child has ended, after %s", lines)
                .isTrue();
        reader.join();
        assertThat(process.exitValue()).as("the status after %s", lines).isEqualTo(expectedStatus);
        return List.copyOf(lines);
    }

    @Override
    public void close() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }
}

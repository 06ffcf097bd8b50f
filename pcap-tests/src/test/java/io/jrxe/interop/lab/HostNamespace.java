package io.jrxe.interop.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.host.Rendezvous;
import io.jrxe.verbs.cm.PortSpace;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The network namespace in which the test's JVM runs. Its one link leads to the guest. */
public final class HostNamespace {
    public static final String INTERFACE = "lab0";
    public static final String IP = Guest.variable("LOCAL_IP");
    public static final String IP6 = Guest.variable("LOCAL_IP6");

    private static String readableClassPath;

    private HostNamespace() {}

    /** Runs a command that must succeed, and returns its output. */
    public static String run(String... command) {
        return run(List.of(command));
    }

    public static String run(List<String> command) {
        try (var process = new HostProcess(String.join(" ", command), Map.of(), command)) {
            assertThat(process.awaitExit()).as(process::transcript).isZero();
            return process.output();
        }
    }

    /** Returns the command that runs {@code jrxe} in a new JVM, for any user. */
    public static List<String> jrxe(String... arguments) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        var command = new ArrayList<>(List.of(java, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
        command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-cp", readableClassPath(), "io.jrxe.tools.Jrxe"));
        command.addAll(List.of(arguments));
        return command;
    }

    /** Returns a command that runs another as {@code nobody}, with no capabilities and no way to gain any. */
    public static List<String> asOrdinaryUser(List<String> command) {
        return prefixed(
                "setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps=-all --bounding-set=-all --no-new-privs --",
                command);
    }

    public static List<String> prefixed(String words, List<String> command) {
        return Stream.concat(Stream.of(words.split(" ", -1)), command.stream()).toList();
    }

    /** Copies the jars out of the checkout and the Maven repository, which other users may not be allowed to read. */
    private static synchronized String readableClassPath() {
        if (readableClassPath == null) {
            try {
                Path directory = Files.createTempDirectory("jrxe-jars");
                directory.toFile().deleteOnExit();
                Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
                for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                    if (entry.endsWith(".jar") && !entry.matches(".*/(junit|assertj|byte-buddy)[^/]*")) {
                        Path copy = Files.copy(
                                Path.of(entry), directory.resolve(Path.of(entry).getFileName()));
                        Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-r--r--"));
                        copy.toFile().deleteOnExit();
                    }
                }
                readableClassPath = directory + "/*";
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return readableClassPath;
    }

    public static void awaitTcpListener(TestProgram server, int port) {
        server.awaitThat("it listened on TCP port " + port, () -> hasTcpListener(sockets(server, "tcp"), port));
    }

    /** Waits until a jrxe device listens on a CM port for connections. */
    public static void awaitCmListener(TestProgram server, int port) {
        awaitCmListener(server, PortSpace.TCP, port);
    }

    /** Waits until a jrxe device has bound the rendezvous socket of a CM port, and is ready. */
    public static void awaitCmListener(TestProgram server, PortSpace space, int port) {
        int address = ByteBuffer.wrap(Rendezvous.address(space, port).getAddress())
                .order(ByteOrder.nativeOrder())
                .getInt();
        String rendezvous = "%08X:%04X ".formatted(address, 4791);
        server.awaitThat(
                "it listened on CM port " + port,
                () -> sockets(server, "udp").contains(rendezvous) && server.isReady());
    }

    static boolean hasTcpListener(String socketTable, int port) {
        return Pattern.compile(":%04X 0+:0000 0A ".formatted(port))
                .matcher(socketTable)
                .find();
    }

    /** Reads the IPv4 and IPv6 socket tables of the network namespace that a program is in. */
    private static String sockets(TestProgram program, String protocol) {
        Path tables = Path.of("/proc", program instanceof HostProcess child ? "" + child.pid() : "self", "net");
        return readIfPresent(tables.resolve(protocol)) + readIfPresent(tables.resolve(protocol + "6"));
    }

    private static String readIfPresent(Path table) {
        try {
            return Files.readString(table);
        } catch (IOException _) {
            return ""; // The process has ended, or the kernel has no IPv6.
        }
    }
}

package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A daemon, as {@code /proc} shows it. */
record DaemonProcess(ProcessHandle handle) {
    static boolean isDaemon(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid(), "cmdline"), StandardCharsets.ISO_8859_1)
                    .contains("\0" + Daemon.class.getName() + "\0");
        } catch (IOException _) {
            return false; // It has ended.
        }
    }

    Path proc(String name) {
        return Path.of("/proc/" + handle.pid(), name);
    }

    private List<Path> entries(String directory) throws IOException {
        try (Stream<Path> entries = Files.list(proc(directory))) {
            return entries.toList();
        }
    }

    /** What its descriptors lead to, without inode numbers. Jars are left out, as a JVM opens them when it likes. */
    List<String> descriptors() throws IOException {
        List<String> targets = new ArrayList<>();
        for (Path descriptor : entries("fd")) {
            try {
                targets.add(Files.readSymbolicLink(descriptor).toString().replaceAll(":\\[\\d+]$", ""));
            } catch (NoSuchFileException _) {
                // It has just been closed.
            }
        }
        return targets.stream()
                .filter(target -> !target.matches(".*\\.(jar|class)|/sys/fs/cgroup/.*"))
                .sorted()
                .toList();
    }

    /** The lines of a table in {@code /proc/net}, without its heading. */
    List<String> sockets(String protocol) throws IOException {
        Path table = proc("net/" + protocol);
        return Files.exists(table) ? Files.readAllLines(table).stream().skip(1).toList() : List.of();
    }

    /** Waits until its listener is the only socket with its name. */
    void awaitNoConnection() throws Exception {
        Await.until(() -> assertThat(sockets("unix"))
                .filteredOn(line -> line.contains("@jrxe-"))
                .hasSize(1));
    }

    /** Counts those of the daemon's own threads, and not of the JVM's housekeeping. */
    long contextSwitches() throws IOException {
        long switches = 0;
        for (Path thread : entries("task")) {
            try {
                List<String> status = Files.readAllLines(thread.resolve("status"));
                if (status.getFirst().matches("Name:\\s+(java|jrxe.*)")) {
                    switches += status.stream()
                            .filter(line -> line.contains("ctxt_switches"))
                            .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                            .sum();
                }
            } catch (IOException _) {
                // The thread has ended.
            }
        }
        return switches;
    }
}

package io.jrxe.abi.launch;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** This JVM's JDK and classes, on which the daemon's JVM and those inside programs run too. */
final class RunningJvm {
    private RunningJvm() {}

    static Path home() {
        return Path.of(System.getProperty("java.home"));
    }

    static String classPath() {
        return String.join(File.pathSeparator, classPathEntries());
    }

    private static List<String> classPathEntries() {
        List<String> entries = new ArrayList<>();
        for (String property : List.of("jdk.module.path", "java.class.path")) {
            for (String entry : System.getProperty(property, "").split(File.pathSeparator, -1)) {
                if (!entry.isEmpty()) {
                    entries.add(Path.of(entry).toAbsolutePath().toString());
                }
            }
        }
        return entries;
    }

    /** Returns the launcher's AOT cache, which suits any JVM with this class path, or "" if there is none. */
    static String aotCache() {
        return System.getProperty("jrxe.aotCache", "");
    }

    /** Returns the boot class path with which that cache was made. A JVM with another rejects the cache. */
    static String aotBootPath() {
        return System.getProperty("jrxe.aotBootPath", "");
    }

    /** Adds what changes with the JDK and with every build of the classes. */
    static void addTo(Fingerprint fingerprint) throws IOException {
        fingerprint.add(home().toString());
        for (String entry : classPathEntries()) {
            fingerprint.add(entry);
            for (Path file : filesOf(Path.of(entry))) {
                BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                fingerprint.add(Long.toString(attributes.size()));
                fingerprint.add(Long.toString(attributes.lastModifiedTime().toMillis()));
            }
        }
    }

    /** A directory's own time does not change with the classes below it. */
    private static List<Path> filesOf(Path entry) throws IOException {
        Path ourClasses = entry.resolve("io/jrxe");
        if (!Files.isDirectory(ourClasses)) {
            return Files.isRegularFile(entry) ? List.of(entry) : List.of();
        }
        try (Stream<Path> files = Files.walk(ourClasses)) {
            return files.filter(Files::isRegularFile).sorted().toList();
        }
    }
}

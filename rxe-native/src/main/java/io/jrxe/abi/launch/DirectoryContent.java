package io.jrxe.abi.launch;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The files of one directory. It is named after their checksum and they never change, so programs can share it. */
final class DirectoryContent {
    private final String prefix;
    private final Map<String, byte[]> files = new TreeMap<>();
    private final Set<String> executables = new TreeSet<>();
    private final Map<String, Path> links = new TreeMap<>();

    DirectoryContent(String prefix) {
        this.prefix = prefix;
    }

    void addText(String name, String text) {
        files.put(name, text.getBytes(StandardCharsets.UTF_8));
    }

    void addExecutable(String name, byte[] content) {
        files.put(name, content);
        executables.add(name);
    }

    void addLink(String name, Path target) {
        links.put(name, target);
    }

    /** Makes the directory if need be, and returns it. */
    Path installIn(Path cacheRoot) throws IOException {
        Path directory = cacheRoot.resolve(prefix.concat(fingerprint()));
        if (!isComplete(directory)) {
            write(directory);
        }
        for (String name : executables) {
            if (!Files.isExecutable(directory.resolve(name))) {
                throw new IOException("it is mounted noexec");
            }
        }
        return directory;
    }

    private String fingerprint() {
        Fingerprint fingerprint = new Fingerprint();
        fingerprint.add(links.toString());
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            fingerprint.add(file.getKey());
            fingerprint.add(file.getValue());
        }
        return fingerprint.hex();
    }

    /** Checks every file, because cleaners of temporary directories remove files individually. */
    private boolean isComplete(Path directory) {
        for (Set<String> names : List.of(files.keySet(), links.keySet())) {
            for (String name : names) {
                if (!Files.exists(directory.resolve(name))) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Each file is renamed into place atomically, so concurrent commands need no lock. */
    private void write(Path directory) throws IOException {
        Path temporary = Files.createTempFile(Files.createDirectories(directory), "draft", null);
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            Files.write(temporary, file.getValue());
            Files.setPosixFilePermissions(
                    temporary,
                    PosixFilePermissions.fromString(executables.contains(file.getKey()) ? "rwxr-xr-x" : "rw-r--r--"));
            move(temporary, directory.resolve(file.getKey()));
        }
        for (Map.Entry<String, Path> link : links.entrySet()) {
            Files.createSymbolicLink(temporary, link.getValue());
            move(temporary, directory.resolve(link.getKey()));
        }
    }

    private static void move(Path temporary, Path target) throws IOException {
        Files.createDirectories(target.getParent());
        Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
    }
}

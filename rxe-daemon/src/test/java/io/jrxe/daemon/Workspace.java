package io.jrxe.daemon;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** The files of the last run. They are not among the temporary files, from which a program may be forbidden to run. */
final class Workspace {
    static final Path ROOT = emptied(Path.of("target/test-runs", System.getProperty("jrxe.test.fork", "0"))
            .toAbsolutePath());

    private Workspace() {}

    private static Path emptied(Path directory) {
        try (Stream<Path> paths = Files.walk(Files.createDirectories(directory))) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
            return Files.createDirectory(directory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Path newFile(String prefix) throws IOException {
        return Files.createTempFile(ROOT, prefix, "");
    }

    static Path newDirectory(String prefix) throws IOException {
        return Files.createTempDirectory(ROOT, prefix);
    }
}

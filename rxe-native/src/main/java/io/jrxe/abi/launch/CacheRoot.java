package io.jrxe.abi.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;

/** The user's private directory for installations: in the user's cache, or else among the temporary files. */
final class CacheRoot {
    private CacheRoot() {}

    /** Installs the content, which may depend on the root, in the first root that can take it. */
    static Path install(Map<String, String> environment, Function<Path, DirectoryContent> content) throws IOException {
        StringJoiner problems = new StringJoiner("; ");
        for (Path root : candidates(environment)) {
            try {
                create(root);
                return content.apply(root).installIn(root);
            } catch (IOException e) {
                problems.add(root + " (" + e.getClass().getSimpleName() + ": " + e.getMessage() + ")");
            }
        }
        throw new IOException("There is no place for the libraries. Set XDG_CACHE_HOME to a directory of yours from"
                + " which programs may run. Tried: " + problems);
    }

    private static List<Path> candidates(Map<String, String> environment) throws IOException {
        List<Path> roots = new ArrayList<>();
        String cache = environment.getOrDefault("XDG_CACHE_HOME", "");
        if (cache.isEmpty() && environment.containsKey("HOME")) {
            cache = environment.get("HOME") + "/.cache";
        }
        if (!cache.isEmpty()) {
            roots.add(Path.of(cache, "jrxe-run").toAbsolutePath());
        }
        roots.add(Path.of(environment.getOrDefault("TMPDIR", "/tmp"), "jrxe-run-" + userId())
                .toAbsolutePath());
        return roots;
    }

    private static Object userId() throws IOException {
        return Files.getAttribute(Path.of("/proc/self"), "unix:uid");
    }

    private static void create(Path root) throws IOException {
        if (root.toString().matches("(?s).*[\\s:;$].*")) {
            throw new IOException("LD_PRELOAD cannot hold such a name");
        }
        Files.createDirectories(root.getParent());
        Files.createDirectories(
                root, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        // Programs load code from here, so no other user may be able to write to it.
        Map<String, Object> owner = Files.readAttributes(root, "unix:uid,mode", LinkOption.NOFOLLOW_LINKS);
        if (!userId().equals(owner.get("uid")) || (owner.get("mode") instanceof Integer mode && (mode & 0022) != 0)) {
            throw new IOException("others can write to it");
        }
    }
}

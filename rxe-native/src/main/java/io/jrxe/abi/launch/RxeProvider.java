package io.jrxe.abi.launch;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Looks for rdma-core's rxe provider, without which a program's own libibverbs cannot use the daemon. */
public final class RxeProvider {
    private static final List<String> LIBRARY_DIRECTORIES =
            List.of("lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib64", "lib");

    private RxeProvider() {}

    /** Searches the system whose file tree starts at {@code root}, and the directories that the environment names. */
    public static boolean isInstalled(Path root, Map<String, String> environment) {
        List<Path> directories = libraryDirectories(root, environment);
        for (Path directory : directories) {
            if (holdsProvider(directory.resolve("libibverbs"))) {
                return true;
            }
        }
        // libibverbs also tries the loader's own search path. These directories are large, so they come second.
        for (Path directory : directories) {
            if (holdsProvider(directory)) {
                return true;
            }
        }
        // This suggests a provider in some other place, unless dpkg has left it behind from a removed package.
        return Files.exists(root.resolve("etc/libibverbs.d/rxe.driver"))
                && !Files.exists(root.resolve("etc/debian_version"));
    }

    private static List<Path> libraryDirectories(Path root, Map<String, String> environment) {
        List<Path> directories = new ArrayList<>();
        for (String prefix : List.of("usr", "usr/local")) {
            for (String directory : LIBRARY_DIRECTORIES) {
                directories.add(root.resolve(prefix, directory));
            }
        }
        for (String entry : environment.getOrDefault("LD_LIBRARY_PATH", "").split(":", -1)) {
            if (!entry.isEmpty()) {
                directories.add(Path.of(entry));
            }
        }
        String conda = environment.getOrDefault("CONDA_PREFIX", "");
        if (!conda.isEmpty()) {
            directories.add(Path.of(conda, "lib"));
        }
        return directories;
    }

    private static boolean holdsProvider(Path directory) {
        String[] names = directory.toFile().list();
        for (String name : names == null ? new String[0] : names) {
            if (name.startsWith("librxe-rdmav") && name.endsWith(".so")) {
                return true;
            }
        }
        return false;
    }
}

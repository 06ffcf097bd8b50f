package io.jrxe.abi.launch;

import io.jrxe.config.Settings;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/**
 * A directory with all that a program needs to run on jrxe: the libraries, a link to the JVM, the JVM's options, and
 * the device's files. It is named after a checksum of its content and never changes, so programs can share it.
 */
public final class Installation {
    private static final List<String> JVM_OPTIONS = List.of(
            "--enable-native-access=ALL-UNNAMED",
            // The JVM must leave the program's signals, limit on open files and standard output alone.
            "-Xrs",
            "-XX:-MaxFDLimit",
            "-Xlog:disable",
            "-XX:+DisplayVMOutputToStderr",
            "-XX:-UsePerfData",
            // With -Xrs the attach listener would start at once, and leave its socket in /tmp.
            "-XX:+DisableAttachMechanism",
            "-XX:+AdjustStackSizeForTLS",
            // The defaults reserve 1.3 GB of address space, which counts against `ulimit -v`.
            "-XX:CompressedClassSpaceSize=64m",
            "-XX:ReservedCodeCacheSize=64m",
            "-Xms32m");

    private final Map<String, String> environment;
    private final Map<String, byte[]> files = new TreeMap<>();
    private final Map<String, Path> links = new TreeMap<>();

    private Installation(Map<String, String> environment) throws IOException {
        this.environment = environment;
        files.put(Libraries.VERBS, Libraries.read(Libraries.VERBS));
        files.put(Libraries.PRELOAD, Libraries.read(Libraries.PRELOAD));
        addText("jvm.options", jvmOptions());
        DeviceFiles.of(Settings.builder().build()).forEach(this::addText);
        // The names without a version are for programs that use dlopen.
        for (String alias : List.of("librdmacm.so.1", "librdmacm.so", "libibverbs.so")) {
            links.put(alias, Path.of(Libraries.VERBS));
        }
        DeviceFiles.NODES.forEach(node -> links.put(node, Path.of("/dev/null")));
        links.put(
                Libraries.JVM_DIRECTORY + "/libjvm.so",
                Path.of(System.getProperty("java.home"), "lib/server/libjvm.so"));
    }

    /**
     * Makes the directory if need be, and returns the variables to add to {@code environment}.
     *
     * @throws IOException saying what is missing
     */
    public static Map<String, String> variablesFor(Map<String, String> environment) throws IOException {
        Installation installation = new Installation(environment);
        Path directory = installation.install();
        Map<String, String> variables = new TreeMap<>();
        variables.put("JRXE_LIBRARIES", directory.toString());
        variables.put("LD_LIBRARY_PATH", installation.prepend(directory, "LD_LIBRARY_PATH"));
        variables.put("LD_PRELOAD", installation.prepend(directory.resolve(Libraries.PRELOAD), "LD_PRELOAD"));
        return variables;
    }

    /** Prepends a path to a variable's list, and drops the entries that an outer {@code jrxe run} has added. */
    private String prepend(Path first, String variable) {
        StringJoiner list = new StringJoiner(":").add(first.toString());
        String outer = environment.get("JRXE_LIBRARIES");
        String given = environment.getOrDefault(variable, "");
        for (String entry : given.isEmpty() ? new String[0] : given.split(":", -1)) {
            if (outer == null || !entry.startsWith(outer)) {
                list.add(entry);
            }
        }
        return list.toString();
    }

    private void addText(String name, String text) {
        files.put(name, text.getBytes(StandardCharsets.UTF_8));
    }

    private String jvmOptions() throws IOException {
        StringJoiner classPath = new StringJoiner(File.pathSeparator);
        for (String property : List.of("jdk.module.path", "java.class.path")) {
            for (String entry : System.getProperty(property, "").split(File.pathSeparator, -1)) {
                if (!entry.isEmpty()) {
                    classPath.add(Path.of(entry).toAbsolutePath().toString());
                }
            }
        }
        String extra = environment.getOrDefault("JRXE_JAVA_OPTS", "");
        List<String> options = new ArrayList<>(JVM_OPTIONS);
        if (!extra.matches("(?s).*-XX:\\+Use\\w+GC.*")) {
            options.add("-XX:+UseSerialGC");
        }
        options.add(quoted("-Djava.class.path=" + classPath));
        String commandLine = new String(Files.readAllBytes(Path.of("/proc/self/cmdline")), StandardCharsets.UTF_8);
        // The program's JVM has the same class path, so it can use this JVM's AOT cache.
        for (String word : commandLine.split("\0", -1)) {
            if (word.startsWith("-XX:AOTCache=")) {
                options.add(quoted(word));
            }
        }
        options.add(extra);
        return String.join("\n", options) + "\n";
    }

    private static String quoted(String option) {
        return '"' + option.replace("\"", "\"'\"'\"") + '"';
    }

    private Path install() throws IOException {
        String name = "run-" + fingerprint();
        StringJoiner problems = new StringJoiner("; ");
        for (Path cacheRoot : cacheRoots()) {
            try {
                return installIn(cacheRoot, name);
            } catch (IOException e) {
                problems.add(cacheRoot + " (" + e.getClass().getSimpleName() + ": " + e.getMessage() + ")");
            }
        }
        throw new IOException("There is no place for the libraries. Set XDG_CACHE_HOME to a directory of yours from"
                + " which programs may run. Tried: " + problems);
    }

    private List<Path> cacheRoots() throws IOException {
        List<Path> cacheRoots = new ArrayList<>();
        String cache = environment.getOrDefault("XDG_CACHE_HOME", "");
        if (cache.isEmpty() && environment.containsKey("HOME")) {
            cache = environment.get("HOME") + "/.cache";
        }
        if (!cache.isEmpty()) {
            cacheRoots.add(Path.of(cache, "jrxe-run").toAbsolutePath());
        }
        cacheRoots.add(Path.of(environment.getOrDefault("TMPDIR", "/tmp"), "jrxe-run-" + userId())
                .toAbsolutePath());
        return cacheRoots;
    }

    private static Object userId() throws IOException {
        return Files.getAttribute(Path.of("/proc/self"), "unix:uid");
    }

    private Path installIn(Path cacheRoot, String name) throws IOException {
        if (cacheRoot.toString().matches("(?s).*[\\s:;$].*")) {
            throw new IOException("LD_PRELOAD cannot hold such a name");
        }
        Files.createDirectories(cacheRoot.getParent());
        Files.createDirectories(
                cacheRoot, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        // Programs load code from here, so no other user may be able to write to it.
        Map<String, Object> owner = Files.readAttributes(cacheRoot, "unix:uid,mode", LinkOption.NOFOLLOW_LINKS);
        if (!userId().equals(owner.get("uid")) || (owner.get("mode") instanceof Integer mode && (mode & 0022) != 0)) {
            throw new IOException("others can write to it");
        }
        Path directory = cacheRoot.resolve(name);
        if (!isComplete(directory)) {
            write(directory);
        }
        if (!Files.isExecutable(directory.resolve(Libraries.VERBS))) {
            throw new IOException("it is mounted noexec");
        }
        return directory;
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
                    PosixFilePermissions.fromString(file.getKey().contains(".so") ? "rwxr-xr-x" : "rw-r--r--"));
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

    /** Two checksums give 64 bits, without the start-up cost of a message digest. */
    private String fingerprint() {
        StringBuilder text = new StringBuilder();
        for (Checksum checksum : List.of(new CRC32(), new CRC32C())) {
            checksum.update((files.keySet() + " " + links).getBytes(StandardCharsets.UTF_8));
            files.values().forEach(checksum::update);
            text.append(HexFormat.of().toHexDigits((int) checksum.getValue()));
        }
        return text.toString();
    }
}

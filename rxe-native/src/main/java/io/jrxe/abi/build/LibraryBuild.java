package io.jrxe.abi.build;

import io.jrxe.abi.launch.Libraries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compiles one platform's libraries and {@code jrxe-control} into the classes directory, so that they go into the jar.
 * If the platform or toolchain does not allow that, it writes the reason to a resource, and the build continues. {@code
 * jrxe run} shows that reason.
 */
public final class LibraryBuild {
    private static final Path JDK = Path.of(System.getProperty("java.home"));
    private static final String CONTROL_SOURCE = "shim/control.c";
    private static final String WRAPPERS = "wrappers.c";
    private static final String VERSION_SCRIPT = "versions.map";

    private final String platform;
    private final boolean isNative;
    private final CCompiler compiler;
    private final Path sources;
    private final Path scratch;
    private final Path output;

    private LibraryBuild(String platform, Path sources, Path scratch, Path classes) {
        this.platform = platform;
        this.isNative = platform.equals(Libraries.platform());
        this.compiler = CCompiler.forPlatform(platform, System.getenv(), sources);
        this.sources = sources;
        this.scratch = scratch.resolve(platform);
        this.output = classes.resolve(Libraries.resourceDirectory(platform));
    }

    /** Takes the directories of the C sources, of generated files and of the classes, and then {@code jrxe.cross}. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        boolean isRequired = arguments[3].equals("required");
        if (!isRequired && !arguments[3].equals("optional")) {
            fail("jrxe.cross is '" + arguments[3] + "'. Set it to required or optional.");
        }
        for (String platform : Stream.concat(Stream.of(Libraries.platform()), Libraries.PLATFORMS.stream())
                .distinct()
                .toList()) {
            var build = new LibraryBuild(platform, Path.of(arguments[0]), Path.of(arguments[1]), Path.of(arguments[2]));
            String problem = build.run();
            if (problem != null && isRequired) {
                fail("-Djrxe.cross=required needs the shim for " + platform + ", but " + problem);
            } else if (problem != null && build.isNative) {
                System.out.println("[WARNING] `jrxe run` will not work: " + problem);
            }
        }
    }

    private static void fail(String message) {
        System.out.println("[ERROR] " + message);
        System.exit(1);
    }

    /** Returns why nothing could be built, or null. */
    private @Nullable String run() throws IOException, InterruptedException {
        Files.createDirectories(scratch);
        Files.createDirectories(output);
        if (isNative) {
            update(scratch.resolve(WRAPPERS), Wrappers.source());
            update(scratch.resolve(VERSION_SCRIPT), Wrappers.versionScript());
        }
        if (isUpToDate()) {
            return null;
        }
        Path problemFile = output.resolve(Libraries.BUILD_PROBLEM_FILE);
        Files.deleteIfExists(problemFile);
        for (String name : List.of(Libraries.VERBS, Libraries.PRELOAD, Libraries.SHIM, Libraries.CONTROL)) {
            Files.deleteIfExists(output.resolve(name));
        }
        String problem = Libraries.PLATFORMS.contains(platform)
                ? compiler.findProblem()
                : "they exist only for " + String.join(" and ", Libraries.PLATFORMS) + ".";
        if (problem != null) {
            Files.writeString(problemFile, problem);
            return problem;
        }
        String libdl = linkStub("libdl.so.2", "link/libdl.c");
        if (isNative) {
            compileInProcessLibrary(libdl);
        } else {
            Files.writeString(
                    problemFile,
                    "it was built on another architecture. Use the daemon, which needs the rxe provider (Debian:"
                            + " ibverbs-providers), or build jrxe here.");
        }
        compileShim(libdl);
        return null;
    }

    private static void update(Path file, String text) throws IOException {
        if (!Files.exists(file) || !Files.readString(file).equals(text)) {
            Files.writeString(file, text);
        }
    }

    /** The shim is linked last, so its time is that of the whole build. */
    private boolean isUpToDate() throws IOException {
        long built = output.resolve(Libraries.SHIM).toFile().lastModified();
        try (Stream<Path> written = Files.walk(sources);
                Stream<Path> generated = Files.list(scratch)) {
            return Stream.concat(written, generated)
                    .allMatch(file -> file.toFile().lastModified() < built);
        }
    }

    /** Returns the stub's path. {@code link/stub.h} says what it is for. */
    private String linkStub(String library, String source) throws IOException, InterruptedException {
        compiler.linkLibrary(scratch.resolve(library), List.of(source));
        return scratch.resolve(library).toString();
    }

    /** This needs the platform's own JDK, both for its libjvm and because the wrappers are generated for it. */
    private void compileInProcessLibrary(String libdl) throws IOException, InterruptedException {
        compiler.linkLibrary(output.resolve(Libraries.PRELOAD), List.of("preload.c", libdl));
        compiler.linkLibrary(
                output.resolve(Libraries.VERBS),
                List.of(
                        "call.c",
                        "jvm.c",
                        "signals.c",
                        "plain.c",
                        scratch.resolve(WRAPPERS).toString(),
                        libdl,
                        linkStub("libpthread.so.0", "link/libpthread.c"),
                        "-I" + JDK.resolve("include"),
                        "-I" + JDK.resolve("include/linux"),
                        "-Wl,--version-script=" + scratch.resolve(VERSION_SCRIPT),
                        // Link to libjvm. With dlopen, its destructors would run before the program's exit handlers.
                        "-L" + JDK.resolve("lib/server"),
                        "-ljvm",
                        "-Wl,--disable-new-dtags,-rpath,$ORIGIN/" + Libraries.JVM_DIRECTORY));
    }

    private void compileShim(String libdl) throws IOException, InterruptedException {
        compiler.link(output.resolve(Libraries.CONTROL), List.of(CONTROL_SOURCE, "shim/connect.c", libdl));
        List<String> inputs = new ArrayList<>(shimSources());
        inputs.add(libdl);
        compiler.linkLibrary(output.resolve(Libraries.SHIM), inputs);
    }

    private List<String> shimSources() throws IOException {
        try (Stream<Path> files = Files.list(sources.resolve("shim"))) {
            return files.map(file -> sources.relativize(file).toString())
                    .filter(name -> name.endsWith(".c") && !name.equals(CONTROL_SOURCE))
                    .sorted()
                    .toList();
        }
    }
}

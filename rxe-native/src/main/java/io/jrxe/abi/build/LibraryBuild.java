package io.jrxe.abi.build;

import io.jrxe.abi.launch.Libraries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compiles the libraries and {@code jrxe-control} into the classes directory, so that they go into the jar. If the
 * platform or toolchain does not allow that, it writes the reason to a resource, and the build continues. {@code jrxe
 * run} shows that reason.
 */
public final class LibraryBuild {
    private static final Path JDK = Path.of(System.getProperty("java.home"));
    private static final String CONTROL_SOURCE = "shim/control.c";

    private final String compiler = System.getenv().getOrDefault("CC", "cc");
    private final Path sources;
    private final Path scratch;
    private final Path output;

    private LibraryBuild(Path sources, Path scratch, Path classes) {
        this.sources = sources;
        this.scratch = scratch;
        this.output = classes.resolve(Libraries.resourceDirectory());
    }

    /** Takes the directories of the C sources, of generated files and of the classes. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        new LibraryBuild(Path.of(arguments[0]), Path.of(arguments[1]), Path.of(arguments[2])).run();
    }

    private void run() throws IOException, InterruptedException {
        Files.createDirectories(scratch);
        Files.createDirectories(output);
        update(scratch.resolve("wrappers.c"), Wrappers.source());
        update(scratch.resolve("versions.map"), Wrappers.versionScript());
        if (isUpToDate()) {
            return;
        }
        Path problemFile = output.resolve(Libraries.BUILD_PROBLEM_FILE);
        Files.deleteIfExists(problemFile);
        String problem = findBuildProblem();
        if (problem == null) {
            compile();
        } else {
            for (String name : List.of(Libraries.VERBS, Libraries.PRELOAD, Libraries.SHIM, Libraries.CONTROL)) {
                Files.deleteIfExists(output.resolve(name));
            }
            Files.writeString(problemFile, problem);
            System.out.println("[WARNING] `jrxe run` will not work: " + problem);
        }
    }

    private static void update(Path file, String text) throws IOException {
        if (!Files.exists(file) || !Files.readString(file).equals(text)) {
            Files.writeString(file, text);
        }
    }

    private boolean isUpToDate() throws IOException {
        long built = output.resolve(Libraries.VERBS).toFile().lastModified();
        try (Stream<Path> written = Files.walk(sources);
                Stream<Path> generated = Files.list(scratch)) {
            return Stream.concat(written, generated)
                    .allMatch(file -> file.toFile().lastModified() < built);
        }
    }

    private @Nullable String findBuildProblem() throws IOException, InterruptedException {
        if (!Libraries.PLATFORMS.contains(Libraries.platform())) {
            return "they exist only for " + String.join(" and ", Libraries.PLATFORMS) + ".";
        }
        Path probe = scratch.resolve("probe.c");
        update(probe, """
                #include <features.h>
                #if !__GLIBC_PREREQ(2, 34)
                #error
                #endif
                """);
        try {
            if (command("-fsyntax-only", probe.toString())
                            .redirectError(ProcessBuilder.Redirect.DISCARD)
                            .start()
                            .waitFor()
                    == 0) {
                return null;
            }
            return "the build found no headers of glibc 2.34 or later. Install them (Debian: libc6-dev) and run `mvn package` again.";
        } catch (IOException e) {
            return "the build found no C compiler named `" + compiler
                    + "`. Install one (Debian: gcc and libc6-dev) and run `mvn package` again.";
        }
    }

    private void compile() throws IOException, InterruptedException {
        linkLibrary(Libraries.SHIM, shimSources());
        link(Libraries.CONTROL, List.of(CONTROL_SOURCE, "shim/connect.c"));
        linkLibrary(Libraries.PRELOAD, "preload.c");
        // This comes last, because its time counts as that of the whole build.
        linkLibrary(
                Libraries.VERBS,
                "call.c",
                "jvm.c",
                "signals.c",
                "plain.c",
                scratch.resolve("wrappers.c").toString(),
                "-I" + JDK.resolve("include"),
                "-I" + JDK.resolve("include/linux"),
                "-Wl,--version-script=" + scratch.resolve("versions.map"),
                // Link to libjvm. With dlopen, its destructors would run before the program's exit handlers.
                "-L" + JDK.resolve("lib/server"),
                "-ljvm",
                "-Wl,--disable-new-dtags,-rpath,$ORIGIN/" + Libraries.JVM_DIRECTORY);
    }

    private String[] shimSources() throws IOException {
        try (Stream<Path> files = Files.list(sources.resolve("shim"))) {
            return files.map(file -> sources.relativize(file).toString())
                    .filter(name -> name.endsWith(".c") && !name.equals(CONTROL_SOURCE))
                    .sorted()
                    .toArray(String[]::new);
        }
    }

    private void linkLibrary(String library, String... inputs) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of("-shared", "-fPIC", "-fvisibility=hidden"));
        Collections.addAll(arguments, "-Wl,-z,nodelete,-z,defs", "-Wl,-soname," + library);
        Collections.addAll(arguments, inputs);
        link(library, arguments);
    }

    private void link(String name, List<String> arguments) throws IOException, InterruptedException {
        ProcessBuilder command = command("-std=gnu11", "-D_GNU_SOURCE", "-O2", "-Wall", "-Wextra", "-I.", "-s");
        Collections.addAll(command.command(), "-o", output.resolve(name).toString());
        command.command().addAll(arguments);
        if (command.inheritIO().start().waitFor() != 0) {
            throw new IOException("This failed: " + String.join(" ", command.command()));
        }
    }

    private ProcessBuilder command(String... arguments) {
        List<String> words = new ArrayList<>(List.of(compiler.strip().split("\\s+")));
        Collections.addAll(words, arguments);
        return new ProcessBuilder(words).directory(sources.toFile());
    }
}

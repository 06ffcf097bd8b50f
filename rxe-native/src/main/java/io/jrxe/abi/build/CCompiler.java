package io.jrxe.abi.build;

import io.jrxe.abi.launch.Libraries;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The C compiler for one platform, which runs in the directory of the sources. */
final class CCompiler {
    private final String platform;
    private final String command;
    private final String debianPackages;
    private final Path sources;

    private CCompiler(String platform, String command, String debianPackages, Path sources) {
        this.platform = platform;
        this.command = command;
        this.debianPackages = debianPackages;
        this.sources = sources;
    }

    static CCompiler forPlatform(String platform, Map<String, String> environment, Path sources) {
        if (platform.equals(Libraries.platform())) {
            return new CCompiler(platform, environment.getOrDefault("CC", "cc"), "gcc and libc6-dev", sources);
        }
        boolean isArm = platform.equals("linux-aarch64");
        return new CCompiler(
                platform,
                environment.getOrDefault("CROSS_CC", isArm ? "aarch64-linux-gnu-gcc" : "x86_64-linux-gnu-gcc"),
                isArm
                        ? "gcc-aarch64-linux-gnu and libc6-dev-arm64-cross"
                        : "gcc-x86-64-linux-gnu and libc6-dev-amd64-cross",
                sources);
    }

    /** Returns why this compiler cannot be used, with the remedy, or null if it can. */
    @Nullable
    String findProblem() throws InterruptedException {
        String remedy = " (Debian: " + debianPackages + ") and run `mvn package` again.";
        String architecture = platform.equals("linux-aarch64") ? "__aarch64__" : "__x86_64__";
        try {
            Process probe = process(List.of("-fsyntax-only", "-DARCHITECTURE=" + architecture, "link/probe.c"))
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            return probe.waitFor() == 0
                    ? null
                    : "`%s` does not compile for %s with the headers of glibc 2.34 or later. Install them%s"
                            .formatted(command, platform, remedy);
        } catch (IOException _) {
            return "the build found no C compiler named `" + command + "`. Install one" + remedy;
        }
    }

    void linkLibrary(Path library, List<String> inputs) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of("-shared", "-fPIC", "-fvisibility=hidden"));
        Collections.addAll(arguments, "-Wl,-z,nodelete,-z,defs", "-Wl,-soname," + library.getFileName());
        arguments.addAll(inputs);
        link(library, arguments);
    }

    void link(Path output, List<String> arguments) throws IOException, InterruptedException {
        ProcessBuilder link = process(List.of("-std=gnu11", "-D_GNU_SOURCE", "-O2", "-Wall", "-Wextra", "-I.", "-s"));
        Collections.addAll(link.command(), "-o", output.toString());
        link.command().addAll(arguments);
        if (link.inheritIO().start().waitFor() != 0) {
            throw new IOException("This failed: " + String.join(" ", link.command()));
        }
    }

    private ProcessBuilder process(List<String> arguments) {
        List<String> words = new ArrayList<>(List.of(command.strip().split("\\s+")));
        words.addAll(arguments);
        return new ProcessBuilder(words).directory(sources.toFile());
    }
}

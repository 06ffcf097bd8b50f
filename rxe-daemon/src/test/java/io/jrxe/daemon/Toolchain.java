package io.jrxe.daemon;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Compiles the programs of {@code src/test/c}, each once, against the system's own rdma-core. */
final class Toolchain {
    static final Path SOURCES = Path.of("src/test/c").toAbsolutePath();

    private Toolchain() {}

    static Program.Outcome cc(List<String> arguments) throws Exception {
        List<String> command =
                new ArrayList<>(List.of(System.getenv().getOrDefault("CC", "cc").split(" ", -1)));
        Prerequisites.require(
                Files.exists(Path.of("/usr/include/infiniband/verbs.h"))
                        && Files.exists(Path.of("/usr/include/rdma/rdma_cma.h")),
                "libibverbs-dev and librdmacm-dev are not installed.");
        if (!System.getenv().containsKey("CC")) {
            Prerequisites.requireTool("cc");
        }
        command.addAll(arguments);
        return new Program(Workspace.ROOT, Map.of(), command).finish();
    }

    /** Returns the path of the result. */
    static String build(String name, String... flags) throws Exception {
        Path result = Workspace.ROOT.resolve(name + String.join("", flags).replace('=', '-'));
        if (!Files.exists(result)) {
            List<String> arguments = new ArrayList<>(List.of("-fPIC", "-pie", "-rdynamic", "-o", result.toString()));
            Collections.addAll(arguments, flags);
            Collections.addAll(
                    arguments, SOURCES.resolve(name + ".c").toString(), "-libverbs", "-lrdmacm", "-lpthread");
            cc(arguments).succeeds();
        }
        return result.toString();
    }

    /** Returns the command that runs a class of these tests in a JVM of its own. */
    static String[] java(Class<?> mainClass, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                mainClass.getName()));
        Collections.addAll(command, arguments);
        return command.toArray(String[]::new);
    }
}

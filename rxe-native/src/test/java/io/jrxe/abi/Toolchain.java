package io.jrxe.abi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jrxe.abi.launch.InProcessInstallation;
import io.jrxe.abi.launch.Libraries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs the C compiler and the programs that it makes. Tests that need what is not installed are skipped. */
final class Toolchain {
    private static final Path BUILD = Path.of("target/test-c").toAbsolutePath();
    private static final Set<String> COMPILED = new HashSet<>();

    record Outcome(int status, String out, String err) {
        String succeeds() {
            assertThat(status).as("the exit status, after: %s%s", out, err).isZero();
            return out;
        }
    }

    private Toolchain() {}

    static Path library() {
        Path library = Path.of("target/classes", Libraries.resourceDirectory(), Libraries.VERBS);
        assumeTrue(Files.exists(library), "The libraries were not built.");
        return library.toAbsolutePath();
    }

    static Outcome cc(String... arguments) throws Exception {
        library();
        assumeTrue(
                Files.exists(Path.of("/usr/include/infiniband/verbs.h"))
                        && Files.exists(Path.of("/usr/include/rdma/rdma_cma.h")),
                "libibverbs-dev and librdmacm-dev are not installed.");
        List<String> command =
                new ArrayList<>(List.of(System.getenv().getOrDefault("CC", "cc").split(" ", -1)));
        Collections.addAll(command, arguments);
        return run(Map.of(), command);
    }

    /** Runs a scenario of a program in {@code src/test/c}, which is linked against the system's own libraries. */
    static Outcome scenario(String program, String name, Map<String, String> settings) throws Exception {
        return run(inProcess(settings), List.of(compiled(program), name));
    }

    private static synchronized String compiled(String program) throws Exception {
        String executable = BUILD.resolve(program).toString();
        if (!COMPILED.contains(program)) {
            String source =
                    Path.of("src/test/c", program + ".c").toAbsolutePath().toString();
            cc("-rdynamic", "-o", executable, source, "-libverbs", "-lrdmacm").succeeds();
            COMPILED.add(program);
        }
        return executable;
    }

    /** Returns the settings, with the variables of {@code jrxe run --in-process}. */
    static synchronized Map<String, String> inProcess(Map<String, String> settings) throws Exception {
        library();
        Map<String, String> variables = new HashMap<>(settings);
        variables.put("XDG_CACHE_HOME", BUILD.toString());
        variables.put("JRXE_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
        variables.putAll(InProcessInstallation.variablesFor(variables));
        return variables;
    }

    static Outcome run(Map<String, String> variables, List<String> command) throws Exception {
        Path out = Files.createTempFile(Files.createDirectories(BUILD), "out", null);
        Path err = Files.createTempFile(BUILD, "err", null);
        ProcessBuilder builder = new ProcessBuilder(command).directory(BUILD.toFile());
        builder.environment().putAll(variables);
        Process process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        boolean ended = process.waitFor(Duration.ofSeconds(60));
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        assertThat(ended)
                .as("%s ends; it said: %s", command, Files.readString(err))
                .isTrue();
        return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
    }
}

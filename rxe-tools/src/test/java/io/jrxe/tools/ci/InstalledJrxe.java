package io.jrxe.tools.ci;

import static io.jrxe.tools.Prerequisites.require;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.abi.launch.Libraries;
import io.jrxe.abi.launch.RxeProvider;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;

/** The launcher and this build's classes, laid out as in the archive, where any user can run them. */
final class InstalledJrxe {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    record Outcome(int status, String output) {
        String succeeds() {
            assertThat(status).as("the exit status, after: %s", output).isZero();
            return output;
        }
    }

    private final Path root;

    InstalledJrxe(Path root) throws Exception {
        this.root = root;
        require(
                Libraries.class.getResource("/" + Libraries.resourceDirectory() + "/" + Libraries.SHIM) != null,
                "The shim was not built.");
        require(RxeProvider.isInstalled(Path.of("/"), Map.of()), "ibverbs-providers is not installed.");
        Outcome tools = run(Map.of(), List.of("sh", "-ec", "which rping ibv_devices rdma; unshare -r -n true"));
        require(tools.status() == 0, "A stock program or user namespaces are missing: " + tools.output());

        Files.copy(
                Path.of("../jrxe"), Files.createDirectory(bin()).resolve("jrxe"), StandardCopyOption.COPY_ATTRIBUTES);
        Path lib = Files.createDirectory(root.resolve("lib"));
        String[] classPath = System.getProperty("java.class.path").split(File.pathSeparator, -1);
        for (int i = 0; i < classPath.length; i++) {
            Path jar = lib.resolve(i + ".jar");
            if (classPath[i].endsWith("/classes")) {
                String[] arguments = {"-c0f", jar.toString(), "-C", classPath[i], "."};
                assertThat(ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, arguments))
                        .isZero();
            } else if (classPath[i].endsWith(".jar")) {
                Files.copy(Path.of(classPath[i]), jar);
            }
        }
        run(Map.of(), List.of("chmod", "-R", "a+rX", root.toString())).succeeds();
    }

    Path bin() {
        return root.resolve("bin");
    }

    /**
     * Runs a command with these variables and a default {@code PATH}, and no others. Under the limit on its address
     * space, the launcher spends no time on an AOT cache.
     */
    Outcome run(Map<String, String> variables, List<String> command) throws IOException, InterruptedException {
        var limited = new ArrayList<>(List.of("sh", "-c", "ulimit -v 30000000; exec \"$@\"", "sh"));
        limited.addAll(command);
        var builder = new ProcessBuilder(limited).directory(root.toFile()).redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().put("PATH", System.getenv("PATH") + ":/usr/sbin:/sbin");
        builder.environment().putAll(variables);
        Path output = Files.createTempFile(root, "output", "");
        Process process = builder.redirectOutput(output.toFile()).start();
        boolean hasEnded = process.waitFor(TIMEOUT);
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        assertThat(hasEnded)
                .as("%s ends; it said: %s", command, Files.readString(output))
                .isTrue();
        return new Outcome(process.exitValue(), Files.readString(output));
    }
}

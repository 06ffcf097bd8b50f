package io.jrxe.abi;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.abi.launch.DaemonInstallation;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs {@code daemon.sh} on the real JVM. A main class among the user's options stands in for the daemon. */
class DaemonScriptTest {
    private static final Path CACHE = Path.of("target/test-c/o'brien\"`*").toAbsolutePath();

    static final class Echo {
        static void main(String[] arguments) throws IOException {
            ManagementFactory.getRuntimeMXBean().getInputArguments().forEach(System.out::println);
            List.of(arguments).forEach(System.out::println);
            System.out.println(System.getenv("MALLOC_ARENA_MAX") + " " + System.getenv("LC_ALL"));
            Files.readAllLines(Path.of("/proc/self/status")).stream()
                    .filter(line -> line.startsWith("VmSize"))
                    .forEach(line -> System.out.println(line.replaceAll("\\D", "")));
        }

        private Echo() {}
    }

    @BeforeEach
    void needsTheLibraries() {
        Toolchain.library();
    }

    @AfterEach
    void forgetTheAotCache() {
        System.clearProperty("jrxe.aotCache");
        System.clearProperty("jrxe.aotBootPath");
    }

    @Test
    void startsTheDaemonInThreeQuartersOfFourGibibytes() throws Exception {
        List<String> lines = start("");

        assertThat(lines)
                .contains("-XX:+UseSerialGC", "-Xmx2g")
                .containsSequence(
                        "io.jrxe.daemon.Daemon", CACHE.resolve("jrxe-run").toString(), "--foreground", "2 C.UTF-8");
        assertThat(Long.parseLong(lines.getLast())).as("KiB of address space").isLessThan(3 << 20);
    }

    @Test
    void theUsersOptionsAreSplitButNotExpandedAndComeLast() throws Exception {
        assertThat(start("-XX:+UseParallelGC  -Xmx1g"))
                .containsSubsequence("-Xmx2g", "-Xmx1g")
                .contains("/*")
                .doesNotContain("-XX:+UseSerialGC");
    }

    @Test
    void anUnusableAotCacheIsPassedOverInSilence() throws Exception {
        Path cache = Files.writeString(Files.createDirectories(CACHE).resolve("a b.aot"), "not a cache");
        System.setProperty("jrxe.aotCache", cache.toString());
        System.setProperty("jrxe.aotBootPath", "/no such.jar");

        assertThat(start("")).contains("-XX:AOTCache=" + cache, "-Xbootclasspath/a:/no such.jar");
        assertThat(start("-Xshare:off")).noneMatch(line -> line.contains("AOTCache"));
    }

    private static List<String> start(String options) throws Exception {
        Path script = DaemonInstallation.install(Map.of("XDG_CACHE_HOME", CACHE.toString()))
                .resolve("daemon.sh");
        var outcome = Toolchain.run(
                Map.of("JRXE_JAVA_OPTS", options + " -cp ../test-classes " + Echo.class.getName() + " /*"),
                List.of("sh", "-c", "ulimit -v 4194304 && exec sh \"$0\" --foreground", script.toString()));
        List<String> lines = outcome.succeeds().lines().toList();
        assertThat(outcome.err()).isEmpty();
        return lines;
    }
}

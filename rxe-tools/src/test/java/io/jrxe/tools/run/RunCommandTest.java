package io.jrxe.tools.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jrxe.abi.launch.Libraries;
import io.jrxe.abi.launch.RxeProvider;
import io.jrxe.tools.Invocation;
import io.jrxe.tools.Namespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code jrxe run} and {@code jrxe daemon}. Each test has its own network namespace, and so its own daemon. */
class RunCommandTest {
    private static final int NOT_RUNNING = 3;

    private final Map<String, String> environment = new HashMap<>(Map.of(
            "XDG_CACHE_HOME", Path.of("target/test-cache").toAbsolutePath().toString()));
    private Namespace host;

    @BeforeEach
    void makeHost() throws IOException {
        assumeTrue(
                Libraries.class.getResource("/" + Libraries.resourceDirectory() + "/" + Libraries.SHIM) != null,
                "The libraries were not built.");
        assumeTrue(RxeProvider.isInstalled(Path.of("/"), Map.of()), "ibverbs-providers is not installed.");
        host = Namespace.create();
    }

    @AfterEach
    void stopTheDaemon() throws IOException {
        if (host != null) {
            try (var _ = host) {
                assertThat(jrxe("daemon stop").status()).isZero();
            }
        }
    }

    @Test
    void startsADaemonThatLastsUntilItIsStopped() throws Exception {
        host.sh("ip link add without-address type veth peer name other");

        var run = jrxe("run -i without-address --env");

        assertThat(run.err()).isEmpty();
        assertThat(run.out().lines())
                .allMatch(line -> line.startsWith("export "))
                .contains("export JRXE_INTERFACE='without-address'")
                .anyMatch(line -> line.matches("export LD_PRELOAD='[^:]*/libjrxe-shim.so.*"));
        assertThat(jrxe("daemon status").status()).isZero();
        assertThat(jrxe("daemon stop").status()).isZero();
        assertThat(jrxe("daemon status").status()).isEqualTo(NOT_RUNNING);
    }

    @Test
    void aSignalToTheForegroundCommandEndsTheDaemon() throws Exception {
        try (var daemon = host.jrxe(environment, "daemon --foreground")) {
            host.sh("until ss -Hxl | grep -q @jrxe-; do sleep 0.02; done");
            assertThat(jrxe("daemon status").status()).isZero();

            daemon.process().destroy();
            daemon.status();
        }

        assertThat(jrxe("daemon status").status()).isEqualTo(NOT_RUNNING);
    }

    @Test
    void aDaemonThatCannotStartFailsTheCommandWithOneLine() throws Exception {
        environment.put("JRXE_JAVA_OPTS", "-XX:NoSuchFlag");

        assertThat(failure("run echo started")).startsWith("jrxe: ").contains("NoSuchFlag");
    }

    @Test
    void aMissingInterfaceIsAnsweredWithThoseThatExist() throws Exception {
        host.sh("ip link add left type veth peer name right");

        assertThat(failure("run -i eth9 echo started")).contains("'eth9'", " lo", "left", "right");
        assertThat(failure("run -i left --in-process echo started")).contains("left has no IPv4 or global IPv6");
    }

    @Test
    void anInterfaceAndAnAddressExcludeEachOther() throws Exception {
        environment.put("JRXE_ADDRESS", "127.0.0.9");

        assertThat(failure("run -i lo echo started")).contains("JRXE_ADDRESS", "JRXE_INTERFACE", "Leave out one");
    }

    @Test
    void aFrameLinkIsRefused() throws Exception {
        environment.put("JRXE_FRAMES", "frames.sock");

        assertThat(failure("run --in-process echo started")).contains("no frame link");
    }

    @Test
    void aBadSettingIsRefusedBeforeADaemonStarts() throws Exception {
        environment.put("JRXE_MTU", "1500");

        assertThat(failure("run echo started")).contains("JRXE_MTU");
        assertThat(jrxe("daemon status").status()).isEqualTo(NOT_RUNNING);
    }

    @Test
    void inProcessAnInterfaceMeansItsFirstAddressAndNoDaemonStarts() throws Exception {
        assumeTrue(Files.exists(Path.of("/usr/bin/ibv_devinfo")), "ibverbs-utils is not installed.");
        host.sh("""
                ip link add both type veth peer name only6; ip link set both up; ip link set only6 up
                ip address add fd47::1/64 dev both nodad; ip address add fd48::1/64 dev only6 nodad
                ip address add 198.51.100.7/24 dev both; ip address add 198.51.100.3/24 dev both
                """);

        assertThat(jrxe("run --in-process -i both ibv_devinfo -v").out())
                .containsPattern("GID\\[  0]:\\s+::ffff:198.51.100.7,");
        assertThat(jrxe("run --in-process -i only6 ibv_devinfo -v").out()).containsPattern("GID\\[  0]:\\s+fd48::1,");
        assertThat(jrxe("daemon status").status()).isEqualTo(NOT_RUNNING);
    }

    @Test
    void withoutAProviderItChoosesTheInProcessLibraryAndSaysSo() throws Exception {
        String hideProviders = """
                for directory in /usr/lib*/libibverbs /usr/lib/*/libibverbs /usr/local/lib* /etc/libibverbs.d; do
                  [ ! -d "$directory" ] || mount -t tmpfs none "$directory" || exit
                done
                exec "$@"
                """;
        var prefix = host.enter("unshare", "--mount", "sh", "-c", hideProviders, "sh");
        environment.putAll(Map.of("LD_LIBRARY_PATH", "", "CONDA_PREFIX", ""));

        try (var run = Invocation.forkUnder(prefix, environment, "run", "--env")) {
            assertThat(run.status()).as("%s", run).isZero();
            assertThat(run.out()).contains(Libraries.PRELOAD);
            assertThat(run.err()).hasLineCount(1).contains("ibverbs-providers", "--in-process");
        }
    }

    @Test
    void theDaemonCommandNeedsExactlyOneAction() {
        for (String line : List.of("daemon", "daemon start", "daemon stop --foreground")) {
            var run = Invocation.run(line.split(" ", -1));

            assertThat(run.status()).isEqualTo(2);
            assertThat(run.err()).contains("one of status, stop and --foreground");
        }
    }

    private Invocation jrxe(String commandLine) throws IOException {
        try (var run = host.jrxe(environment, commandLine)) {
            run.status();
            return run;
        }
    }

    /** Returns the one line with which a command fails. */
    private String failure(String commandLine) throws IOException {
        var run = jrxe(commandLine);
        assertThat(run.status()).as("%s", run).isOne();
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).hasLineCount(1);
        return run.err();
    }
}

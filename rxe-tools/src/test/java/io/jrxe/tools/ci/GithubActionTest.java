package io.jrxe.tools.ci;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.Namespace;
import io.jrxe.tools.ci.InstalledJrxe.Outcome;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plays the runner for the script step of action.yml and for the steps after it, in a network namespace. */
class GithubActionTest {
    private static final Pattern INPUT_DEFAULT = Pattern.compile("(?m)^  (\\w+):\n.*\n    default: '(.*)'$");
    private static final Pattern STEP_VARIABLE = Pattern.compile("(?m)^ +(\\w+): \\$\\{\\{ (\\S+) }}$");
    private static final Pattern STEP_SCRIPT = Pattern.compile("(?m)^ +run: '(.*)'$");
    private static final String JOBS_JAVA = "/the/jobs/java";

    /** The mock of apt-get "installs" the provider by uncovering it. */
    private static final String HIDE_PROVIDER = "mount -t tmpfs none /usr/lib/*/libibverbs; ";

    private static InstalledJrxe jrxe;

    @TempDir
    Path runner;

    private Namespace host;

    @BeforeAll
    static void makeTheActionsCheckout(@TempDir Path root) throws Exception {
        jrxe = new InstalledJrxe(root);
        Files.copy(
                Path.of("../scripts/github-action"),
                Files.createDirectory(jrxe.bin().resolve("scripts")).resolve("github-action"),
                StandardCopyOption.COPY_ATTRIBUTES);
    }

    @BeforeEach
    void makeRunner() throws Exception {
        host = Namespace.create();
        Files.createFile(runner.resolve("env"));
        Files.createFile(runner.resolve("path"));
        Files.createDirectory(runner.resolve("mocks"));
        mock("mvn", "exit 1");
        mock("apt-get", "exit 1");
    }

    @AfterEach
    void stopTheDaemon() throws Exception {
        try (var _ = host) {
            step(Map.of("JAVA_HOME", System.getProperty("java.home")), "\"$GITHUB_ACTION_PATH/jrxe\" daemon stop")
                    .succeeds();
        }
    }

    @Test
    void laterStepsHaveTheDeviceAndTheirOwnJava() throws Exception {
        host.sh("""
                ip link add eth0 type veth peer name other; ip link set eth0 up; ip link set other up
                ip address add 198.51.100.1/24 dev eth0
                """);

        action(Map.of("interface", "eth0", "name", "rxe7", "faults", "loss=1%, reorder=1%"), "")
                .succeeds();

        assertThat(laterStep("jrxe daemon status")).contains("daemon: process");
        assertThat(laterStep("rdma link")).contains("rxe7/1", "netdev eth0");
        assertThat(laterStep("jrxe run -- printenv JAVA_HOME JRXE_FAULTS").lines())
                .containsExactly(JOBS_JAVA, "loss=1%, reorder=1%");
        laterStep("jrxe daemon stop");
        assertThat(laterStep("""
                rping -s -a 198.51.100.1 -C 3 &
                until rdma resource show cm_id | grep LISTEN; do kill -0 $!; done
                rping -c -a 198.51.100.1 -C 3 -v -V
                """)).as("with a daemon that the shim has started").contains("ping data: rdma-ping-2");
    }

    @Test
    void withoutPreloadOnlyJrxeRunHasTheDevice() throws Exception {
        action(Map.of("preload", "false"), "").succeeds();

        assertThat(laterStep("printenv")).doesNotContain("LD_PRELOAD");
        assertThat(laterStep("jrxe run -- ibv_devices")).contains("jrxe0");
    }

    @Test
    void aMissingProviderIsInstalledOrNamed() throws Exception {
        Outcome refused = action(Map.of(), HIDE_PROVIDER);

        assertThat(refused.status()).isOne();
        assertThat(refused.output()).contains("::error", "ibverbs-providers", "in an earlier step");

        mock("apt-get", "case $* in install*' ibverbs-providers') umount /usr/lib/*/libibverbs; esac");

        assertThat(action(Map.of(), HIDE_PROVIDER).succeeds()).isEmpty();
        assertThat(laterStep("ibv_devices")).contains("jrxe0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            interface | it's $(echo code)      | no interface named 'it's $(echo code)'
            faults    | lose=1%                | lose
            faults    | loss=1%\\nOTHER=value  | line break
            preload   | yes                    | neither true nor false
            """)
    void aBadInputFailsTheStepAndSetsNothing(String input, String value, String message) throws Exception {
        Outcome outcome = action(Map.of(input, value.translateEscapes()), "");

        assertThat(outcome.status()).isOne();
        assertThat(outcome.output()).contains("::error", message);
        assertThat(runner.resolve("env")).isEmptyFile();
        assertThat(runner.resolve("path")).isEmptyFile();
    }

    private void mock(String command, String script) throws Exception {
        Path file = Files.writeString(runner.resolve("mocks", command), "#!/bin/sh\n" + script + "\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }

    private Outcome action(Map<String, String> inputs, String preparation) throws Exception {
        String metadata = Files.readString(Path.of("../action.yml"));
        var context = new HashMap<>(Map.of("steps.java.outputs.path", System.getProperty("java.home")));
        INPUT_DEFAULT
                .matcher(metadata)
                .results()
                .forEach(input ->
                        context.put("inputs." + input.group(1), inputs.getOrDefault(input.group(1), input.group(2))));
        Map<String, String> variables = new HashMap<>();
        STEP_VARIABLE
                .matcher(metadata)
                .results()
                .forEach(variable -> variables.put(variable.group(1), context.get(variable.group(2))));
        String script = STEP_SCRIPT
                .matcher(metadata)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        return step(variables, preparation + script);
    }

    private String laterStep(String script) throws Exception {
        Map<String, String> variables = new HashMap<>();
        for (String line : Files.readAllLines(runner.resolve("env"))) {
            String[] assignment = line.split("=", 2);
            variables.put(assignment[0], assignment[1]);
        }
        return step(variables, script).succeeds();
    }

    private Outcome step(Map<String, String> variables, String script) throws Exception {
        var path = new ArrayList<>(Files.readAllLines(runner.resolve("path")).reversed());
        path.addAll(List.of(runner.resolve("mocks").toString(), "/usr/bin:/bin:/usr/sbin:/sbin"));
        var environment = new HashMap<>(Map.of(
                "HOME", runner.toString(),
                "JAVA_HOME", JOBS_JAVA,
                "PATH", String.join(":", path),
                "RUNNER_TEMP", runner.toString(),
                "GITHUB_ACTION_PATH", jrxe.bin().toString(),
                "GITHUB_ENV", runner.resolve("env").toString(),
                "GITHUB_PATH", runner.resolve("path").toString()));
        environment.putAll(variables);
        return jrxe.run(environment, host.enter("unshare", "--mount", "bash", "-eo", "pipefail", "-c", script));
    }
}

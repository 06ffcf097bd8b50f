package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Await;
import io.jrxe.interop.lab.CProgram;
import io.jrxe.interop.lab.HostNamespace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Makes an ordinary user's {@code jrxe run} commands, and looks after the daemon that they start. Register it in a
 * static field: the tests of a class then share a warm daemon, which is checked once their programs have ended.
 */
final class JrxeRun implements AfterEachCallback, AfterAllCallback {
    private static final Path DENY = CProgram.compile(CProgram.DAEMON_TESTS.resolve("deny.c"), ReleaseLayout.HOME);
    private static final Pattern EXPORT = Pattern.compile("export (\\w+)='(.*)'");

    private final Map<List<String>, Map<String, String>> variablesByOptions = new HashMap<>();
    private Backend backend = Backend.IN_PROCESS;
    private long daemonPid;

    /** Chooses what serves the commands that follow. */
    void use(Backend chosen) {
        if (chosen != backend) {
            stopDaemon();
            variablesByOptions.clear();
            backend = chosen;
            daemonPid = hasDaemon() ? status().pid() : 0;
        }
    }

    private boolean hasDaemon() {
        return backend != Backend.IN_PROCESS;
    }

    /** Returns the command {@code jrxe run ARGUMENTS}. */
    List<String> command(String... arguments) {
        var words = new ArrayList<>(List.of(ReleaseLayout.LAUNCHER, "run"));
        if (!hasDaemon()) {
            words.add("--in-process");
        }
        words.addAll(List.of(arguments));
        return asUser(words);
    }

    /**
     * Returns a command that does as {@code jrxe run OPTIONS PROGRAM} does, with the variables of one earlier {@code
     * --env}. That saves starting a JVM for each of the many programs.
     */
    List<String> quickCommand(List<String> options, String program) {
        var words = new ArrayList<>(List.of("env"));
        variables(options).forEach((name, value) -> words.add(name + "=" + value));
        words.addAll(List.of(program.split(" ", -1)));
        return asUser(words);
    }

    private Map<String, String> variables(List<String> options) {
        return variablesByOptions.computeIfAbsent(options, _ -> {
            String[] arguments =
                    Stream.concat(options.stream(), Stream.of("--env")).toArray(String[]::new);
            var variables = new HashMap<String, String>();
            EXPORT.matcher(HostNamespace.run(command(arguments)))
                    .results()
                    .forEach(match -> variables.put(match.group(1), match.group(2)));
            return variables;
        });
    }

    /** As in a container, the filter applies to the programs as well as to the daemon that the first of them starts. */
    private List<String> asUser(List<String> words) {
        return ReleaseLayout.asUser(
                backend == Backend.SECCOMP_DAEMON ? HostNamespace.prefixed(DENY.toString(), words) : words);
    }

    /** Asks the program behind {@code jrxe daemon status}, which saves a JVM too. */
    DaemonStatus status() {
        String control = variables(List.of()).get("JRXE_LIBRARIES") + "/jrxe-control";
        return new DaemonStatus(HostNamespace.run(asUser(List.of(control, "status"))));
    }

    /** The next test needs the addresses. A daemon that has crashed would be replaced unnoticed. */
    @Override
    public void afterEach(ExtensionContext context) {
        if (hasDaemon()) {
            Await.until("the daemon to release all that it held", () -> status().isIdle());
            assertThat(HostNamespace.run("ss", "--no-header", "--udp", "--all", "--processes"))
                    .doesNotContain("pid=" + daemonPid + ",");
            long expected = daemonPid;
            daemonPid = status().pid();
            assertThat(daemonPid).as("the daemon's process").isEqualTo(expected);
        }
    }

    @Override
    public void afterAll(ExtensionContext context) {
        use(Backend.IN_PROCESS);
    }

    private void stopDaemon() {
        if (hasDaemon()) {
            HostNamespace.run(asUser(List.of(ReleaseLayout.LAUNCHER, "daemon", "stop")));
        }
    }
}

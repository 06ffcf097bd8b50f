package io.jrxe.tools.run;

import io.jrxe.abi.launch.DaemonInstallation;
import io.jrxe.tools.cli.Tool;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Queries, stops or runs the daemon. For {@code --foreground} the {@code jrxe} script asks where {@code jrxe-control}
 * is, and becomes the daemon itself. Only without that script does the daemon run as a child of this JVM.
 */
@Command(
        customSynopsis = {"jrxe daemon status", "       jrxe daemon stop", "       jrxe daemon --foreground"},
        footer = {
            "",
            "The daemon holds the devices of the programs under 'jrxe run', which starts it when needed. Each",
            "user, network namespace and build of jrxe has its own. It exits after some minutes without programs.",
            "JRXE_JAVA_OPTS adds flags to its JVM when it starts."
        })
public final class DaemonCommand extends Tool {
    private static final Set<String> ACTIONS = Set.of("status", "stop");

    @Parameters(
            arity = "0..1",
            paramLabel = "ACTION",
            hideParamSyntax = true,
            description = {
                "status: describe the daemon. The exit status is 3 if none runs.",
                "stop: end the daemon, and wait for that. Its programs lose their devices."
            })
    @Nullable
    String action;

    @Option(
            names = "--foreground",
            description = "Become the daemon, with its log on standard error, until a signal or 'stop' ends it.")
    boolean foreground;

    @Option(names = "--print-control", hidden = true)
    boolean printsControl;

    @Override
    protected int run() throws IOException, InterruptedException {
        if (action == null ? !foreground : foreground || !ACTIONS.contains(action)) {
            throw usageError("Give one of status, stop and --foreground. 'jrxe run' starts the daemon by itself.");
        }
        DaemonControl control = new DaemonControl(DaemonInstallation.install(System.getenv()));
        if (action != null) {
            return control.run(action, streams());
        }
        if (printsControl) {
            out().println(control.program());
            return 0;
        }
        Process daemon =
                new ProcessBuilder(control.program(), "foreground").inheritIO().start();
        AutoCloseable ending = () -> {
            daemon.destroy();
            daemon.waitFor();
        };
        own(ending);
        return daemon.waitFor();
    }
}

package io.jrxe.tools.run;

import io.jrxe.abi.launch.DaemonInstallation;
import io.jrxe.abi.launch.InProcessInstallation;
import io.jrxe.abi.launch.ProgramSettings;
import io.jrxe.abi.launch.RxeProvider;
import io.jrxe.abi.launch.Shell;
import io.jrxe.tools.cli.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Runs a program on the daemon, or on the in-process library. Java cannot exec, so the {@code jrxe} script asks for
 * {@code --env} and becomes the program itself. Only without that script does the program run as a child of this JVM.
 */
@Command(
        customSynopsis = {
            "jrxe run [-i INTERFACE] [--in-process] [--] PROGRAM [ARGUMENT...]",
            "       jrxe run [-i INTERFACE] [--in-process] --env"
        },
        footer = {
            "",
            "The program and its children get the device jrxe0, through their own rdma-core. A daemon holds the",
            "device, and is started when needed; see 'jrxe daemon --help'. Variables set the device up:",
            "  JRXE_INTERFACE=NAME as -i",
            "  JRXE_ADDRESS=IP     its GID 0, for peers on other hosts",
            "  JRXE_NAME=NAME      its name",
            "  JRXE_LOG=calls      trace each call, and say why it failed",
            "  JRXE_CAPTURE=FILE   record the packets, in a file for each process",
            "  JRXE_FAULTS=PLAN    inject faults, such as loss=1%%",
            "",
            "Example: jrxe run -- rping -s -C 3 & jrxe run -- rping -c -a 127.0.0.1 -C 3 -v"
        })
public final class RunCommand extends Tool {
    @Option(
            names = {"-i", "--interface"},
            paramLabel = "INTERFACE",
            description = "Put the device on this interface, as 'rdma link add' does. The default is loopback.")
    @Nullable
    String interfaceName;

    @Option(
            names = "--in-process",
            description = "Run the device inside each process, behind jrxe's own libibverbs and librdmacm."
                    + " This needs no rxe provider, but has more limits.")
    boolean inProcess;

    @Option(names = "--env", description = "Print the variables that do this, for: eval \"$(jrxe run --env)\"")
    boolean printsEnvironment;

    @Parameters(paramLabel = "PROGRAM", description = "The program and its arguments.")
    List<String> program = new ArrayList<>();

    @Override
    public void configure(CommandSpec command) {
        command.parser().stopAtPositional(true);
    }

    @Override
    protected int run() throws IOException, InterruptedException {
        if (printsEnvironment != program.isEmpty()) {
            throw usageError("Give either a program, as in 'jrxe run -- ibv_devinfo', or --env.");
        }
        if (interfaceName != null && interfaceName.isBlank()) {
            throw usageError("The interface's name is empty. Give one, as in -i eth0, or leave -i out.");
        }
        Map<String, String> variables = new TreeMap<>();
        if (interfaceName != null) {
            variables.put(ProgramSettings.INTERFACE, interfaceName);
        }
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.putAll(variables);
        ProgramSettings.check(environment);
        if (inProcess || lacksProvider(environment)) {
            variables.putAll(InProcessInstallation.variablesFor(environment));
        } else {
            Path installation = DaemonInstallation.install(environment);
            // Starting it now keeps the JVM's start out of the program's own timeouts.
            if (new DaemonControl(installation).run("start", streams()) != 0) {
                return failureStatus();
            }
            variables.putAll(DaemonInstallation.variablesFor(environment, installation));
        }
        return printsEnvironment ? print(variables) : runProgram(variables);
    }

    private boolean lacksProvider(Map<String, String> environment) {
        if (RxeProvider.isInstalled(Path.of("/"), environment)) {
            return false;
        }
        err().println("jrxe run: Using the in-process library, because rdma-core's rxe provider is not installed."
                + " Install it (Debian: ibverbs-providers; Fedora: libibverbs), or pass --in-process.");
        return true;
    }

    private int print(Map<String, String> variables) {
        variables.forEach((name, value) ->
                out().println(value.isEmpty() ? "unset " + name : "export " + Shell.assignment(name, value)));
        return 0;
    }

    private int runProgram(Map<String, String> variables) throws IOException, InterruptedException {
        ProcessBuilder child = new ProcessBuilder(program).inheritIO();
        variables.forEach((name, value) -> child.environment().compute(name, (_, _) -> value.isEmpty() ? null : value));
        Process process = child.start();
        AutoCloseable ending = process::destroy;
        own(ending);
        return process.waitFor();
    }
}

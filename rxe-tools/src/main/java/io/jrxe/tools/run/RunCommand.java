package io.jrxe.tools.run;

import io.jrxe.abi.launch.Installation;
import io.jrxe.tools.cli.Tool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Runs a program with our libibverbs and librdmacm. Java cannot exec, so the {@code jrxe} script asks for {@code --env}
 * and becomes the program itself. Only without that script does the program run as a child of this JVM.
 */
@Command(
        customSynopsis = {"jrxe run [--] PROGRAM [ARGUMENT...]", "       jrxe run --env"},
        footer = {
            "",
            "The program and its children get the device jrxe0. Variables set it up:",
            "  JRXE_ADDRESS=IP     its GID 0, for peers on other hosts",
            "  JRXE_NAME=NAME      its name",
            "  JRXE_LOG=calls      trace each call, and say why it failed",
            "  JRXE_CAPTURE=FILE   record the packets, in a file for each process",
            "  JRXE_FAULTS=PLAN    inject faults, such as loss=1%%",
            "",
            "Example: jrxe run -- rping -s -C 3 & jrxe run -- rping -c -a 127.0.0.1 -C 3 -v"
        })
public final class RunCommand extends Tool {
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
        Map<String, String> variables = Installation.variablesFor(System.getenv());
        if (printsEnvironment) {
            variables.forEach(
                    (name, value) -> out().println("export " + name + "='" + value.replace("'", "'\\''") + "'"));
            return 0;
        }
        ProcessBuilder child = new ProcessBuilder(program).inheritIO();
        child.environment().putAll(variables);
        Process process = child.start();
        AutoCloseable ending = process::destroy;
        own(ending);
        return process.waitFor();
    }
}

package io.jrxe.tools;

import io.jrxe.tools.cli.DeviceLog;
import io.jrxe.tools.cli.Streams;
import io.jrxe.tools.cli.Tool;
import io.jrxe.tools.cli.Version;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.ParameterException;

/** The {@code jrxe} command: picks the subcommand, runs it, and turns a failure into one message and a status. */
public final class Jrxe {
    private static final int USAGE_STATUS = 2;

    private final Streams streams;

    public Jrxe(Streams streams) {
        this.streams = streams;
    }

    public static void main(String[] args) {
        DeviceLog.install();
        System.exit(new Jrxe(Streams.system()).run(List.of(args)));
    }

    /** Runs a command line and returns its exit status. */
    public int run(List<String> args) {
        if (args.isEmpty()) {
            printHelp(streams.err());
            return USAGE_STATUS;
        }
        List<String> rest = args.subList(1, args.size());
        switch (args.getFirst()) {
            case "-h", "--help", "help" -> {
                if (!rest.isEmpty()) {
                    return dispatch(rest.getFirst(), List.of("--help"));
                }
                printHelp(streams.out());
            }
            case "-V", "--version" -> streams.out().println("jrxe " + Version.NUMBER + " on Java " + Runtime.version());
            default -> {
                return dispatch(args.getFirst(), rest);
            }
        }
        return 0;
    }

    private int dispatch(String name, List<String> args) {
        Optional<Subcommand> subcommand = Subcommand.named(name);
        if (subcommand.isEmpty()) {
            streams.err().printf("jrxe: There is no subcommand '%s'. See 'jrxe --help' for the list.%n", name);
            return USAGE_STATUS;
        }
        Tool tool = subcommand.get().instantiate();
        CommandLine commandLine = CommandLineFactory.of(subcommand.get(), tool);
        try {
            if (commandLine.parseArgs(args.toArray(String[]::new)).isUsageHelpRequested()) {
                commandLine.setSeparator(" ").usage(streams.out(), Ansi.OFF);
                return 0;
            }
            return tool.execute(commandLine.getCommandSpec(), streams);
        } catch (ParameterException wrong) {
            streams.err().printf("jrxe %s: %s%nSee 'jrxe %1$s --help' for its options.%n", name, wrong.getMessage());
            return tool.usageStatus();
        } catch (Exception | OutOfMemoryError thrown) {
            streams.reportFailure(name, FailureMessages.describe(thrown));
            if (Boolean.getBoolean("jrxe.stackTrace")) {
                thrown.printStackTrace(streams.err());
            }
            return tool.failureStatus();
        }
    }

    private static void printHelp(PrintWriter to) {
        to.println("Usage: jrxe SUBCOMMAND [OPTIONS]");
        to.println("RDMA over ordinary UDP (RoCEv2), with no kernel module, root or RDMA hardware.");
        printGroup(to, "Subcommands:", Subcommand.JRXE_ONLY);
        printGroup(to, "Twins of the stock programs, with their flags, output and wire protocols:", Subcommand.TWINS);
        to.println();
        to.println("'jrxe SUBCOMMAND --help' lists a subcommand's options; 'jrxe --version' prints the version.");
        to.println("Variables set up the device, such as JRXE_ADDRESS=IP, JRXE_CAPTURE=FILE, JRXE_FAULTS=loss=1%.");
    }

    private static void printGroup(PrintWriter to, String heading, List<Subcommand> group) {
        to.println();
        to.println(heading);
        for (Subcommand each : group) {
            to.printf("  %-18s%s%n", each.name(), each.summary());
        }
    }
}

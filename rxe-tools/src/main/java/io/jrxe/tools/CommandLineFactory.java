package io.jrxe.tools;

import io.jrxe.tools.cli.Tool;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Builds a subcommand's picocli parser, so that all share the same help layout and parsing rules. */
final class CommandLineFactory {
    static {
        // Spares picocli the time of looking for Groovy and loading JDBC.
        System.setProperty("picocli.disable.closures", "true");
        System.setProperty("picocli.converters.excludes", "java.sql.*");
    }

    private CommandLineFactory() {}

    static CommandLine of(Subcommand subcommand, Tool tool) {
        var spec = CommandSpec.forAnnotatedObjectLenient(tool).name(subcommand.name());
        spec.usageMessage()
                .header(subcommand.summary() + ".")
                .synopsisHeading(spec.usageMessage().customSynopsis().length > 0 ? "%nUsage: " : "%nUsage: jrxe ")
                .abbreviateSynopsis(true)
                .optionListHeading("%n")
                .sortOptions(false)
                .width(100);
        // As with getopt, the last of a repeated flag wins, and "@name" is an argument like any other.
        spec.parser().overwrittenOptionsAllowed(true).expandAtFiles(false).caseInsensitiveEnumValuesAllowed(true);
        tool.configure(spec);
        for (String flag : tool.unsupportedFlags(subcommand.name())) {
            spec.addOption(unsupportedOption(flag));
        }
        String[] help = spec.optionsMap().containsKey("-h") ? new String[] {"--help"} : new String[] {"-h", "--help"};
        spec.addOption(OptionSpec.builder(help)
                .usageHelp(true)
                .description("Show this help.")
                .build());
        return new CommandLine(spec);
    }

    private static OptionSpec unsupportedOption(String flag) {
        return OptionSpec.builder(flag)
                .hidden(true)
                .parameterConsumer((_, _, command) -> {
                    throw new ParameterException(
                            command.commandLine(),
                            "The stock flag %s is not supported here. Leave it out, or run the original: jrxe run -- %s ..."
                                    .formatted(flag, command.name()));
                })
                .build();
    }
}

package io.jrxe.tools.twin;

import io.jrxe.verbs.Mtu;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Refuses values and combinations of flags that cannot work. */
public record Flags(CommandSpec command) {
    public void require(boolean holds, String causeAndRemedy) {
        if (!holds) {
            throw new ParameterException(command.commandLine(), causeAndRemedy);
        }
    }

    public void inRange(String flag, long value, long min, long max) {
        require(value >= min && value <= max, "%s must be from %d to %d, but is %d.".formatted(flag, min, max, value));
    }

    public void isMtu(String flag, int bytes) {
        require(
                Stream.of(Mtu.values()).anyMatch(mtu -> mtu.bytes() == bytes),
                "%s must be 256, 512, 1024, 2048 or 4096, but is %d.".formatted(flag, bytes));
    }

    /** Refuses, before any work is done, an output file that cannot be made. */
    public void isWritable(String flag, Path file) {
        Path directory = file.toAbsolutePath().getParent();
        require(
                directory != null && Files.isDirectory(directory) && !Files.isDirectory(file),
                "Cannot write %s to %s. Name a file in a directory that exists.".formatted(flag, file));
    }

    public boolean has(String flag) {
        return command.commandLine().getParseResult().hasMatchedOption(flag);
    }

    /** Refuses each of some flags that was given although it does not apply. */
    public void onlyIf(boolean applies, String where, String... names) {
        for (String flag : names) {
            require(applies || !has(flag), "%s applies only %s. Leave it out.".formatted(flag, where));
        }
    }
}

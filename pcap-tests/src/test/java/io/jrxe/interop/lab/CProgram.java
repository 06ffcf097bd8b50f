package io.jrxe.interop.lab;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Builds a test's C program against Debian's libraries. */
public final class CProgram {
    /** The daemon's own test programs. */
    public static final Path DAEMON_TESTS = Path.of("../rxe-daemon/src/test/c");

    private CProgram() {}

    /** Returns the program, which is named after its source. */
    public static Path compile(Path source, Path directory, String... options) {
        Path program = directory.resolve(source.getFileName().toString().replaceFirst("\\.c$", ""));
        var command = new ArrayList<>(List.of("cc", "-Wall", "-Werror", "-rdynamic", "-o", program.toString()));
        command.addAll(List.of(options));
        command.addAll(List.of(source.toString(), "-lrdmacm", "-libverbs", "-lpthread"));
        HostNamespace.run(command);
        return program;
    }
}

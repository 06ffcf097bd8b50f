package io.jrxe.tools.run;

import io.jrxe.abi.launch.Libraries;
import io.jrxe.tools.cli.Streams;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;

/** Runs {@code jrxe-control}, the C program that talks to the daemon. Its messages are complete, and pass unchanged. */
final class DaemonControl {
    private final String program;

    DaemonControl(Path installation) {
        program = installation.resolve(Libraries.CONTROL).toString();
    }

    String program() {
        return program;
    }

    /** Runs {@code start}, {@code status} or {@code stop} to its end, and returns the exit status. */
    int run(String action, Streams streams) throws IOException, InterruptedException {
        Process control = new ProcessBuilder(program, action).start();
        // Standard error gets one line at most, so its pipe cannot fill while the other is read.
        try (Reader out = control.inputReader();
                Reader err = control.errorReader()) {
            out.transferTo(streams.out());
            err.transferTo(streams.err());
        }
        streams.err().flush();
        return control.waitFor();
    }
}

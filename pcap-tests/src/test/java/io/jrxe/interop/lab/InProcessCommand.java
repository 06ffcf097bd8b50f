package io.jrxe.interop.lab;

import io.jrxe.tools.Jrxe;
import io.jrxe.tools.cli.Streams;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** A {@code jrxe} subcommand on a thread of the test's JVM, which saves starting one for each case. */
final class InProcessCommand extends TestProgram {
    private final StringWriter output = new StringWriter();
    private final Thread thread;
    private volatile OptionalInt status = OptionalInt.empty();

    InProcessCommand(List<String> arguments) {
        super("jrxe " + String.join(" ", arguments));
        var writer = new PrintWriter(output, true);
        var jrxe = new Jrxe(new Streams(InputStream.nullInputStream(), writer, writer));
        thread = Thread.ofPlatform()
                .daemon()
                .name(toString())
                .uncaughtExceptionHandler((_, thrown) -> {
                    thrown.printStackTrace(writer);
                    status = OptionalInt.of(-1);
                })
                .start(() -> status = OptionalInt.of(jrxe.run(arguments)));
    }

    @Override
    public String output() {
        return output.toString();
    }

    @Override
    public OptionalInt exitStatus() {
        return status;
    }

    @Override
    boolean isReady() {
        // Between claiming a port and listening on it, a thread waits only inside these two calls.
        return thread.getState() != Thread.State.RUNNABLE
                && Stream.of(thread.getStackTrace())
                        .noneMatch(frame -> frame.getMethodName().matches("bind|listen"));
    }

    @Override
    public void close() {
        thread.interrupt();
        awaitExit();
    }
}

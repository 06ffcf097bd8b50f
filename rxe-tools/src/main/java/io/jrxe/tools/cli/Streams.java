package io.jrxe.tools.cli;

import java.io.InputStream;
import java.io.PrintStream;
import java.io.PrintWriter;

/** The standard streams of one run, which tests replace. */
public record Streams(InputStream in, PrintWriter out, PrintWriter err) {
    public static Streams system() {
        return new Streams(System.in, writer(System.out), writer(System.err));
    }

    /** Prints why a subcommand, or a part of its work, failed. */
    public void reportFailure(String subcommand, String causeAndRemedy) {
        DeviceLog.omitCausesOf(causeAndRemedy);
        err.printf("jrxe %s: %s%n", subcommand, causeAndRemedy);
    }

    private static PrintWriter writer(PrintStream stream) {
        return new PrintWriter(stream, true, stream.charset());
    }
}

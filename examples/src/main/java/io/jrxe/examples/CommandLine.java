package io.jrxe.examples;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** What the examples share: their arguments begin with a host and a port. */
final class CommandLine {
    /** For answers from a peer that is known to be there. */
    static final Duration TIMEOUT = Duration.ofSeconds(30);
    /** For people and for clients, who come when they like. */
    static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();

    private CommandLine() {}

    /** Returns the address, or exits unless it is followed by at least one argument for each name in {@code more}. */
    static InetSocketAddress address(String[] args, String... more) {
        if (args.length < 2 + more.length || !args[1].matches("\\d{1,5}")) {
            System.err.println("Arguments: HOST PORT " + String.join(" ", more));
            System.exit(2);
        }
        return new InetSocketAddress(args[0], Integer.parseInt(args[1]));
    }
}

package io.jrxe.tools.rping;

import io.jrxe.tools.cli.DeviceTool;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.PortSpace;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The options of {@code rping}, and the side that they ask for. */
@Command(footer = {"", "Example: 'jrxe rping -s' in one terminal, 'jrxe rping -c -a 127.0.0.1 -C 3 -vV' in another."})
public final class RpingCommand extends DeviceTool {
    private static final int EINVAL = 22;

    @Option(names = "-s", description = "Be the server.")
    boolean server;

    @Option(names = "-c", description = "Be the client.")
    boolean client;

    @Option(
            names = "-a",
            paramLabel = "ADDRESS",
            description =
                    "The server's address or name. A server's default is 0.0.0.0 (use ::0 for IPv6), a client's 127.0.0.1.")
    @Nullable
    String address;

    @Option(names = "-I", paramLabel = "ADDRESS", description = "The client's source address.")
    @Nullable
    String source;

    @Option(names = "-p", paramLabel = "PORT", description = "The server's port. The default is 7174.")
    int port = 7174;

    @Option(
            names = "-S",
            paramLabel = "BYTES",
            description =
                    "The size of a ping, 23 to 65535. The default is 64. The server's must be at least the client's.")
    int size = 64;

    @Option(
            names = "-C",
            paramLabel = "COUNT",
            description = "How many pings the client sends. The default, 0, never stops.")
    int count;

    @Option(names = "-v", description = "Print the data of each ping.")
    boolean verbose;

    @Option(names = "-V", description = "Check the data that comes back to the client.")
    boolean validate;

    @Option(names = "-d", description = "Print each step.")
    boolean debug;

    @Option(names = "-P", description = "Keep serving until stopped, up to 256 clients at once.")
    boolean persistent;

    @Option(
            names = "-q",
            description = "Make and move the queue pair by hand, rather than through the connection manager.")
    boolean managesQp;

    @Override
    public int usageStatus() {
        return EINVAL;
    }

    @Override
    protected int run() throws IOException {
        checkOptions();
        InetSocketAddress serverAddress =
                socketAddress(Objects.requireNonNullElse(address, server ? "0.0.0.0" : "127.0.0.1"), port);
        CmChannel events = openDevice().createCmChannel();
        CmId id = events.createId(PortSpace.TCP);
        if (server) {
            id.bind(serverAddress);
            own(new RpingServer(this, streams())).serve(id, events);
        } else {
            if (source != null) {
                id.bind(socketAddress(source, 0));
            }
            id.resolve(serverAddress);
            try (RpingSession session = newSession(id)) {
                new RpingClient(this, session, streams()).ping();
            }
        }
        return 0;
    }

    RpingSession newSession(CmId id) {
        return new RpingSession(id, managesQp, this::debug);
    }

    void debug(String step) {
        if (debug) {
            out().println(step);
        }
    }

    private void checkOptions() {
        if (server == client) {
            throw usageError("Give either -s, to be the server, or -c, to be the client.");
        }
        if (size < PingText.MIN_BYTES || size > PingText.MAX_BYTES) {
            throw usageError("Invalid size %d (valid range is %d to %d)."
                    .formatted(size, PingText.MIN_BYTES, PingText.MAX_BYTES));
        }
        if (count < 0) {
            throw usageError("Invalid count %d. Give 1 or more, or 0 for no end.".formatted(count));
        }
    }
}

package io.jrxe.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jrxe.Rxe;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.EndpointOptions;
import io.jrxe.verbs.endpoint.Message;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Appends entries to the log of a {@link LogServer}. Run it as {@code LogClient 127.0.0.1 7471 ENTRY...}. */
public final class LogClient implements AutoCloseable {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration ANSWER_TIMEOUT = Duration.ofMillis(10);
    private static final Duration RETRY_DELAY = Duration.ofMillis(10);
    private static final EndpointOptions OPTIONS = new EndpointOptions().sendTimeout(ANSWER_TIMEOUT);

    private final Device device;
    private final InetSocketAddress address;
    private @Nullable Endpoint server;

    /** Creates a client, which connects when it first appends. */
    public LogClient(Device device, InetSocketAddress address) {
        this.device = device;
        this.address = address;
    }

    static void main(String[] args) {
        try (var device = Rxe.open();
                var client = new LogClient(device, CommandLine.address(args, "ENTRY..."))) {
            for (int i = 2; i < args.length; i++) {
                IO.println("The log has " + client.append(args[i]) + " entries");
            }
        }
    }

    /**
     * Returns the length of the log, once the server and its followers have the entry. It tries for as long as that
     * takes, so the server may get the entry several times. No two entries may be equal.
     */
    public int append(String entry) {
        while (true) {
            Message answer = request(entry);
            if (answer != null) {
                return answer.immediate().orElseThrow();
            }
            // On a new connection, a late answer cannot be taken for that to the next entry.
            close();
            device.sleep(RETRY_DELAY);
        }
    }

    private @Nullable Message request(String entry) {
        try {
            if (server == null) {
                server = Endpoint.connect(device, address, OPTIONS, CONNECT_TIMEOUT);
            }
            server.send(entry.getBytes(UTF_8));
            return server.poll(ANSWER_TIMEOUT);
        } catch (VerbsException _) {
            return null;
        }
    }

    @Override
    public void close() {
        if (server != null) {
            server.close();
            server = null;
        }
    }
}

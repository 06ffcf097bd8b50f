package io.jrxe.examples;

import static io.jrxe.examples.CommandLine.FOREVER;

import io.jrxe.Rxe;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.endpoint.Endpoint;

/**
 * Answers one {@link HelloClient} after another, until it is stopped. Run it as {@code SerialServer 127.0.0.1 7471}.
 */
final class SerialServer {
    static void main(String[] args) {
        try (var device = Rxe.open();
                var listener = Endpoint.listen(device, CommandLine.address(args))) {
            IO.println("Listening on port " + listener.localAddress().getPort());
            for (long number = 1; ; number++) {
                // Clients that come meanwhile wait in the listener's backlog.
                var client = listener.accept(FOREVER);
                try (client) {
                    IO.println("Client " + number);
                    HelloServer.acknowledge(client);
                } catch (VerbsException e) {
                    IO.println("Lost the client. " + e.getMessage());
                }
            }
        }
    }
}

package io.jrxe.examples;

import static io.jrxe.examples.CommandLine.FOREVER;
import static io.jrxe.examples.CommandLine.TIMEOUT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jrxe.Rxe;
import io.jrxe.verbs.endpoint.Endpoint;

/** Answers one {@link HelloClient} with "ACK", and exits. Run it as {@code HelloServer 127.0.0.1 7471}. */
final class HelloServer {
    static void main(String[] args) {
        try (var device = Rxe.open();
                var listener = Endpoint.listen(device, CommandLine.address(args))) {
            IO.println("Listening on port " + listener.localAddress().getPort());
            try (var client = listener.accept(FOREVER)) {
                acknowledge(client);
            }
        }
    }

    static void acknowledge(Endpoint client) {
        byte[] message = client.receive(TIMEOUT);
        if (message != null) {
            IO.println("Received: " + new String(message, UTF_8));
            client.send("ACK".getBytes(UTF_8)); // Closing the endpoint waits until this has arrived.
        }
    }
}

package io.jrxe.examples;

import static io.jrxe.examples.CommandLine.FOREVER;

import io.jrxe.Rxe;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.endpoint.Endpoint;

/**
 * Sends back what an {@link EchoClient} says until it disconnects, and then waits for the next. Run it as {@code
 * EchoServer 127.0.0.1 7471}.
 */
final class EchoServer {
    static void main(String[] args) {
        try (var device = Rxe.open();
                var listener = Endpoint.listen(device, CommandLine.address(args))) {
            IO.println("Listening on port " + listener.localAddress().getPort());
            while (true) {
                var client = listener.accept(FOREVER);
                try (client) {
                    for (byte[] line = client.receive(FOREVER); line != null; line = client.receive(FOREVER)) {
                        client.send(line);
                    }
                    IO.println("The client disconnected. Waiting for the next.");
                } catch (VerbsException e) {
                    IO.println("Lost the client. " + e.getMessage());
                }
            }
        }
    }
}

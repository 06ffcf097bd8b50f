package io.jrxe.examples;

import static io.jrxe.examples.CommandLine.TIMEOUT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jrxe.Rxe;
import io.jrxe.verbs.endpoint.Endpoint;

/** Sends "hello world" and prints the answer. Run it as {@code HelloClient 127.0.0.1 7471}. */
final class HelloClient {
    static void main(String[] args) {
        try (var device = Rxe.open();
                var server = Endpoint.connect(device, CommandLine.address(args), TIMEOUT)) {
            // A short message goes inline: it is copied into the request, and needs no registered memory.
            server.send("hello world".getBytes(UTF_8));
            byte[] answer = server.receive(TIMEOUT);
            IO.println(answer == null ? "The server hung up" : "Received: " + new String(answer, UTF_8));
        }
    }
}

package io.jrxe.examples;

import static io.jrxe.examples.CommandLine.TIMEOUT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jrxe.Rxe;
import io.jrxe.verbs.endpoint.Endpoint;

/** Sends each line that you type, until you type "disconnect". Run it as {@code EchoClient 127.0.0.1 7471}. */
final class EchoClient {
    static void main(String[] args) {
        try (var device = Rxe.open();
                var server = Endpoint.connect(device, CommandLine.address(args), TIMEOUT)) {
            IO.println("Connected. Type lines, and \"disconnect\" to end.");
            for (String line = IO.readln(); line != null && !line.equals("disconnect"); line = IO.readln()) {
                server.send(line.getBytes(UTF_8));
                byte[] echo = server.receive(TIMEOUT);
                if (echo == null) {
                    IO.println("The server hung up");
                    return;
                }
                IO.println("Echo: " + new String(echo, UTF_8));
            }
        }
    }
}

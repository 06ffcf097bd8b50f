package io.jrxe.daemon;

import io.jrxe.Rxe;
import io.jrxe.verbs.endpoint.Endpoint;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

/**
 * A program with a Java device of its own, which sends a word and prints the one that it receives. With an address it
 * listens there and prints its port. With a port as well, it connects.
 */
final class JavaPeer {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private JavaPeer() {}

    static void main(String[] arguments) throws Exception {
        try (var device = Rxe.open()) {
            if (arguments.length == 2) {
                var server = new InetSocketAddress(arguments[0], Integer.parseInt(arguments[1]));
                talk(Endpoint.connect(device, server, PATIENCE));
            } else {
                try (var listener = Endpoint.listen(device, new InetSocketAddress(arguments[0], 0))) {
                    System.out.println(listener.localAddress().getPort());
                    talk(listener.accept(PATIENCE));
                }
            }
        }
    }

    /** It disconnects at the end of its input. */
    private static void talk(Endpoint endpoint) throws Exception {
        try (endpoint) {
            System.out.println(new String(endpoint.receive(PATIENCE), StandardCharsets.UTF_8));
            endpoint.send("from-java".getBytes(StandardCharsets.UTF_8)).await(PATIENCE);
            var _ = System.in.readAllBytes();
        }
    }
}

package io.jrxe.examples;

import static io.jrxe.examples.CommandLine.FOREVER;

import io.jrxe.Rxe;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.EndpointOptions;
import java.lang.foreign.Arena;

/**
 * Lends its memory to {@link KeyValueClient}s. It has no code for keys or values: the clients do all of that with
 * one-sided operations. Run it as {@code KeyValueServer 127.0.0.1 7471}.
 */
final class KeyValueServer {
    static void main(String[] args) {
        try (var arena = Arena.ofShared();
                var device = Rxe.open()) {
            var pd = device.allocatePd();
            var table = pd.register(
                    arena.allocate(1024L * KeyValueClient.SLOT_BYTES, Long.BYTES),
                    Access.LOCAL_WRITE,
                    Access.REMOTE_READ,
                    Access.REMOTE_WRITE,
                    Access.REMOTE_ATOMIC);
            // Every client joins the table's domain, and learns its address and key as it is accepted.
            var options = new EndpointOptions()
                    .protectionDomain(pd)
                    .privateData(table.remote().encode());
            var listener = Endpoint.listen(device, CommandLine.address(args), options);
            IO.println("Listening on port " + listener.localAddress().getPort());
            while (true) {
                var client = listener.accept(FOREVER);
                Thread.startVirtualThread(() -> {
                    try (client) {
                        client.receive(FOREVER); // No message comes: this returns when the client disconnects.
                    }
                });
            }
        }
    }
}

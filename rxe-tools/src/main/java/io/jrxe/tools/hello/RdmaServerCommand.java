package io.jrxe.tools.hello;

import io.jrxe.verbs.Device;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.EndpointOptions;
import java.io.IOException;
import picocli.CommandLine.Option;

/** Accepts one client, and answers its message. */
public final class RdmaServerCommand extends HelloTool {
    @Option(names = "-s", paramLabel = "ADDRESS", description = "The address to listen on. The default is 0.0.0.0.")
    private String address = "0.0.0.0";

    @Override
    void exchangeMessages(Device device, EndpointOptions options) throws IOException {
        try (var listener = Endpoint.listen(device, socketAddress(address, port), options)) {
            // Only now, so that a script can start the client when it sees the line.
            announceStart();
            try (var connection = listener.accept(FOREVER)) {
                awaitMessage(connection);
                try {
                    connection.send(new byte[MESSAGE_BYTES]).await(TIMEOUT);
                } catch (VerbsException e) {
                    // A client that has its answer may be gone before its acknowledgement gets through.
                    requireDisconnect(e);
                }
            }
        }
    }
}

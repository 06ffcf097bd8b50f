package io.jrxe.tools.hello;

import io.jrxe.verbs.Device;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.EndpointOptions;
import java.io.IOException;
import picocli.CommandLine.Option;

/** Connects, sends the message and waits for the answer. */
public final class RdmaClientCommand extends HelloTool {
    @Option(
            names = "-s",
            paramLabel = "ADDRESS",
            description = "The server's address or name. The default is 127.0.0.1.")
    private String server = "127.0.0.1";

    @Override
    void exchangeMessages(Device device, EndpointOptions options) throws IOException {
        announceStart();
        try (var connection = Endpoint.connect(device, socketAddress(server, port), options, TIMEOUT)) {
            connection.send(new byte[MESSAGE_BYTES]);
            awaitMessage(connection);
        }
    }
}

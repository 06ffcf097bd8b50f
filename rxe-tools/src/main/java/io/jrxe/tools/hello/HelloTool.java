package io.jrxe.tools.hello;

import io.jrxe.tools.cli.DeviceTool;
import io.jrxe.tools.cli.ToolException;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.EndpointOptions;
import java.io.IOException;
import java.time.Duration;
import picocli.CommandLine.Option;

/** What the server and the client share. */
abstract class HelloTool extends DeviceTool {
    static final int MESSAGE_BYTES = 16;
    /** Longer than the device's retries, so that a failure is reported with its cause rather than as a timeout. */
    static final Duration TIMEOUT = Duration.ofMinutes(2);

    @Option(names = "-p", paramLabel = "PORT", description = "The server's port. The default is 7471.")
    int port = 7471;

    abstract void exchangeMessages(Device device, EndpointOptions options) throws IOException;

    @Override
    protected final int run() throws IOException {
        int result = -1;
        try {
            exchangeMessages(openDevice(), new EndpointOptions().maxMessageBytes(MESSAGE_BYTES));
            result = 0;
        } finally {
            out().println(name() + ": end " + result);
        }
        return result;
    }

    final void announceStart() {
        out().println(name() + ": start");
    }

    static void awaitMessage(Endpoint connection) {
        if (connection.receive(TIMEOUT) == null) {
            throw new ToolException(
                    "The peer disconnected without sending its message. Check that one side is rdma_server and the other rdma_client.");
        }
    }
}

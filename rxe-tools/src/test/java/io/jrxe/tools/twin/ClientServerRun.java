package io.jrxe.tools.twin;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.Invocation;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.List;

/** A server and its client, both run to their end in this process. */
public record ClientServerRun(Invocation server, Invocation client) {
    public static ClientServerRun run(String commandLine) throws IOException {
        return run(commandLine, commandLine);
    }

    public static ClientServerRun run(String serverLine, String clientLine) throws IOException {
        int port = freePort();
        try (var server = Invocation.start(arguments(serverLine, port));
                var client = Invocation.start(arguments(clientLine + " 127.0.0.1", port))) {
            client.status();
            server.status();
            return new ClientServerRun(server, client);
        }
    }

    public static String[] arguments(String commandLine, int port) {
        String warmUp = commandLine.startsWith("ib_") && !commandLine.contains("--warm-up") ? " --warm-up 0" : "";
        return (commandLine + warmUp + " -p " + port).split(" +", -1);
    }

    public static int freePort() throws IOException {
        try (var socket = new ServerSocket(0)) {
            return socket.getLocalPort();
        }
    }

    public ClientServerRun succeeded() {
        assertThat(List.of(server.status(), client.status())).as("%s", this).containsOnly(0);
        return this;
    }

    public ClientServerRun failed() {
        assertThat(List.of(server.status(), client.status())).as("%s", this).containsOnly(1);
        return this;
    }
}

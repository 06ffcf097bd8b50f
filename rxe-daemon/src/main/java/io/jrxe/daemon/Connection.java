package io.jrxe.daemon;

import io.jrxe.daemon.client.Client;
import org.jspecify.annotations.Nullable;

/** One connection of the shim or of jrxe-control, on which requests and replies alternate. */
final class Connection {
    final int socket;

    /** The peer's process ID, or 0 if the daemon cannot see into its PID namespace. */
    final int pid;

    /** Null until a JRXE_HELLO. */
    @Nullable
    Client client;

    /** Whether a reply is still to come, so that another request breaks the protocol. */
    boolean awaitsReply;

    boolean isClosed;

    Connection(int socket, int pid) {
        this.socket = socket;
        this.pid = pid;
    }
}

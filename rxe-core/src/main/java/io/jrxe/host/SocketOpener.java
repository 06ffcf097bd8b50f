package io.jrxe.host;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;

/** Opens the UDP sockets of a device. Safe for any thread. */
public interface SocketOpener {
    /** What a socket is for. */
    enum Role {
        /** An entry of the GID table. It sends too, and lives as long as the link. */
        ADDRESS,
        /**
         * A rendezvous address, which stands for a CM port. A one-byte datagram only probes whether the port is held.
         */
        RENDEZVOUS,
        /** A multicast group, whose port other processes share. */
        GROUP;

        /** Whether a datagram of this length is for the device. */
        public boolean handsOver(int length) {
            return length != HostAddresses.PROBE_BYTES || this != RENDEZVOUS;
        }
    }

    /** A bound socket. */
    interface Socket {
        /** The size of its receive buffer, as the kernel counts it. */
        int receiveBufferBytes();

        /** Has a {@code GROUP} socket receive on one more interface. */
        void join(NetworkInterface where) throws IOException;

        /** Frees the port of a socket other than an {@code ADDRESS}. It may wait for the progress thread. */
        void close();
    }

    /**
     * Binds the RoCE port on an address and starts receiving there, without waiting for the progress thread.
     *
     * @throws BindException if the address is taken or is not this host's
     */
    Socket open(InetAddress address, Role role) throws IOException;
}

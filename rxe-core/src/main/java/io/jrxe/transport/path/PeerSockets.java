package io.jrxe.transport.path;

import io.jrxe.verbs.Gid;
import java.util.Collection;
import java.util.Map;

/** What this host can tell of the sockets of its other RoCE devices. Each answer may take a system call or several. */
public interface PeerSockets {
    PeerSockets UNKNOWN = new PeerSockets() {};

    /**
     * The socket that holds an address.
     *
     * @param identity tells it from an earlier or a later one on that address
     * @param overflows how many datagrams it has dropped so far
     */
    record Socket(long identity, long unreadBytes, long overflows) {}

    /** Whether it is certain, right now, that no device has this address. It is also asked without the lock. */
    default boolean isVacant(Gid peer) {
        return false;
    }

    /** Whether it is certain that the socket on this address is not a jrxe device's. */
    default boolean isForeign(Gid peer, Socket socket) {
        return false;
    }

    /** The sockets that hold these addresses. One that is vacant, or another host's, or unknown is left out. */
    default Map<Gid, Socket> socketsOf(Collection<Gid> peers) {
        return Map.of();
    }
}

package io.jrxe.host;

import io.jrxe.verbs.Gid;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The addresses of one device. Safe for any thread. Only {@link #gids} and {@link #mtu} may be called under the
 * device's lock, because the others can open sockets and wait for the progress thread. Failures are {@link
 * VerbsException}s that name the cause and the remedies.
 */
public interface Network extends LocalAddresses {
    /** The most entries in the GID table. */
    int MAX_GIDS = 64;

    /** False while the address of the settings has gone, or its interface is down. */
    default boolean isPortUp() {
        return true;
    }

    /** The GID table only grows. Entry 0 is the device's own address. */
    @Override
    List<Gid> gids();

    /** Opens an address of this host, unless it is open, and returns its index. */
    int open(InetAddress local);

    /** The index of an entry that can exchange packets with the peer's GID, or a group, opened if need be. */
    int indexToward(Gid peer);

    /** Throws if the source can never reach the peer. The message names a usable entry. */
    void checkPair(Gid source, Gid peer);

    /**
     * Takes a CM port for the whole host; 0 picks a free one. A specific address is opened, unless it is one through
     * which only this host can reach us.
     */
    PortClaim claimPort(PortSpace space, InetSocketAddress local);

    /** Does for one more address of a claimed port what {@link #claimPort} did for the first. */
    void bindAddress(InetAddress local);

    /** Prepares for requests to an address. For the wildcard, this opens the host's external addresses. */
    void prepareListener(InetAddress local);

    /** Finds the route to a CM port, from {@code boundTo} unless that is null or the wildcard. */
    CmRoute route(PortSpace space, @Nullable InetAddress boundTo, InetSocketAddress remote);

    /**
     * Starts receiving a group on the interface of {@code local}, or if that is null on the one that routes the group.
     * Joins are counted.
     */
    void joinGroup(Gid group, @Nullable Gid local);

    /** Undoes one {@link #joinGroup}. */
    void leaveGroup(Gid group);

    /** A CM port that this device holds. */
    interface PortClaim extends AutoCloseable {
        int port();

        /** Frees the port before it returns. */
        @Override
        void close();
    }

    /**
     * The route to a CM port. A request to this host goes to a rendezvous address, which stands for the port and is in
     * no GID table. The server responds from its first IPv4 GID, which the client then takes as the peer's GID.
     */
    interface CmRoute {
        /** The entry of the GID table to send from. */
        Gid source();

        /** The local address that the program is shown, and that the request names. It has the peer's IP version. */
        InetAddress shownSource();

        /** Where the REQ or SIDR_REQ goes. */
        Gid requestTarget();

        /** Whether that is a rendezvous address. */
        boolean isRendezvous();

        /** Whether it is certain, right now, that nobody holds the port. May take a system call or two. */
        boolean isRefused();
    }
}

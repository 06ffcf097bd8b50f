package io.jrxe.host;

import io.jrxe.host.SocketOpener.Role;
import io.jrxe.host.SocketOpener.Socket;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import java.io.IOException;
import java.net.NetworkInterface;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The multicast groups that one device receives. Each has its own socket, so the socket tells a datagram's destination.
 */
final class MulticastSockets {
    private static final class Membership {
        final Socket socket;
        final Set<Integer> interfaceIndexes = new HashSet<>();
        int joins;

        Membership(Socket socket) {
            this.socket = socket;
        }
    }

    private final SocketOpener link;
    private final Map<Gid, Membership> memberships = new HashMap<>();

    MulticastSockets(SocketOpener link) {
        this.link = link;
    }

    void join(Gid group, List<NetworkInterface> interfaces) {
        try {
            add(group, interfaces);
        } catch (IOException e) {
            throw new VerbsException(
                    VerbsException.Reason.IO,
                    "Cannot join the multicast group %s on %s: %s. Check that the interface carries multicast."
                            .formatted(group, interfaces.getFirst().getName(), e.getMessage()),
                    e);
        } finally {
            closeIfUnused(group);
        }
    }

    private synchronized void add(Gid group, List<NetworkInterface> interfaces) throws IOException {
        Membership membership = memberships.get(group);
        if (membership == null) {
            membership =
                    new Membership(link.open(HostAddresses.inZone(group.address(), interfaces.getFirst()), Role.GROUP));
            memberships.put(group, membership);
        }
        for (NetworkInterface where : interfaces) {
            if (!membership.interfaceIndexes.contains(where.getIndex())) {
                membership.socket.join(where);
                membership.interfaceIndexes.add(where.getIndex());
            }
        }
        membership.joins++;
    }

    void leave(Gid group) {
        synchronized (this) {
            Membership membership = memberships.get(group);
            if (membership != null) {
                membership.joins--;
            }
        }
        closeIfUnused(group);
    }

    /**
     * The socket is closed outside the monitor, because closing may wait for the progress thread, which may need it.
     */
    private void closeIfUnused(Gid group) {
        Membership membership;
        synchronized (this) {
            membership = memberships.get(group);
            if (membership == null || membership.joins > 0) {
                return;
            }
            memberships.remove(group);
        }
        membership.socket.close();
    }
}

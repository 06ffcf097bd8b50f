package io.jrxe.runtime;

import io.jrxe.link.Link;
import io.jrxe.transport.path.PeerSockets;
import io.jrxe.verbs.Gid;
import java.net.Socket;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** The host's view of the peers' sockets, to which it adds what waits for a peer in the link itself. */
record LinkPeers(PeerSockets host, Link link) implements PeerSockets {
    @Override
    public boolean isVacant(Gid peer) {
        return host.isVacant(peer);
    }

    @Override
    public boolean isForeign(Gid peer, Socket socket) {
        return host.isForeign(peer, socket);
    }

    @Override
    public Map<Gid, Socket> socketsOf(Collection<Gid> peers) {
        Map<Gid, Socket> sockets = new HashMap<>(host.socketsOf(peers));
        sockets.replaceAll((peer, socket) ->
                new Socket(socket.identity(), socket.unreadBytes() + link.unreadBytes(peer), socket.overflows()));
        return sockets;
    }
}

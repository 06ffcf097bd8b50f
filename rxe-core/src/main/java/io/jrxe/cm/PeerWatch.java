package io.jrxe.cm;

import io.jrxe.time.Timer;
import io.jrxe.time.Timers;
import io.jrxe.transport.path.PeerSockets;
import io.jrxe.verbs.Gid;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Ends the connections to a process of this host that has gone without a DREQ, as a killed JVM does. Linux's CM sends
 * one for such a process, and an idle connection has no timer that would notice.
 */
final class PeerWatch {
    /** A peer's socket is first looked up off the path of its handshake, but before a successor could hold it. */
    private static final long FIRST_CHECK_NANOS = 20_000_000;

    private static final long INTERVAL_NANOS = 1_000_000_000;

    private final PeerSockets sockets;
    private final LocalDevice device;
    private final CmIdTable<CmExchange> ids;
    private final Timer timer;
    /** The identity of each watched peer's socket. */
    private final Map<Gid, Long> watched = new HashMap<>();
    /** The peers that are on other hosts, or in the kernel. */
    private final Set<Gid> unwatched = new HashSet<>();

    private boolean hasNewPeer;

    PeerWatch(Timers timers, PeerSockets sockets, LocalDevice device, CmIdTable<CmExchange> ids) {
        this.sockets = sockets;
        this.device = device;
        this.ids = ids;
        this.timer = timers.newTimer(this::checkPeers);
    }

    void onHandshake(Gid peer) {
        if (!hasNewPeer
                && !watched.containsKey(peer)
                && !unwatched.contains(peer)
                && !device.gids().get().contains(peer)) {
            hasNewPeer = true;
            timer.armAfter(FIRST_CHECK_NANOS);
        }
    }

    private void checkPeers() {
        hasNewPeer = false;
        List<Gid> own = device.gids().get();
        Map<Gid, List<CmConnection>> byPeer = new HashMap<>();
        for (CmExchange exchange : ids.all()) {
            if (exchange instanceof CmConnection connection && connection.knowsPeer()) {
                byPeer.computeIfAbsent(connection.addresses().peer(), _ -> new ArrayList<>())
                        .add(connection);
            }
        }
        own.forEach(byPeer::remove);
        watched.keySet().retainAll(byPeer.keySet());
        unwatched.retainAll(byPeer.keySet());
        byPeer.keySet().removeAll(unwatched);
        if (byPeer.isEmpty()) {
            return;
        }
        Set<Gid> asked = new HashSet<>(own);
        asked.addAll(byPeer.keySet());
        Map<Gid, PeerSockets.Socket> found = sockets.socketsOf(asked);
        // A host that does not show our own sockets, as some sandboxes do not, proves nothing about others'.
        if (own.stream().anyMatch(found::containsKey)) {
            byPeer.forEach((peer, connections) -> checkPeer(peer, found.get(peer), connections));
        }
        if (!watched.isEmpty()) {
            timer.armAfter(INTERVAL_NANOS);
        }
    }

    private void checkPeer(Gid peer, PeerSockets.@Nullable Socket socket, List<CmConnection> connections) {
        if (socket != null) {
            Long earlier = watched.put(peer, socket.identity());
            if (earlier != null && earlier != socket.identity()) {
                // Some of them may be the successor's, and only it can tell which.
                connections.forEach(CmConnection::probeWithRtu);
            }
        } else if (sockets.isVacant(peer)) {
            // That is a second reading, because one may skip a socket while others open and close.
            watched.remove(peer);
            connections.forEach(CmConnection::onPeerGone);
        } else if (!watched.containsKey(peer)) {
            unwatched.add(peer);
        }
    }
}

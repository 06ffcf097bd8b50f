package io.jrxe.transport;

import io.jrxe.observe.Counter;
import io.jrxe.verbs.Gid;
import java.util.HashMap;
import java.util.Map;

/** The peers that a device has RC QPs to. One is forgotten with its last QP. */
public final class PathTable {
    private final Map<Gid, PeerPath> byAddress = new HashMap<>();
    private final boolean strict;
    private final int receiveBufferBytes;

    public PathTable(boolean strict, int receiveBufferBytes) {
        this.strict = strict;
        this.receiveBufferBytes = receiveBufferBytes;
    }

    PeerPath acquire(Gid address) {
        PeerPath peer = byAddress.computeIfAbsent(
                address, _ -> new PeerPath(strict ? PeerWindow.unlimited() : PeerWindow.forBuffer(receiveBufferBytes)));
        peer.users++;
        return peer;
    }

    void release(Gid address) {
        byAddress.computeIfPresent(address, (_, peer) -> --peer.users == 0 ? null : peer);
    }

    /** Remembers a drop if it came from a peer, since that may be why one of our requests goes unanswered. */
    public void onDrop(Gid source, Counter reason, long now) {
        PeerPath peer = byAddress.get(source);
        if (peer != null) {
            peer.onDrop(new DroppedPacket(reason, source, now));
        }
    }
}

package io.jrxe.transport;

import io.jrxe.observe.Counter;
import io.jrxe.verbs.Gid;
import java.util.HashMap;
import java.util.Map;

/** The peers that a device has RC QPs to. One is forgotten with its last QP. */
public final class Peers {
    private final Map<Gid, Peer> byAddress = new HashMap<>();
    private final boolean strict;
    private final int receiveBufferBytes;

    public Peers(boolean strict, int receiveBufferBytes) {
        this.strict = strict;
        this.receiveBufferBytes = receiveBufferBytes;
    }

    Peer join(Gid address) {
        Peer peer = byAddress.computeIfAbsent(
                address, _ -> new Peer(strict ? Budget.unlimited() : Budget.forBuffer(receiveBufferBytes)));
        peer.users++;
        return peer;
    }

    void leave(Gid address) {
        byAddress.computeIfPresent(address, (_, peer) -> --peer.users == 0 ? null : peer);
    }

    /** Remembers a drop if it came from a peer, since that may be why one of our requests goes unanswered. */
    public void onDrop(Gid source, Counter reason, long now) {
        Peer peer = byAddress.get(source);
        if (peer != null) {
            peer.onDrop(new Drop(reason, source, now));
        }
    }
}

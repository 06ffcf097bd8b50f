package io.jrxe.transport.path;

import io.jrxe.observe.Counter;
import io.jrxe.verbs.Gid;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** The paths that a device's RC QPs use, by the peer's address. A path is removed with its last QP. */
public final class PathTable {
    private static final class Entry {
        final PeerPath path;
        int qps;

        Entry(PeerPath path) {
            this.path = path;
        }
    }

    private final Map<Gid, Entry> byPeer = new HashMap<>();
    private final Supplier<PeerWindow> newWindow;

    public PathTable(Supplier<PeerWindow> newWindow) {
        this.newWindow = newWindow;
    }

    public PeerPath acquire(Gid peer) {
        Entry entry = byPeer.computeIfAbsent(peer, _ -> new Entry(new PeerPath(newWindow.get())));
        entry.qps++;
        return entry.path;
    }

    public void release(Gid peer) {
        byPeer.computeIfPresent(peer, (_, entry) -> --entry.qps == 0 ? null : entry);
    }

    /** Remembers a drop if it came from a peer, since that may be why one of our requests goes unanswered. */
    public void onDrop(Gid source, Counter reason, long now) {
        Entry entry = byPeer.get(source);
        if (entry != null) {
            entry.path.onDrop(new DroppedPacket(reason, source, now));
        }
    }
}

package io.jrxe.transport.path;

import io.jrxe.verbs.Gid;
import java.util.List;

/**
 * Tells a peer on this host that has stopped reading its socket, as at a breakpoint, or that cannot keep up with its
 * senders, from one that our packets do not reach or that drops them. Only the first two leave packets queued.
 */
public final class SlowPeer {
    /** Many QPs time out together, and share one look at the socket. */
    private static final long LOOK_INTERVAL_NANOS = 2_000_000;

    private final PeerSockets sockets;
    private final Gid peer;
    private final long limitNanos;
    private long nextLookAt;
    private long lookedAt = -1;
    private long unreadBytes;
    private long overflows;
    private boolean isStalled;

    public SlowPeer(PeerSockets sockets, Gid peer, long limitNanos) {
        this.sockets = sockets;
        this.peer = peer;
        this.limitNanos = limitNanos;
    }

    /** Whether a timeout is to spend no retry, given that the peer has been silent since this time. */
    public boolean suspendsRetries(long now, long silentSince) {
        if (now - silentSince >= limitNanos) {
            return false;
        }
        if (now >= nextLookAt) {
            PeerSockets.Socket socket = sockets.socketsOf(List.of(peer)).get(peer);
            long unread = socket == null ? 0 : socket.unreadBytes();
            long overflowed = socket == null ? 0 : socket.overflows();
            // A queue that has shrunk is being read, so our packets have had their turn unless some did not fit.
            isStalled = socket != null
                    && unread > 0
                    && (lookedAt < silentSince || unread >= unreadBytes || overflowed > overflows)
                    && !sockets.isForeign(peer, socket);
            unreadBytes = unread;
            overflows = overflowed;
            lookedAt = now;
            nextLookAt = now + LOOK_INTERVAL_NANOS;
        }
        return isStalled;
    }
}

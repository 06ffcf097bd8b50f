package io.jrxe.link;

import io.jrxe.verbs.Gid;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps hosts that do not answer ARP from blocking an address's socket. Linux holds their packets for three seconds,
 * charged to the socket that sent them. So a socket that stays full is left alone for that long, and packets leave
 * through spare ones, from other source ports. Guarded by the device's lock.
 *
 * @param <S> the link's type of socket
 */
public final class SpareSocket<S> {
    /** A socket that only waits for its interface has room again much sooner. */
    private static final long BLOCKED_NANOS = 10_000_000;

    private static final long ARP_TIMEOUT_NANOS = 3_000_000_000L;

    /** Opens a socket on the same address, with any port. */
    public interface Opener<S> {
        S open() throws IOException;
    }

    private final Opener<S> opener;
    private final Consumer<S> closer;
    private final LongSupplier clock;
    private @Nullable S spare;
    private long spareSince;
    private boolean isFull;
    private long fullSince;
    private @Nullable Gid lastPeer;
    private boolean hasSeveralPeers;

    public SpareSocket(Opener<S> opener, Consumer<S> closer, LongSupplier clock) {
        this.opener = opener;
        this.closer = closer;
        this.clock = clock;
    }

    /** The socket to send on, or null for the address's own. */
    public @Nullable S current() {
        if (spare != null && clock.getAsLong() - spareSince >= ARP_TIMEOUT_NANOS) {
            close();
            hasSeveralPeers = true;
            isFull = false;
        }
        return spare;
    }

    public void onSent(Gid peer) {
        isFull = false;
        if (!hasSeveralPeers) {
            hasSeveralPeers = lastPeer != null && !peer.equals(lastPeer);
            lastPeer = peer;
        }
    }

    /**
     * Returns whether there is a new socket to try. Linux holds less than a socket's worth for one host, so a socket
     * that one peer has filled only waits for its interface.
     */
    public boolean onFull() {
        long now = clock.getAsLong();
        fullSince = isFull ? fullSince : now;
        isFull = true;
        if (!hasSeveralPeers || (spare == null && now - fullSince < BLOCKED_NANOS)) {
            return false;
        }
        try {
            S fresh = opener.open();
            spareSince = spare == null ? now : spareSince;
            close();
            spare = fresh;
            hasSeveralPeers = false;
            lastPeer = null;
            return true;
        } catch (IOException _) {
            return false;
        }
    }

    /** The kernel still sends what a closed socket has queued. */
    public void close() {
        if (spare != null) {
            closer.accept(spare);
            spare = null;
        }
    }
}

package io.jrxe.verbs;

/**
 * A memory window (MW, {@code struct ibv_mw}): an rkey for part of a region, which is cheap to grant and to revoke.
 * Bind it with {@link SendRequest#bindWindow}.
 */
public interface MemoryWindow extends AutoCloseable {
    /** The window's type, which decides how it is bound and revoked. */
    enum Type {
        /**
         * Usable through any queue pair of the protection domain. It may be bound again. A bind of length 0 revokes it.
         */
        TYPE_1,
        /** Usable only through the queue pair that bound it. It must be invalidated before it can be bound again. */
        TYPE_2
    }

    /** Returns the type. */
    Type type();

    /** Returns the rkey that the last completed bind set. */
    int remoteKey();

    /** Returns an rkey for the next bind: the current one with its low byte incremented ({@code ibv_inc_rkey}). */
    default int nextKey() {
        int key = remoteKey();
        return (key & ~0xFF) | ((key + 1) & 0xFF);
    }

    /** Revokes and releases the window. */
    @Override
    void close();
}

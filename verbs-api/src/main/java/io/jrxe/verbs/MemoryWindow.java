package io.jrxe.verbs;

/** A key to part of a region that can be granted and revoked cheaply, with {@link SendRequest#bindWindow}. */
public interface MemoryWindow extends AutoCloseable {
    /** How a window is granted and revoked. */
    enum Type {
        /** Usable through any queue pair of the domain. It may be bound again; binding no bytes revokes it. */
        TYPE_1,
        /** Usable only through the queue pair that bound it. Invalidation revokes it, and must precede a new bind. */
        TYPE_2
    }

    /** Returns the type. */
    Type type();

    /** Returns the key set by the last bind that was carried out. */
    int remoteKey();

    /** Returns a key for the next bind: the present one with its low byte advanced. */
    default int nextKey() {
        int key = remoteKey();
        return (key & ~0xFF) | ((key + 1) & 0xFF);
    }

    /** Revokes and releases the window. */
    @Override
    void close();
}

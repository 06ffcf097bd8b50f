package io.jrxe.verbs;

/** A prepared destination for UD sends. */
public interface AddressHandle extends AutoCloseable {
    /** Returns the peer or multicast group. */
    Gid destination();

    /** Releases the handle. Requests already posted with it still go out. */
    @Override
    void close();
}

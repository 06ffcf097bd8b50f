package io.jrxe.verbs;

/** An address handle (AH, {@code struct ibv_ah}): the destination of UD sends. */
public interface AddressHandle extends AutoCloseable {
    /** Returns the GID of the peer or multicast group. */
    Gid destination();

    /** Destroys the handle. Requests that were already posted with it are still sent. */
    @Override
    void close();
}

package io.jrxe.verbs;

/**
 * A shared receive queue (SRQ, {@code struct ibv_srq}), whose receives any of several queue pairs may consume. A
 * receive completes on the receive CQ of the queue pair that consumed it.
 */
public interface SharedReceiveQueue extends AutoCloseable {
    /** Posts a receive, or returns false if the queue is full. Allocates nothing. */
    boolean postReceive(ReceiveRequest request);

    /** Returns how many receives it holds when full. */
    int depth();

    /** Returns the maximum number of buffers in one receive. */
    int maxEntries();

    /** Changes the depth. It must be at least the number of posted receives, and at least the limit. */
    void resize(int depth);

    /** Requests one {@code SRQ_LIMIT_REACHED} event for when fewer than {@code limit} receives remain. 0 disarms. */
    void armLimit(int limit);

    /** Returns the limit, which is 0 again once the event has fired. */
    int limit();

    /**
     * Destroys the queue, and discards its receives.
     *
     * @throws VerbsException with {@code BUSY} while queue pairs use it; the message names them
     */
    @Override
    void close();
}

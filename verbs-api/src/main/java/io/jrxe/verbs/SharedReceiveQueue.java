package io.jrxe.verbs;

/** Receives that any of several queue pairs may consume. Each completes on the queue pair that took it. */
public interface SharedReceiveQueue extends AutoCloseable {
    /** Queues a receive, or returns false if the queue is full. Allocates nothing. */
    boolean postReceive(ReceiveRequest request);

    /** Returns how many receives it holds when full. */
    int depth();

    /** Returns the most buffers in one receive. */
    int maxEntries();

    /** Changes the depth, to no less than the receives now waiting and the limit. */
    void resize(int depth);

    /** Asks for one {@code SRQ_LIMIT_REACHED} event when fewer than {@code limit} receives remain. 0 disarms. */
    void armLimit(int limit);

    /** Returns the limit, which is 0 again once the event has fired. */
    int limit();

    /**
     * Releases the queue, discarding its receives.
     *
     * @throws VerbsException with {@code BUSY}, naming them, while queue pairs use it
     */
    @Override
    void close();
}

package io.jrxe.verbs;

/** Something that happened to a queue and belongs to no work request. */
public interface AsyncEvent {
    /** What happened, under libibverbs' names. */
    enum Type {
        /** A completion queue overflowed and lost a completion. */
        CQ_ERR,
        /** A queue pair failed for a reason that no completion can carry. */
        QP_FATAL,
        /** A queue pair failed because its peer sent an invalid request. */
        QP_REQ_ERR,
        /** A queue pair failed because its peer broke a key, range or right. */
        QP_ACCESS_ERR,
        /** A connected queue pair in RTR received its first packet. */
        COMM_EST,
        /** A queue pair in SQD has no request outstanding. */
        SQ_DRAINED,
        /** A shared receive queue fell below its limit. */
        SRQ_LIMIT_REACHED,
        /** A queue pair in error takes no more from its shared receive queue. */
        QP_LAST_WQE_REACHED
    }

    /** Returns what happened. */
    Type type();

    /** Returns the {@link QueuePair}, {@link CompletionQueue} or {@link SharedReceiveQueue} that it happened to. */
    AutoCloseable source();

    /** Returns the cause in words, for people. */
    String explain();
}

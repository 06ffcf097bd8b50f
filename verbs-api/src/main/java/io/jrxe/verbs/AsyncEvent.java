package io.jrxe.verbs;

/** An asynchronous event ({@code struct ibv_async_event}). It concerns a QP, CQ or SRQ, not a work request. */
public interface AsyncEvent {
    /** The event type, named as in {@code enum ibv_event_type}. */
    enum Type {
        /** A completion queue overflowed and lost a completion. */
        CQ_ERR,
        /** A queue pair failed, and the error cannot be reported in a completion. */
        QP_FATAL,
        /** A queue pair failed because its peer sent an invalid request. */
        QP_REQ_ERR,
        /** A queue pair failed because its peer used a wrong rkey, or exceeded a region's bounds or access rights. */
        QP_ACCESS_ERR,
        /** A connected queue pair in RTR received its first packet. */
        COMM_EST,
        /** A queue pair in SQD has no request outstanding. */
        SQ_DRAINED,
        /** A shared receive queue fell below its limit. */
        SRQ_LIMIT_REACHED,
        /** A queue pair in ERR will consume no more receives from its shared receive queue. */
        QP_LAST_WQE_REACHED
    }

    /** Returns the event type. */
    Type type();

    /** Returns the affected {@link QueuePair}, {@link CompletionQueue} or {@link SharedReceiveQueue}. */
    AutoCloseable source();

    /** Returns a human-readable description of the cause. */
    String explain();
}

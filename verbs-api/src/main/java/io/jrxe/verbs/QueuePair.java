package io.jrxe.verbs;

import java.util.List;
import java.util.Map;

/**
 * A queue pair (QP, {@code struct ibv_qp}): a send queue and a receive queue. An RC or UC queue pair is one end of a
 * connection. A UD queue pair is like a datagram socket.
 */
public interface QueuePair extends AutoCloseable {
    /** Returns the 24-bit QP number (QPN), by which peers address it. */
    int number();

    /** Returns a copy of its creation attributes. */
    QpSpec spec();

    /** Returns the state. */
    QpState state();

    /** Tells whether it is in SQD and still has requests outstanding. */
    boolean isDraining();

    /** Returns a snapshot of the state and every attribute. The PSNs are the next to be sent and expected. */
    QpAttributes query();

    /**
     * Changes the state, attributes or both ({@code ibv_modify_qp}). If the call fails, nothing changes. If an
     * attribute is missing or not allowed, the exception lists those that the transition accepts.
     */
    void modify(QpAttributes attributes);

    /**
     * Posts a send request, or returns false if the send queue is full. The queue pair must have reached RTS. Allocates
     * nothing. A request's slot is free again once it has finished, even if it is unsignalled.
     */
    boolean postSend(SendRequest request);

    /**
     * Posts a list of send requests, which are transmitted as one batch. If they do not all fit, it posts none and
     * returns false. If one is invalid, it posts none and throws.
     */
    boolean postSend(List<SendRequest> requests);

    /**
     * Posts a receive, or returns false if the receive queue is full. The queue pair must have reached INIT. Allocates
     * nothing.
     */
    boolean postReceive(ReceiveRequest request);

    /** Attaches this UD queue pair to a multicast group, to receive its packets. A second attach has no effect. */
    void attachMulticast(Gid group);

    /** Detaches this queue pair from a multicast group. */
    void detachMulticast(Gid group);

    /** Returns a snapshot of this queue pair's share of {@link Device#counters()}. */
    Map<String, Long> counters();

    /**
     * Destroys the queue pair. Outstanding requests are discarded without completions. Type 2 windows that were bound
     * through it are invalidated.
     *
     * @throws VerbsException with {@code BUSY} while it is attached to a multicast group
     */
    @Override
    void close();
}

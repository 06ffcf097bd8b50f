package io.jrxe.verbs;

import java.util.List;
import java.util.Map;

/** A send queue and a receive queue: one end of a connection, or a datagram socket. */
public interface QueuePair extends AutoCloseable {
    /** Returns the 24-bit number by which peers address it. */
    int number();

    /** Returns a copy of what it was created with. */
    QpSpec spec();

    /** Returns the state. */
    QpState state();

    /** Tells whether it is in SQD and still has requests outstanding. */
    boolean isDraining();

    /** Returns a snapshot of the state and every attribute. The PSNs are the next to be sent and expected. */
    QpAttributes query();

    /**
     * Changes the state, attributes or both: all that is given, or nothing. The error for a missing or surplus
     * attribute lists what the transition takes.
     */
    void modify(QpAttributes attributes);

    /**
     * Queues a send request, from RTS on, or returns false if the queue is full. Allocates nothing. A slot is free
     * again when its request has finished, signalled or not.
     */
    boolean postSend(SendRequest request);

    /** Queues all of the requests or, if they do not all fit or one throws, none. They leave together. */
    boolean postSend(List<SendRequest> requests);

    /** Queues a receive, from INIT on, or returns false if the queue is full. Allocates nothing. */
    boolean postReceive(ReceiveRequest request);

    /** Makes this UD queue pair receive a multicast group's packets. Attaching twice is the same as once. */
    void attachMulticast(Gid group);

    /** Ends an attachment. */
    void detachMulticast(Gid group);

    /** Returns a snapshot of this queue pair's share of {@link Device#counters()}. */
    Map<String, Long> counters();

    /**
     * Releases the queue pair. Outstanding requests are discarded without completions, and type 2 windows bound
     * through it are revoked.
     *
     * @throws VerbsException with {@code BUSY} while it is attached to a multicast group
     */
    @Override
    void close();
}

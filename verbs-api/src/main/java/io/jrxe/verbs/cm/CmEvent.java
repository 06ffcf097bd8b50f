package io.jrxe.verbs.cm;

import io.jrxe.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** A step in the life of a connection. */
public interface CmEvent {
    /** What happened, under librdmacm's names. */
    enum Type {
        /** A peer wants to connect. {@link CmEvent#id()} is new: accept or reject it, and close it in the end. */
        CONNECT_REQUEST,
        /** The peer accepted, and the application manages the queue pair: bring it to RTS, then {@link CmId#establish}. */
        CONNECT_RESPONSE,
        /** The peer accepted, but the queue pair could not be made ready. */
        CONNECT_ERROR,
        /** The peer never answered, or refused a UD look-up. */
        UNREACHABLE,
        /** The peer refused; see {@link CmEvent#rejectReason()}. */
        REJECTED,
        /** The connection is up, or a UD look-up has its answer. */
        ESTABLISHED,
        /** One side ended the connection. Call {@link CmId#disconnect()} to flush the queue pair. */
        DISCONNECTED,
        /** Packets of the ended connection have left the network, so its queue pair may be used again. */
        TIMEWAIT_EXIT
    }

    /** Returns what happened. */
    Type type();

    /** Returns the ID that it happened to. */
    CmId id();

    /** Returns the listener of a {@code CONNECT_REQUEST}, and otherwise null. */
    @Nullable
    CmId listener();

    /** Returns what the peer sent with its request, reply or refusal. */
    ConnectionParams params();

    /**
     * Returns the InfiniBand reason of a rejection (8: nothing listens; 28: the application refused), the status of a
     * refused UD look-up (1: nothing listens; 2: the application refused), and otherwise 0.
     */
    int rejectReason();

    /** Tells whether the event came from giving up on an answer. */
    boolean timedOut();

    /** Returns the answer to a UD look-up, and otherwise null. */
    @Nullable
    DatagramTarget datagramTarget();

    /** Returns what happened and why in words, for people. */
    String explain();

    /**
     * Returns this event if it has the expected type.
     *
     * @throws VerbsException with the explanation otherwise
     */
    default CmEvent expect(Type expected) {
        if (type() == expected) {
            return this;
        }
        VerbsException.Reason reason = switch (type()) {
            case REJECTED -> VerbsException.Reason.REFUSED;
            case UNREACHABLE -> timedOut() ? VerbsException.Reason.TIMED_OUT : VerbsException.Reason.REFUSED;
            case DISCONNECTED, TIMEWAIT_EXIT -> VerbsException.Reason.DISCONNECTED;
            case CONNECT_REQUEST, CONNECT_RESPONSE, CONNECT_ERROR, ESTABLISHED -> VerbsException.Reason.IO;
        };
        throw new VerbsException(reason, explain());
    }
}

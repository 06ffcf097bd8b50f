package io.jrxe.verbs.cm;

import io.jrxe.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** An event of the connection manager ({@code struct rdma_cm_event}). */
public interface CmEvent {
    /** The event type, named as in {@code enum rdma_cm_event_type}. */
    enum Type {
        /** A peer wants to connect. {@link CmEvent#id()} is a new ID. Accept or reject it, and close it after use. */
        CONNECT_REQUEST,
        /**
         * The peer accepted a connection whose queue pair the application manages. Move the queue pair to RTS, then
         * call {@link CmId#establish}.
         */
        CONNECT_RESPONSE,
        /** The peer accepted, but the queue pair could not be made ready. */
        CONNECT_ERROR,
        /** The peer never answered, or it refused a UD service look-up (SIDR). */
        UNREACHABLE,
        /** The peer refused; see {@link CmEvent#rejectReason()}. */
        REJECTED,
        /** The connection is established, or a UD service look-up has succeeded. */
        ESTABLISHED,
        /** One side ended the connection. Call {@link CmId#disconnect()} to flush the queue pair. */
        DISCONNECTED,
        /** The timewait period is over: the old connection's packets have expired, so its QP may be reused. */
        TIMEWAIT_EXIT
    }

    /** Returns the event type. */
    Type type();

    /** Returns the ID that the event concerns. */
    CmId id();

    /** Returns the listener of a {@code CONNECT_REQUEST}, and otherwise null. */
    @Nullable
    CmId listener();

    /** Returns the parameters and private data of the peer's request, reply or rejection. */
    ConnectionParams params();

    /**
     * Returns why the peer refused, or 0 if it did not.
     *
     * <p>For a connection this is the InfiniBand reject reason: 8 means that nothing listens, and 28 that the
     * application rejected. For a UD look-up it is the SIDR status, where those are 1 and 2.
     */
    int rejectReason();

    /** Tells whether the event was caused by a timeout while waiting for the peer's reply. */
    boolean timedOut();

    /** Returns the result of a UD service look-up, and otherwise null. */
    @Nullable
    DatagramTarget datagramTarget();

    /** Returns a human-readable description of the event and its cause. */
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

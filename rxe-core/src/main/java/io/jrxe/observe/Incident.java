package io.jrxe.observe;

/**
 * Something worth a log line or a flight recorder event.
 *
 * @param qpNumber 0 when it concerns no QP
 * @param flowOwner on a device that processes share, the one that it concerns, or 0 if only the QP tells
 */
public record Incident(Kind kind, int qpNumber, int flowOwner, Cause cause) {
    public Incident(Kind kind, int qpNumber, Cause cause) {
        this(kind, qpNumber, 0, cause);
    }

    /** What an incident is about. */
    public enum Kind {
        /** A QP or a connection changed its state. */
        STATE_CHANGE,
        /** Packets were sent again. */
        RETRANSMISSION,
        /** A QP or a connection failed. */
        ERROR,
        /** The device works, but not as the user would expect. */
        WARNING
    }
}

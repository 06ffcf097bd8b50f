package io.jrxe.observe;

import org.jspecify.annotations.Nullable;

/**
 * Something worth a log line or a flight recorder event.
 *
 * @param qpNumber 0 when it concerns no QP
 * @param flowOwner on a device that processes share, the one that it concerns, or 0 if only the QP tells
 * @param drop how a packet was dropped, if that is what has happened
 */
public record Incident(
        Kind kind,
        int qpNumber,
        int flowOwner,
        Cause cause,
        @Nullable Drop drop) {
    public Incident(Kind kind, int qpNumber, int flowOwner, Cause cause) {
        this(kind, qpNumber, flowOwner, cause, null);
    }

    public Incident(Kind kind, int qpNumber, Cause cause) {
        this(kind, qpNumber, 0, cause);
    }

    /** What an incident is about. */
    public enum Kind {
        /** A QP or a connection changed its state. */
        STATE_CHANGE,
        /** Packets were sent again. */
        RETRANSMISSION,
        /** A packet was dropped, as happens on a healthy connection too. */
        ROUTINE_DROP,
        /** A QP or a connection failed. */
        ERROR,
        /** The device works, but not as the user would expect. */
        WARNING
    }
}

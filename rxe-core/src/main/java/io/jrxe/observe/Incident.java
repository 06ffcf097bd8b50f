package io.jrxe.observe;

/** Something worth a log line or a flight recorder event. The QP number is 0 when it concerns none. */
public record Incident(Kind kind, int qpNumber, Cause cause) {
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

package io.jrxe.transport.path;

import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.verbs.Gid;

/** A packet that we dropped, kept to explain a later failure. */
public record DroppedPacket(Counter reason, Gid source, long atNanos) {
    public Cause describe(long now) {
        return Cause.of(
                "We dropped a packet from %s %.1f ms ago: %s (%s).",
                source, (now - atNanos) / 1e6, why(), reason.key());
    }

    private String why() {
        return switch (reason) {
            case DROP_BAD_ICRC -> "its ICRC was wrong, as after corruption or NAT, and the log shows how";
            case DROP_CLEAR_DF -> "its Don't Fragment flag was clear, which only JRXE_ACCEPT_CLEAR_DF=on accepts";
            case DROP_UNKNOWN_QP -> "it was for a QP that does not exist here, so check the peer's destination QPN";
            case DROP_WRONG_ADDRESS -> "its addresses were not this connection's, so check the GIDs on both sides";
            case DROP_WRONG_TRANSPORT -> "it was for another type of QP";
            case DROP_WRONG_STATE -> "this QP was not ready for it";
            case DROP_BAD_PKEY -> "its P_Key was not the default one";
            case DROP_UNEXPECTED_RESPONSE ->
                "it answered a PSN that we had not sent, so check the starting PSNs on both sides";
            case DROP_OUT_OF_SEQUENCE -> "a packet before it was missing";
            default -> "it was malformed or out of place";
        };
    }
}

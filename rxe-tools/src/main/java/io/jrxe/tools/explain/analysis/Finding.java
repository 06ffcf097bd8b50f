package io.jrxe.tools.explain.analysis;

import java.util.Locale;

/** The kinds of verdict. Scripts match on {@link #code}, so never rename a constant. */
public enum Finding {
    CLEAN(Severity.OK),
    ONE_WAY(Severity.OK),
    IN_FLIGHT(Severity.WARNING),
    CAPTURE_DROPPED(Severity.WARNING),
    NO_ROCE(Severity.WARNING),
    RECOVERED(Severity.WARNING),
    LOST_FOR_GOOD(Severity.WARNING),
    RECEIVER_SLOW(Severity.WARNING),
    STALLED(Severity.WARNING),
    CONGESTED(Severity.WARNING),
    DAMAGED(Severity.WARNING),
    UNFINISHED(Severity.WARNING),
    NO_LISTENER(Severity.FAILED),
    REJECTED(Severity.FAILED),
    ACCESS_DENIED(Severity.FAILED),
    MTU_MISMATCH(Severity.FAILED),
    INVALID_REQUEST(Severity.FAILED),
    REMOTE_ERROR(Severity.FAILED),
    NO_RECEIVE(Severity.FAILED),
    WRONG_PSN(Severity.FAILED),
    WRONG_QPN(Severity.FAILED),
    WRONG_GID(Severity.FAILED),
    BLOCKED(Severity.FAILED),
    TOO_BIG(Severity.FAILED),
    PEER_GONE(Severity.FAILED),
    NO_ANSWER(Severity.FAILED),
    BAD_ICRC(Severity.FAILED),
    WRONG_PKEY(Severity.FAILED),
    CLEAR_DF(Severity.FAILED),
    PSN_REUSED(Severity.FAILED);

    /** From best to worst. */
    public enum Severity {
        OK,
        WARNING,
        FAILED
    }

    private final Severity severity;

    Finding(Severity severity) {
        this.severity = severity;
    }

    public Severity severity() {
        return severity;
    }

    /** Orders connections by their trouble. A capture that is merely incomplete comes after any other warning. */
    int rank() {
        return 2 * severity.ordinal() + (this == CLEAN || this == IN_FLIGHT ? 0 : 1);
    }

    public String code() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

package io.jrxe.tools.explain.analysis;

/** What kind of event it is, from the ordinary to the most telling. */
public enum Mark {
    REQUEST,
    RESPONSE,
    CM,
    CONGESTION,
    STALL,
    RESENT,
    NAK,
    RNR,
    MISSING,
    DAMAGED,
    FATAL;

    public boolean isOrdinary() {
        return this == REQUEST || this == RESPONSE;
    }

    public boolean isTrouble() {
        return compareTo(CM) > 0;
    }
}

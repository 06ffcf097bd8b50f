package io.jrxe.tools.explain.analysis;

/** What kind of event it is, from the ordinary to the most telling. */
public enum EventKind {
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

    public boolean isData() {
        return this == REQUEST || this == RESPONSE;
    }

    public boolean isProblem() {
        return compareTo(CM) > 0;
    }
}

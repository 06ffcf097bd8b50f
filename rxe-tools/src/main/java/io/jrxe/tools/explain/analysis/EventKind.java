package io.jrxe.tools.explain.analysis;

/** The kinds of event, in rising order of severity. The names appear in the JSON and HTML reports. */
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

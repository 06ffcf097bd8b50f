package io.jrxe.tools.explain.analysis;

/** What is counted for each end of a connection. Each counts that end's own packets, or its own waiting. */
public enum Metric {
    PACKETS,
    ACKS,
    RESENT,
    /** PSNs that were skipped where the capture was taken, and really lost. */
    MISSING,
    /** Packets that came late, without anyone asking for them. */
    REORDERED,
    /** PSNs that the peer acknowledged although the capture lacks them. */
    NOT_CAPTURED,
    SEQUENCE_NAKS,
    RNR_NAKS,
    RNR_WAIT_NANOS,
    STALLS,
    STALL_NANOS,
    BAD_ICRC,
    WRONG_IP_ID,
    MALFORMED,
    CNPS,
    ECN_MARKED
}

package io.jrxe.tools.explain.analysis;

/**
 * The counters of one side of a connection. Each counts that side's own packets or waiting time. The names appear in
 * the JSON report.
 */
public enum Metric {
    PACKETS,
    ACKS,
    RESENT,
    /** PSNs that were skipped at the capture point, and did not reach the peer either. */
    MISSING,
    /** Packets that arrived out of order without being resent. */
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

package io.jrxe.observe;

import java.util.Locale;

/**
 * What is counted. Users see the names in lower case, so they never change. The first fourteen are rxe's
 * (rxe: rxe_counter_descs).
 */
public enum Counter {
    SENT_PKTS,
    RCVD_PKTS,
    DUPLICATE_REQUEST,
    OUT_OF_SEQ_REQUEST,
    RCVD_RNR_ERR,
    SEND_RNR_ERR,
    RCVD_SEQ_ERR,
    ACK_DEFERRED,
    RETRY_EXCEEDED_ERR,
    RETRY_RNR_EXCEEDED_ERR,
    COMPLETER_RETRY_ERR,
    SEND_ERR,
    RDMA_SENDS,
    RDMA_RECVS,

    RESENT_PKTS,
    ACK_TIMEOUTS,
    SLOW_PEER_WAITS,
    PROBES,
    REORDERED_PKTS,
    DUPLICATE_RESPONSE,
    RCVD_CNP,
    SENT_CNP,
    RCVD_ECN_MARKED,
    RATE_CUTS,
    CQ_OVERFLOWS,
    LOST_ASYNC_EVENTS,
    CM_RESENT,
    CM_DUPLICATES,
    SENT_PAYLOAD_BYTES,
    RCVD_PAYLOAD_BYTES,

    DROP_MALFORMED,
    DROP_UNKNOWN_OPCODE,
    DROP_BAD_ICRC,
    DROP_CLEAR_DF,
    DROP_BAD_FRAME,
    DROP_BAD_PKEY,
    DROP_BAD_QKEY,
    DROP_UNKNOWN_QP,
    DROP_WRONG_TRANSPORT,
    DROP_WRONG_STATE,
    DROP_WRONG_ADDRESS,
    DROP_OUT_OF_SEQUENCE,
    DROP_STALE_REQUEST,
    DROP_UNEXPECTED_RESPONSE,
    DROP_NO_RECEIVE,
    DROP_INVALID_REQUEST,
    DROP_ACCESS_DENIED,
    DROP_RESPONDER_BUSY,
    DROP_CM_MALFORMED,
    DROP_CM_UNEXPECTED,
    DROP_CM_BACKLOG,
    DROP_PORT_DOWN;

    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }
}

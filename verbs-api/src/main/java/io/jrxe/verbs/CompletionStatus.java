package io.jrxe.verbs;

/**
 * The status of a work completion, named as in {@code enum ibv_wc_status}. {@link WorkCompletion#explain()} describes
 * the cause of an error.
 */
public enum CompletionStatus {
    /** The request was carried out. */
    SUCCESS(0, "success"),
    /** The local buffer is too small for the message. */
    LOC_LEN_ERR(1, "local length error"),
    /** The QP could not carry out the request. */
    LOC_QP_OP_ERR(2, "local QP operation error"),
    /** An lkey is wrong, a buffer exceeds its region's bounds or access rights, or the memory has been freed. */
    LOC_PROT_ERR(4, "local protection error"),
    /** The request was flushed, because the QP entered an error state before the request completed. */
    WR_FLUSH_ERR(5, "Work Request Flushed Error"),
    /** A memory window could not be bound. */
    MW_BIND_ERR(6, "memory management operation error"),
    /** The responder's packet does not match the request. */
    BAD_RESP_ERR(7, "bad response error"),
    /** The responder found the request invalid. */
    REM_INV_REQ_ERR(9, "remote invalid request error"),
    /** The responder refused the rkey, the address range or the kind of access. */
    REM_ACCESS_ERR(10, "remote access error"),
    /** The responder could not carry out a valid request. */
    REM_OP_ERR(11, "remote operation error"),
    /** The peer did not acknowledge within the retries allowed. */
    RETRY_EXC_ERR(12, "transport retry counter exceeded"),
    /** The peer posted no receive within the RNR retries allowed. */
    RNR_RETRY_EXC_ERR(13, "RNR retry counter exceeded"),
    /** The message for this receive had an rkey that was refused: a WRITE with immediate, or a SEND with invalidate. */
    LOC_ACCESS_ERR(8, "local access error");

    private final int code;
    private final String description;

    CompletionStatus(int code, String description) {
        this.code = code;
        this.description = description;
    }

    /** Returns the value of {@code enum ibv_wc_status}. */
    public int code() {
        return code;
    }

    /** Returns the text that C programs print for this status. */
    public String description() {
        return description;
    }
}

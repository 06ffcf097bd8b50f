package io.jrxe.transport.context;

import io.jrxe.observe.Cause;

/**
 * What a QP is waiting for at this moment. It is stuck only if that lasts.
 *
 * @param progress a number that changes whenever the QP gets further
 */
public record Stall(Reason reason, int progress, Cause cause) {
    /** Users see the names in lower case, so they never change. */
    public enum Reason {
        NO_RECEIVE_POSTED,
        PEER_HAS_NO_RECEIVE,
        WAITING_FOR_ACK,
        WINDOW_FULL,
        NOT_IN_RTS
    }
}

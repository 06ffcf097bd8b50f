package io.jrxe.tools.cli;

/** Decodes a QP's local ACK timeout, which is 4.096 us * 2^code (rxe: rxe_qp_from_attr). */
public final class AckTimeout {
    private static final long UNIT_NANOS = 4096;

    private AckTimeout() {}

    /** Returns 0 for code 0, which switches the timeout off. */
    public static long nanos(int code) {
        return code == 0 ? 0 : UNIT_NANOS << code;
    }
}

package io.jrxe.wire;

/** The five-bit code of the ACK timeout and of the CM's timeouts, which stands for 4.096 µs times a power of two. */
public final class TimeoutCode {
    public static final int MAX = 31;

    private TimeoutCode() {}

    public static long nanos(int code) {
        return 4096L << code;
    }

    /** Returns 0 for code 0, which switches a QP's ACK timeout off (rxe: rxe_qp_from_attr). */
    public static long ackTimeoutNanos(int code) {
        return code == 0 ? 0 : nanos(code);
    }
}

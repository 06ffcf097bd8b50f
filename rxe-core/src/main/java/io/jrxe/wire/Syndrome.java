package io.jrxe.wire;

/** The first byte of an AETH: an ACK, an RNR NAK with its delay, or a NAK with its code. */
public final class Syndrome {
    /** An ACK that gives no credit information (rxe: AETH_ACK_UNLIMITED). */
    public static final int ACK = 0x1F;

    public static final int NAK_SEQUENCE = 0x60;
    public static final int NAK_INVALID_REQUEST = 0x61;
    public static final int NAK_ACCESS = 0x62;
    public static final int NAK_OPERATION = 0x63;

    private static final int RNR = 0x20;

    private Syndrome() {}

    public static boolean isAck(int syndrome) {
        return syndrome >>> 5 == 0;
    }

    public static boolean isRnrNak(int syndrome) {
        return syndrome >>> 5 == 1;
    }

    public static boolean isNak(int syndrome) {
        return syndrome >>> 5 == 3;
    }

    public static int rnrNak(int timerCode) {
        return RNR | timerCode;
    }

    /**
     * The wait that an RNR NAK asks for (rxe: rnrnak_usec). Codes from 1 up stand for 1, 2, 3, 4, 6, 8, 12, ... times
     * 10 µs. Code 0 is the longest wait.
     */
    public static long rnrDelayNanos(int syndrome) {
        int code = (syndrome & 0x1F) == 0 ? 32 : syndrome & 0x1F;
        long steps = code == 1 ? 1 : (2L + (code & 1)) << (code / 2 - 1);
        return steps * 10_000;
    }

    public static String describe(int syndrome) {
        if (isAck(syndrome)) {
            return "ACK";
        }
        return switch (syndrome) {
            case NAK_SEQUENCE -> "NAK (sequence error)";
            case NAK_INVALID_REQUEST -> "NAK (invalid request)";
            case NAK_ACCESS -> "NAK (access error)";
            case NAK_OPERATION -> "NAK (operational error)";
            default ->
                isRnrNak(syndrome)
                        ? "RNR NAK (wait " + rnrDelayNanos(syndrome) / 1e6 + " ms)"
                        : "NAK 0x%02x".formatted(syndrome);
        };
    }
}

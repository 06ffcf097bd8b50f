package io.jrxe.abi.c;

import io.jrxe.abi.c.Field.I32;

/** {@code struct frame} of {@code jrxe.h}: one call's arguments and outcome, on the caller's stack. */
public final class CallFrame {
    public static final I32 CALL = new I32(48);
    public static final I32 RESUMED = new I32(52);
    public static final I32 ERROR = new I32(56);

    /** The {@link #ERROR} that stands for {@link WouldBlockException}. */
    public static final int MUST_WAIT = -1;

    private CallFrame() {}

    public static long argument(long frame, int index) {
        return Field.LONG.get(frame + (long) index * Long.BYTES);
    }
}

package io.jrxe.abi.c;

import io.jrxe.config.LogTopic;
import io.jrxe.config.Settings;
import java.util.StringJoiner;

/** Writes the trace of {@code JRXE_LOG=calls} to standard error. */
public final class CallTrace {
    /** False if the settings are invalid. That error is reported when the device is opened. */
    public static final boolean ENABLED = isEnabledInSettings();

    private CallTrace() {}

    private static boolean isEnabledInSettings() {
        try {
            return Settings.builder().build().log().contains(LogTopic.CALLS);
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    public static void line(String text) {
        System.err.println("jrxe[" + ProcessHandle.current().pid() + "] " + text);
    }

    /** Traces a call that has finished, unless it is a poll that found nothing. */
    public static void returned(Call call, long frame, long result) {
        if (call != Call.JRXE_SHUTDOWN && !call.isEmptyPoll(result)) {
            line(describe(call, frame) + " = " + number(result));
        }
    }

    public static void failed(Call call, long frame, Throwable cause) {
        line(describe(call, frame) + " failed with errno " + ErrnoException.errnoOf(cause) + ": " + cause.getMessage());
    }

    public static void waits(Call call, long frame, WouldBlockException wouldBlock) {
        if (CallFrame.RESUMED.get(frame) == 0) {
            line(describe(call, frame)
                    + (wouldBlock.isForAcknowledgement()
                            ? " waits until the program has acknowledged the object's events"
                            : " has no event yet"));
        }
    }

    private static String describe(Call call, long frame) {
        StringJoiner text = new StringJoiner(", ", call.cName() + "(", ")");
        for (int i = 0; i < call.parameters().length(); i++) {
            long value = CallFrame.argument(frame, i);
            boolean hexadecimal = value != 0 && "px".indexOf(call.parameters().charAt(i)) >= 0;
            text.add(hexadecimal ? "0x" + Long.toHexString(value) : Long.toString(value));
        }
        return text.toString();
    }

    /** Formats small counts in decimal, and pointers and other large values in hexadecimal. */
    private static String number(long value) {
        return value == (short) value ? Long.toString(value) : "0x" + Long.toHexString(value);
    }
}

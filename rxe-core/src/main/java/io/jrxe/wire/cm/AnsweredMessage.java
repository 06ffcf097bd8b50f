package io.jrxe.wire.cm;

/** Which message a {@link Rej} or an {@link Mra} is about, in the order of their codes. */
public enum AnsweredMessage {
    REQ,
    REP,
    OTHER;

    static AnsweredMessage of(int code) {
        return values()[Math.min(code, OTHER.ordinal())];
    }
}

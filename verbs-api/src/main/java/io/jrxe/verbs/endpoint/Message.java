package io.jrxe.verbs.endpoint;

import java.util.OptionalInt;

/** What the peer has sent, from {@link Endpoint#poll()}: a SEND, or a WRITE with an immediate. */
public final class Message {
    private final byte[] bytes;
    private final OptionalInt immediate;
    private final boolean isWrite;
    private final long length;

    Message(byte[] bytes, OptionalInt immediate, boolean isWrite, long length) {
        this.bytes = bytes;
        this.immediate = immediate;
        this.isWrite = isWrite;
        this.length = length;
    }

    /** Returns the bytes of a SEND, or none for a WRITE. The array is the caller's to keep, and is not copied again. */
    public byte[] bytes() {
        return bytes;
    }

    /** Returns the immediate data, if the peer gave any. */
    public OptionalInt immediate() {
        return immediate;
    }

    /** Tells whether this is a WRITE, whose bytes are now in the region that the peer named. */
    public boolean isWrite() {
        return isWrite;
    }

    /** Returns how many bytes were sent or written. */
    public long length() {
        return length;
    }

    @Override
    public String toString() {
        String text = (isWrite ? "WRITE" : "SEND") + " of " + length + " bytes";
        return immediate.isPresent() ? text + " with immediate 0x" + Integer.toHexString(immediate.getAsInt()) : text;
    }
}

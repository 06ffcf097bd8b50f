package io.jrxe.verbs;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A range of a peer's memory: its address, length and rkey. Immutable. */
public final class RemoteRegion {
    /** The length of the encoded form: address (8), length (8) and key (4), each big-endian. */
    public static final int BYTES = 20;

    private final long address;
    private final long length;
    private final int key;

    private RemoteRegion(long address, long length, int key) {
        this.address = address;
        this.length = Arguments.inRange("The length of a remote region", length, 0, Long.MAX_VALUE);
        this.key = key;
    }

    /** Returns a remote region with the address, length and rkey that a peer has supplied. */
    public static RemoteRegion of(long address, long length, int key) {
        return new RemoteRegion(address, length, key);
    }

    /** Reads what {@link #encode()} wrote. Further bytes, such as the padding of private data, are ignored. */
    public static RemoteRegion decode(byte[] encoded) {
        Arguments.inRange("The length of an encoded remote region", encoded.length, BYTES, Integer.MAX_VALUE);
        ByteBuffer buffer = ByteBuffer.wrap(encoded);
        return new RemoteRegion(buffer.getLong(), buffer.getLong(), buffer.getInt());
    }

    /** Returns {@link #BYTES} bytes to send to a peer. */
    public byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .putLong(address)
                .putLong(length)
                .putInt(key)
                .array();
    }

    /** Returns the rest of the region from an offset. */
    public RemoteRegion at(long offset) {
        Arguments.inRange("An offset into the remote region", offset, 0, length);
        return new RemoteRegion(address + offset, length - offset, key);
    }

    /** Returns the address of the first byte. */
    public long address() {
        return address;
    }

    /** Returns the length in bytes. */
    public long length() {
        return length;
    }

    /** Returns the rkey. */
    public int key() {
        return key;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RemoteRegion that
                && address == that.address
                && length == that.length
                && key == that.key;
    }

    @Override
    public int hashCode() {
        return Objects.hash(address, length, key);
    }

    @Override
    public String toString() {
        return "%d bytes at 0x%x, rkey 0x%x".formatted(length, address, key);
    }
}

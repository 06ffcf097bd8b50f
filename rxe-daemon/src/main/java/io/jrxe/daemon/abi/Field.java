package io.jrxe.daemon.abi;

import io.jrxe.verbs.Gid;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A member of a C struct that starts at index 0 of a buffer in the machine's byte order. */
public record Field(String name, int offset, int bytes) {
    /** An empty struct. */
    public static ByteBuffer struct(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
    }

    /** A member of up to four bytes. A shorter one is unsigned. */
    public int getInt(ByteBuffer struct) {
        return getInt(struct, 0);
    }

    /** As {@link #getInt(ByteBuffer)}, for a struct that starts at {@code start}. */
    public int getInt(ByteBuffer buffer, int start) {
        return switch (bytes) {
            case Byte.BYTES -> Byte.toUnsignedInt(buffer.get(start + offset));
            case Short.BYTES -> buffer.getChar(start + offset);
            default -> buffer.getInt(start + offset);
        };
    }

    /** A member of any width, as an unsigned number. */
    public long get(ByteBuffer struct) {
        return get(struct, 0);
    }

    public long get(ByteBuffer buffer, int start) {
        return bytes == Long.BYTES ? buffer.getLong(start + offset) : Integer.toUnsignedLong(getInt(buffer, start));
    }

    public void put(ByteBuffer struct, long value) {
        put(struct, 0, value);
    }

    public void put(ByteBuffer buffer, int start, long value) {
        switch (bytes) {
            case Byte.BYTES -> buffer.put(start + offset, (byte) value);
            case Short.BYTES -> buffer.putShort(start + offset, (short) value);
            case Integer.BYTES -> buffer.putInt(start + offset, (int) value);
            default -> buffer.putLong(start + offset, value);
        }
    }

    public void put(ByteBuffer struct, boolean value) {
        put(struct, value ? 1 : 0);
    }

    /** The first {@code count} bytes of an array member. */
    public byte[] getBytes(ByteBuffer struct, int count) {
        byte[] value = new byte[count];
        in(struct).get(value);
        return value;
    }

    public void put(ByteBuffer struct, byte[] value) {
        in(struct).put(value);
    }

    public Gid getGid(ByteBuffer struct) {
        return Gid.of(getBytes(struct, Gid.BYTES));
    }

    /** A view of a member that is itself a struct. */
    public ByteBuffer in(ByteBuffer struct) {
        return struct.slice(offset, bytes).order(struct.order());
    }
}

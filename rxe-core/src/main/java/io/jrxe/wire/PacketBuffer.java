package io.jrxe.wire;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Storage for packets, with two views: a byte buffer for reading headers, and a segment for copying payloads. */
public final class PacketBuffer {
    public static final PacketBuffer EMPTY = wrap(new byte[0]);

    private final ByteBuffer bytes;
    private final ByteBuffer range;
    private final MemorySegment memory;

    private PacketBuffer(ByteBuffer bytes) {
        this.bytes = bytes;
        this.range = bytes.duplicate();
        this.memory = MemorySegment.ofBuffer(bytes);
    }

    /** Native memory, which the garbage collector frees. */
    public static PacketBuffer allocateDirect(int capacity) {
        return new PacketBuffer(ByteBuffer.allocateDirect(capacity));
    }

    public static PacketBuffer wrap(byte[] bytes) {
        return new PacketBuffer(ByteBuffer.wrap(bytes));
    }

    /** Big-endian, and for absolute access only. */
    public ByteBuffer bytes() {
        return bytes;
    }

    public MemorySegment memory() {
        return memory;
    }

    public byte[] copyOfRange(int offset, int length) {
        byte[] copy = new byte[length];
        bytes.get(offset, copy);
        return copy;
    }

    /** A view whose remaining bytes are this range. It is valid until the next call. */
    public ByteBuffer range(int offset, int length) {
        return range.limit(offset + length).position(offset);
    }
}

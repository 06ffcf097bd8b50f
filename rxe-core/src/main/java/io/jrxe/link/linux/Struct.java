package io.jrxe.link.linux;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Native memory for C structures. A byte buffer needs none of the start-up work of a segment's var handles. */
record Struct(ByteBuffer bytes, long address) {
    static Struct allocate(int size) {
        ByteBuffer bytes = ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
        return new Struct(bytes, MemorySegment.ofBuffer(bytes).address());
    }
}

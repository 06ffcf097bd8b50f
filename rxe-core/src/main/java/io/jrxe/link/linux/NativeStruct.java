package io.jrxe.link.linux;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Native memory for C structures. A byte buffer needs none of the start-up work of a segment's var handles. */
public record NativeStruct(ByteBuffer bytes, long address) {
    public static NativeStruct allocate(int size) {
        ByteBuffer bytes = ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
        return new NativeStruct(bytes, MemorySegment.ofBuffer(bytes).address());
    }
}

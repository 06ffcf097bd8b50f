package io.jrxe.daemon.memory;

import io.jrxe.daemon.linux.Libc;
import io.jrxe.link.linux.NativeStruct;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Ranges of another process, and a local buffer that holds their bytes back to back. Both begin with one byte for the
 * process's guard page.
 */
final class IoVectors {
    /** Linux takes 1,024, and the guard page needs one. */
    static final int MAX_RANGES = 1023;

    private static final int IOVEC_BYTES = 16;
    private static final int DATA_START = 64;

    private final NativeStruct local = NativeStruct.allocate(IOVEC_BYTES);
    private final NativeStruct remote = NativeStruct.allocate((1 + MAX_RANGES) * IOVEC_BYTES);
    private final MemorySegment data;
    private final ByteBuffer dataBytes;
    private int ranges;
    private int bytes;

    IoVectors(int capacity) {
        NativeStruct buffer = NativeStruct.allocate(DATA_START + capacity);
        dataBytes = buffer.bytes().slice(DATA_START, capacity).order(ByteOrder.nativeOrder());
        data = MemorySegment.ofBuffer(dataBytes);
        local.bytes().putLong(0, data.address() - 1);
    }

    MemorySegment data() {
        return data;
    }

    ByteBuffer dataBytes() {
        return dataBytes;
    }

    int ranges() {
        return ranges;
    }

    int bytes() {
        return bytes;
    }

    boolean hasRoomFor(int moreBytes) {
        return ranges < MAX_RANGES && moreBytes <= data.byteSize() - bytes;
    }

    IoVectors clear() {
        ranges = 0;
        bytes = 0;
        return this;
    }

    IoVectors add(long address, int length) {
        ranges++;
        bytes += length;
        remote.bytes().putLong(ranges * IOVEC_BYTES, address).putLong(ranges * IOVEC_BYTES + Long.BYTES, length);
        return this;
    }

    /** Lengthens the newest range if it ends at this address, and otherwise adds one. */
    void extend(long address, int length) {
        if (ranges == 0 || address(ranges - 1) + length(ranges - 1) != address) {
            add(address, length);
            return;
        }
        remote.bytes().putLong(ranges * IOVEC_BYTES + Long.BYTES, (long) length(ranges - 1) + length);
        bytes += length;
    }

    long address(int range) {
        return remote.bytes().getLong((1 + range) * IOVEC_BYTES);
    }

    int length(int range) {
        return (int) remote.bytes().getLong((1 + range) * IOVEC_BYTES + Long.BYTES);
    }

    /**
     * Calls {@code process_vm_readv} or {@code process_vm_writev}, which stop at the first page that is missing.
     * Returns the bytes moved, or a negative number if not even the guard page could be reached.
     */
    int transfer(Libc function, int pid, long guardPage) {
        local.bytes().putLong(Long.BYTES, 1L + bytes);
        remote.bytes().putLong(0, guardPage).putLong(Long.BYTES, 1);
        return function.call(pid, local.address(), 1, remote.address(), 1L + ranges, 0) - 1;
    }
}

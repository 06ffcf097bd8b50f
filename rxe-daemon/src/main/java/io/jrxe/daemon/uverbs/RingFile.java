package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.Shim;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.Libc;
import io.jrxe.daemon.linux.Syscall;
import io.jrxe.link.linux.NativeStruct;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The memfd that a program holds as its uverbs descriptor, and from which it maps its rings. The daemon maps it in
 * large chunks, because a process may have only so many mappings.
 */
final class RingFile {
    static final int MAX_RING_BYTES = (1 << 30) + (1 << 20);
    static final long MAX_FILE_BYTES = 4L << 30;

    private static final int MIN_CHUNK_BYTES = 1 << 20;
    private static final int MAX_CHUNK_BYTES = 64 << 20;
    static final int PAGE_BYTES = Libc.GETPAGESIZE.call(0);
    private static final int CLOEXEC_AND_ALLOW_SEALING = 3;
    private static final int F_ADD_SEALS = 1033;
    private static final int F_DUPFD_CLOEXEC = 1030;
    private static final int SEAL_SEALS_AND_SHRINKING = 3;
    private static final int PUNCH_HOLE_KEEPING_SIZE = 3;
    private static final int READ_AND_WRITE = 3;
    private static final int MAP_SHARED = 1;

    /** A part of the file, which is all zeros when it is allocated. */
    record Block(long offset, MemorySegment memory) {
        ByteBuffer bytes() {
            return memory.asByteBuffer().order(ByteOrder.nativeOrder());
        }
    }

    private final int descriptor;
    private final List<MemorySegment> chunks = new ArrayList<>();
    private final Map<Long, Deque<Block>> freeBySize = new HashMap<>();
    private final ByteBuffer header;
    private Block unused = new Block(0, MemorySegment.NULL);
    private long fileBytes;

    RingFile() {
        NativeStruct name = NativeStruct.allocate(16);
        name.bytes().put(0, "jrxe-uverbs".getBytes(StandardCharsets.US_ASCII));
        descriptor =
                Libc.check(Syscall.MEMFD_CREATE.call(name.address(), CLOEXEC_AND_ALLOW_SEALING, 0), "create a memfd");
        try {
            // A program that could shrink the file would make the daemon's next access a bus error.
            Libc.check(Libc.FCNTL.call(descriptor, F_ADD_SEALS, SEAL_SEALS_AND_SHRINKING), "seal a memfd");
            header = allocate(Shim.JRXE_HEADER_BYTES).bytes();
        } catch (Errno e) {
            close();
            throw e;
        }
    }

    /** A descriptor to pass to the program. */
    int duplicate() {
        return Libc.check(Libc.FCNTL.call(descriptor, F_DUPFD_CLOEXEC, 0), "duplicate a descriptor");
    }

    /** The fence orders this store before the reads of the send queue that follow it. */
    void setDoorbell(int qpHandle, Shim.Doorbell state) {
        header.put(Shim.JRXE_DOORBELLS_OFFSET + qpHandle, (byte) state.ordinal());
        VarHandle.fullFence();
    }

    Block allocate(long wanted) {
        long bytes = Math.ceilDiv(wanted, PAGE_BYTES) * PAGE_BYTES;
        Deque<Block> free = freeBySize.get(bytes);
        if (free != null && !free.isEmpty()) {
            return free.removeLast();
        }
        if (bytes > unused.memory.byteSize()) {
            unused = grow(bytes);
        }
        var block = new Block(unused.offset, unused.memory.asSlice(0, bytes));
        unused = new Block(unused.offset + bytes, unused.memory.asSlice(bytes));
        return block;
    }

    private Block grow(long needed) {
        long bytes = Math.max(needed, Math.clamp(fileBytes, MIN_CHUNK_BYTES, MAX_CHUNK_BYTES));
        if (needed > MAX_RING_BYTES || fileBytes + bytes > MAX_FILE_BYTES) {
            throw new Errno(
                    Errno.ENOMEM,
                    "A queue takes at most 1 GiB, and all those of an open file 4 GiB. Ask for fewer entries.");
        }
        Libc.check(Libc.FTRUNCATE.call(descriptor, fileBytes + bytes), "grow a memfd");
        long address = Libc.check(
                Libc.MMAP.callWide(0, bytes, READ_AND_WRITE, MAP_SHARED, descriptor, fileBytes), "map a queue");
        var chunk = new Block(fileBytes, MemorySegment.ofAddress(address).reinterpret(bytes));
        chunks.add(chunk.memory);
        fileBytes += bytes;
        return chunk;
    }

    void free(Block block) {
        Libc.FALLOCATE.call(descriptor, PUNCH_HOLE_KEEPING_SIZE, block.offset, block.memory.byteSize());
        freeBySize
                .computeIfAbsent(block.memory.byteSize(), _ -> new ArrayDeque<>())
                .addLast(block);
    }

    /** No ring may be used afterwards. */
    void close() {
        chunks.forEach(chunk -> Libc.MUNMAP.call(chunk.address(), chunk.byteSize()));
        Libc.close(descriptor);
    }
}

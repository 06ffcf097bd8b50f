package io.jrxe.daemon.memory;

import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.Backing;
import io.jrxe.verbs.Access;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A range of another process, behind an MR. Its atomics are atomic among RDMA operations, all of which the daemon's one
 * thread carries out.
 */
public abstract sealed class ProcessBacking implements Backing permits RegisteredBacking, OnDemandBacking {
    private static final MemorySegment NUMBER = MemorySegment.ofBuffer(ByteBuffer.allocateDirect(Long.BYTES));

    final MemoryBatch batch;
    final ProcessMemory memory;
    final long start;
    private final long length;
    private final MappedFiles files;

    ProcessBacking(MemoryBatch batch, ProcessMemory memory, long start, long length) {
        this.batch = batch;
        this.memory = memory;
        this.start = start;
        this.length = length;
        this.files = new MappedFiles(memory, start, length);
    }

    /** If {@code isOrdered}, the bytes become visible after those of earlier stores, and before those of later ones. */
    abstract void store(long address, MemorySegment source, long sourceOffset, int bytes, boolean isOrdered)
            throws GoneException;

    public final long start() {
        return start;
    }

    @Override
    public final long length() {
        return length;
    }

    /** How many descriptors it holds, for persistent FLUSHes. */
    public final int openFiles() {
        return files.count();
    }

    @Override
    public final @Nullable String obstacleTo(int access) {
        return AccessFlags.has(access, Access.FLUSH_PERSISTENT) && !files.isOpen()
                ? "FLUSH_PERSISTENT needs a region that was registered with it"
                : null;
    }

    /** Opens the files behind the range, for {@link #sync}, or throws if it is not all shared mappings of files. */
    public final void openFilesForSync() {
        files.open();
    }

    @Override
    public final void store(long offset, MemorySegment source, long sourceOffset, int bytes) throws GoneException {
        store(start + offset, source, sourceOffset, bytes, /* isOrdered= */ false);
    }

    /** The last aligned word is stored whole, because programs also spin on a number. */
    @Override
    public final void storeLastByteLast(long offset, MemorySegment source, long sourceOffset, int bytes)
            throws GoneException {
        long address = start + offset;
        int head = Math.max(0, bytes - 1 - (int) ((address + bytes - 1) % Long.BYTES));
        if (head > 0) {
            store(address, source, sourceOffset, head, /* isOrdered= */ false);
        }
        store(address + head, source, sourceOffset + head, bytes - head, /* isOrdered= */ true);
    }

    @Override
    public final boolean isAligned(long offset) {
        return (start + offset) % Long.BYTES == 0;
    }

    private long loadNumber(long offset) throws GoneException {
        load(offset, NUMBER, 0, Long.BYTES, 0);
        return NUMBER.get(ValueLayout.JAVA_LONG_UNALIGNED, 0);
    }

    @Override
    public final long compareAndSwap(long offset, long expected, long replacement) throws GoneException {
        long original = loadNumber(offset);
        if (original == expected) {
            atomicWrite(offset, replacement);
        }
        return original;
    }

    @Override
    public final long fetchAndAdd(long offset, long addend) throws GoneException {
        long original = loadNumber(offset);
        atomicWrite(offset, original + addend);
        return original;
    }

    @Override
    public final void atomicWrite(long offset, long value) throws GoneException {
        NUMBER.set(ValueLayout.JAVA_LONG_UNALIGNED, 0, value);
        store(start + offset, NUMBER, 0, Long.BYTES, /* isOrdered= */ true);
    }

    @Override
    public final void sync(long offset, long bytes) throws GoneException {
        files.sync();
    }

    public void close() {
        files.close();
    }
}

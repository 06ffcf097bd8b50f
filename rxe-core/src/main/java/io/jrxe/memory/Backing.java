package io.jrxe.memory;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The memory behind an MR, wherever it lives. Offsets count from its start, and have been checked. */
public interface Backing {
    /** The memory has gone while it was still registered. The message is a clause that says how. */
    final class GoneException extends Exception {
        private static final long serialVersionUID = 1L;

        public GoneException(String how) {
            super(how, null, false, false);
        }
    }

    long length();

    /** Why this memory cannot honour these {@link AccessFlags}, with the remedy, or null if it can. */
    @Nullable
    String obstacleTo(int access);

    /** {@code following} is how many more bytes the same request will load after these, so they may be read ahead. */
    void load(long offset, MemorySegment target, long targetOffset, int bytes, long following) throws GoneException;

    void store(long offset, MemorySegment source, long sourceOffset, int bytes) throws GoneException;

    /** Stores the last byte no earlier than all the others are visible, because programs spin on that byte. */
    void storeLastByteLast(long offset, MemorySegment source, long sourceOffset, int bytes) throws GoneException;

    /** Whether the memory at this offset is aligned for an eight-byte atomic operation. */
    boolean isAligned(long offset);

    long compareAndSwap(long offset, long expected, long replacement) throws GoneException;

    long fetchAndAdd(long offset, long addend) throws GoneException;

    void atomicWrite(long offset, long value) throws GoneException;

    /** Writes a range to its storage. It blocks. */
    void sync(long offset, long bytes) throws GoneException;
}

package io.jrxe.verbs;

import java.util.Arrays;
import java.util.Objects;

/**
 * A work request: an ID and a scatter/gather list of local buffers. Posting copies the request, so the same object can
 * be changed and posted again at once.
 *
 * @param <R> the concrete request, for chaining
 */
public abstract sealed class WorkRequest<R extends WorkRequest<R>> permits SendRequest, ReceiveRequest {
    private static final int WORDS_PER_ENTRY = 3;
    private static final long MAX_ENTRY_BYTES = 0xFFFF_FFFFL;

    private long id;
    private long[] entries = new long[WORDS_PER_ENTRY];
    private int entryCount;

    WorkRequest() {}

    abstract R self();

    /** For {@code toString}. */
    final String describe(String operation, long inlineBytes) {
        long bytes = inlineBytes;
        for (int i = 0; i < entryCount; i++) {
            bytes += entryLength(i);
        }
        return operation + " of " + bytes + " bytes with ID " + id;
    }

    /** Sets the ID that the completion will carry ({@code wr_id}). */
    public final R id(long value) {
        id = value;
        return self();
    }

    /** Returns the ID. */
    public final long id() {
        return id;
    }

    /** Appends a buffer. */
    public final R add(Slice slice) {
        return add(slice.region(), slice.offset(), slice.length());
    }

    /** Appends a buffer, without making a {@link Slice}. */
    public final R add(MemoryRegion region, long offset, long length) {
        Slice.checkWithin(region, offset, length);
        return add(region.address() + offset, length, region.localKey());
    }

    /**
     * Appends a buffer by address, length and lkey, like a {@code struct ibv_sge}. A wrong lkey or range causes an
     * error completion, not an exception.
     */
    public final R add(long address, long length, int localKey) {
        Arguments.inRange("The length of a buffer", length, 0, MAX_ENTRY_BYTES);
        int at = entryCount * WORDS_PER_ENTRY;
        if (at == entries.length) {
            entries = Arrays.copyOf(entries, 2 * at);
        }
        entries[at] = address;
        entries[at + 1] = length;
        entries[at + 2] = localKey;
        entryCount++;
        return self();
    }

    /** Resets the request to its initial state, and keeps its storage for reuse. */
    public R clear() {
        id = 0;
        entryCount = 0;
        return self();
    }

    /** Returns the number of buffers. */
    public final int entryCount() {
        return entryCount;
    }

    /** Returns a buffer's address. */
    public final long entryAddress(int index) {
        return word(index, 0);
    }

    /** Returns a buffer's length. */
    public final long entryLength(int index) {
        return word(index, 1);
    }

    /** Returns a buffer's lkey. */
    public final int entryKey(int index) {
        return (int) word(index, 2);
    }

    private long word(int index, int word) {
        return entries[Objects.checkIndex(index, entryCount) * WORDS_PER_ENTRY + word];
    }
}

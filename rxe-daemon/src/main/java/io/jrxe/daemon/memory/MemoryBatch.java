package io.jrxe.daemon.memory;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns the engine's copies, which are of one packet each, into one system call for a burst. Stores wait until
 * {@link #commit}, which must come before anything that tells of them: a completion, an ACK or a sync. Loads read ahead
 * within their request, and into the small requests that were posted after it.
 */
public final class MemoryBatch {
    private static final int STORE_BYTES = 256 << 10;
    private static final int READ_AHEAD_BYTES = 64 << 10;

    /** For a larger buffer, a system call of its own costs little beside the copy. */
    private static final int MAX_GATHERED_BYTES = 16 << 10;

    private static final int MAX_GATHERED_RANGES = 128;

    private final IoVectors stores = new IoVectors(STORE_BYTES);
    private @Nullable ProcessMemory storeTarget;

    /** The kernel copies a range in any order, so a store that must follow another may not join its range. */
    private boolean mayExtend;

    private final IoVectors loads = new IoVectors(READ_AHEAD_BYTES);
    private @Nullable ProcessMemory loadSource;
    private long nextLoadAddress;
    private int nextLoadOffset;
    private int loadedBytes;

    private final ExpectedLoads expected = new ExpectedLoads();

    /** The range of {@link #loads} that is being read, and the offset at which it ends. */
    private int loadRange;

    private int loadRangeEnd;

    /** Tells of a buffer that a posted request will load, so that an earlier request's system call can fetch it too. */
    public void expectLoad(ProcessMemory source, long address, long bytes) {
        // What was fetched before this post may be older than what the program has put there.
        loadSource = null;
        if (bytes > 0 && bytes <= MAX_GATHERED_BYTES) {
            expected.add(source, address, (int) bytes);
        }
    }

    /** Queues a store. If {@code isOrdered}, it becomes visible after all earlier stores, and before all later ones. */
    void store(
            ProcessMemory target, long address, MemorySegment source, long sourceOffset, int bytes, boolean isOrdered) {
        if (!target.equals(storeTarget) || !stores.hasRoomFor(bytes)) {
            commit();
            storeTarget = target;
        }
        MemorySegment.copy(source, sourceOffset, stores.data(), stores.bytes(), bytes);
        if (mayExtend && !isOrdered) {
            stores.extend(address, bytes);
        } else {
            stores.add(address, bytes);
        }
        mayExtend = !isOrdered;
    }

    /** Stores at once, and returns whether every page was there. */
    boolean storeNow(ProcessMemory target, long address, MemorySegment source, long sourceOffset, int bytes) {
        commit();
        MemorySegment.copy(source, sourceOffset, stores.data(), 0, bytes);
        boolean stored = target.transfer(stores.add(address, bytes), /* write= */ true) == bytes;
        stores.clear();
        return stored;
    }

    /** Makes the queued stores, and forgets what was read ahead. */
    public void commit() {
        loadSource = null;
        if (storeTarget != null) {
            storeTarget.writeOrDrop(stores);
            storeTarget = null;
            stores.clear();
        }
    }

    /** Returns whether every page was there. With {@code despiteProtection}, a page need only be mapped. */
    boolean load(
            ProcessMemory source,
            long address,
            MemorySegment target,
            long targetOffset,
            int bytes,
            long following,
            boolean despiteProtection) {
        if (storeTarget != null || !source.equals(loadSource) || !seek(address, bytes)) {
            commit();
            int wanted = (int) Math.min(READ_AHEAD_BYTES, bytes + following);
            loadedBytes = source.transfer(rangesFrom(source, address, wanted), /* write= */ false);
            loadRange = 0;
            loadRangeEnd = wanted;
            if (loadedBytes < bytes && despiteProtection) {
                loadedBytes = source.transferByFile(loads, 0, address, wanted, /* write= */ false);
            }
            if (loadedBytes < bytes) {
                return false;
            }
            nextLoadOffset = 0;
        }
        MemorySegment.copy(loads.data(), nextLoadOffset, target, targetOffset, bytes);
        loadSource = source;
        nextLoadAddress = address + bytes;
        nextLoadOffset += bytes;
        return true;
    }

    /** Finds bytes in what was read ahead: after the last that were loaded, or at the start of the next range. */
    private boolean seek(long address, int bytes) {
        if (nextLoadOffset == loadRangeEnd
                && loadRange + 1 < loads.ranges()
                && loads.address(loadRange + 1) == address) {
            loadRange++;
            loadRangeEnd += loads.length(loadRange);
            nextLoadAddress = address;
            expected.skipPast(Objects.requireNonNull(loadSource), address);
        }
        return address == nextLoadAddress && bytes <= Math.min(loadedBytes, loadRangeEnd) - nextLoadOffset;
    }

    /** Gathers a few times the ranges that were used the last time, since a full window leaves the rest unused. */
    private IoVectors rangesFrom(ProcessMemory source, long address, int bytes) {
        int limit = Math.min(MAX_GATHERED_RANGES, 4 * (loadRange + 2));
        loads.clear().add(address, bytes);
        if (bytes <= MAX_GATHERED_BYTES && expected.skipPast(source, address)) {
            for (int i = 0; i < Math.min(expected.size(), limit) && loads.hasRoomFor(expected.length(i)); i++) {
                loads.add(expected.address(i), expected.length(i));
            }
        }
        return loads;
    }
}

package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.RxeAbi;
import io.jrxe.daemon.linux.Errno;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * One of rxe's queues, which the program and the daemon both map. The program may write anything there, so the daemon
 * keeps its own copy of the geometry and of its index, and masks the program's index.
 */
final class SharedRing {
    /** Which index the daemon moves. */
    enum Role {
        PRODUCER,
        CONSUMER
    }

    private static final int MIN_SLOT_BYTES = 64;

    private final RingFile file;
    private final RingFile.Block block;
    private final ByteBuffer bytes;
    private final Role role;
    private final int slotBytes;
    private final int mask;
    private int ownIndex;

    /** As in rxe, the slots are a power of two in size and in number, and one is always empty. */
    SharedRing(RingFile file, Role role, int minCapacity, int entryBytes) {
        this.file = file;
        this.role = role;
        this.slotBytes = Math.max(MIN_SLOT_BYTES, 2 * Integer.highestOneBit(entryBytes - 1));
        this.mask = minCapacity == 0 ? 0 : 2 * Integer.highestOneBit(minCapacity) - 1;
        this.block = file.allocate(RxeAbi.Queue.BYTES + (mask + 1L) * slotBytes);
        this.bytes = block.bytes();
        RxeAbi.Queue.LOG2_ELEM_SIZE.put(bytes, Integer.numberOfTrailingZeros(slotBytes));
        RxeAbi.Queue.INDEX_MASK.put(bytes, mask);
        RxeAbi.Queue.PRODUCER_INDEX.put(bytes, 0);
        RxeAbi.Queue.CONSUMER_INDEX.put(bytes, 0);
    }

    int capacity() {
        return mask;
    }

    ByteBuffer bytes() {
        return bytes;
    }

    /** Tells the program where to map it. */
    ByteBuffer mmapInfo() {
        ByteBuffer info = Field.struct(RxeAbi.MmapInfo.BYTES);
        RxeAbi.MmapInfo.OFFSET.put(info, block.offset());
        RxeAbi.MmapInfo.SIZE.put(info, bytes.capacity());
        return info;
    }

    int size() {
        int other = (role == Role.PRODUCER ? RxeAbi.Queue.CONSUMER_INDEX : RxeAbi.Queue.PRODUCER_INDEX).getInt(bytes);
        VarHandle.acquireFence();
        return (role == Role.PRODUCER ? ownIndex - other : other - ownIndex) & mask;
    }

    /** Where the slot starts that lies this far after the daemon's index. */
    int slot(int ahead) {
        return RxeAbi.Queue.BYTES + ((ownIndex + ahead) & mask) * slotBytes;
    }

    /** Gives the program this many slots, which the daemon has filled or finished with. */
    void advance(int slots) {
        ownIndex = (ownIndex + slots) & mask;
        VarHandle.releaseFence();
        (role == Role.PRODUCER ? RxeAbi.Queue.PRODUCER_INDEX : RxeAbi.Queue.CONSUMER_INDEX).put(bytes, ownIndex);
    }

    /** Takes back the program's newest entries, while the post that added them waits for the daemon. */
    void truncate(int entriesKept) {
        RxeAbi.Queue.PRODUCER_INDEX.put(bytes, (ownIndex + entriesKept) & mask);
    }

    /** Moves the entries to a new ring, and frees this one. The program's library keeps off both meanwhile. */
    SharedRing resize(int minCapacity) {
        int entries = size();
        if (entries > minCapacity) {
            throw Errno.invalid(
                    "The queue holds %d entries, so it cannot shrink to %d.".formatted(entries, minCapacity));
        }
        var resized = new SharedRing(file, role, minCapacity, slotBytes);
        for (int i = 0; i < entries; i++) {
            resized.bytes.put(resized.slot(i), bytes, slot(role == Role.PRODUCER ? i - entries : i), slotBytes);
        }
        resized.ownIndex = role == Role.PRODUCER ? entries : 0;
        RxeAbi.Queue.PRODUCER_INDEX.put(resized.bytes, entries);
        free();
        return resized;
    }

    void free() {
        file.free(block);
    }
}

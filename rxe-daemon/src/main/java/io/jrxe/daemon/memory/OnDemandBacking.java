package io.jrxe.daemon.memory;

import java.lang.foreign.MemorySegment;

/** Memory registered for on-demand paging. It follows the address space, so an access fails where nothing is mapped. */
public final class OnDemandBacking extends ProcessBacking {
    public OnDemandBacking(MemoryBatch batch, ProcessMemory memory, long start, long length) {
        super(batch, memory, start, length);
    }

    @Override
    public void load(long offset, MemorySegment target, long targetOffset, int bytes, long following)
            throws GoneException {
        if (!batch.load(
                memory, start + offset, target, targetOffset, bytes, following, /* despiteProtection= */ false)) {
            throw new GoneException("nothing readable is mapped at 0x%x".formatted(start + offset));
        }
    }

    /** It is not batched, because its failure must be known before the packet is acknowledged. */
    @Override
    void store(long address, MemorySegment source, long sourceOffset, int bytes, boolean isOrdered)
            throws GoneException {
        if (!batch.storeNow(memory, address, source, sourceOffset, bytes)) {
            throw new GoneException("nothing writable is mapped at 0x%x".formatted(address));
        }
    }
}

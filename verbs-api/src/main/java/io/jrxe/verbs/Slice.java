package io.jrxe.verbs;

import java.lang.foreign.MemorySegment;

/** A range of a local memory region, which a work request uses as a scatter/gather entry (SGE). Immutable. */
public final class Slice {
    private final MemoryRegion region;
    private final long offset;
    private final long length;

    Slice(MemoryRegion region, long offset, long length) {
        checkWithin(region, offset, length);
        this.region = region;
        this.offset = offset;
        this.length = length;
    }

    static void checkWithin(MemoryRegion region, long offset, long length) {
        if (offset < 0 || length < 0 || length > region.length() - offset) {
            throw new IllegalArgumentException("%d bytes at offset %d do not fit in %s, which has %d bytes."
                    .formatted(length, offset, region, region.length()));
        }
    }

    /** Returns the region that this is part of. */
    public MemoryRegion region() {
        return region;
    }

    /** Returns the offset from the start of the region. */
    public long offset() {
        return offset;
    }

    /** Returns the length in bytes. */
    public long length() {
        return length;
    }

    /** Returns a view of the slice's memory. */
    public MemorySegment memory() {
        return region.memory().asSlice(offset, length);
    }

    @Override
    public String toString() {
        return length + " bytes at offset " + offset + " of " + region;
    }
}

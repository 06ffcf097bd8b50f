package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import java.lang.foreign.MemorySegment;
import java.util.Set;

/** A region that is closed with its endpoint, unless the program closes it sooner. */
final class OwnedRegion implements MemoryRegion {
    private final MemoryRegion region;
    private final OwnedResources owner;
    private final Runnable closer;

    OwnedRegion(MemoryRegion region, OwnedResources owner) {
        this.region = region;
        this.owner = owner;
        this.closer = region::close;
        owner.add(closer);
    }

    @Override
    public MemorySegment memory() {
        return region.memory();
    }

    @Override
    public long address() {
        return region.address();
    }

    @Override
    public int localKey() {
        return region.localKey();
    }

    @Override
    public int remoteKey() {
        return region.remoteKey();
    }

    @Override
    public Set<Access> access() {
        return region.access();
    }

    @Override
    public void reregister(ProtectionDomain pd, MemorySegment memory, Set<Access> access) {
        region.reregister(pd, memory, access);
    }

    @Override
    public void close() {
        region.close();
        owner.remove(closer);
    }

    @Override
    public String toString() {
        return region.toString();
    }
}

package io.jrxe.device;

import io.jrxe.memory.Domain;
import io.jrxe.memory.Region;
import io.jrxe.memory.Rights;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import java.lang.foreign.MemorySegment;
import java.util.Set;

final class RxeMemoryRegion extends Handle implements MemoryRegion {
    /** What the getters answer, readable without the lock and after closing. */
    private record View(MemorySegment memory, long address, int rights) {
        View {
            address = Rights.has(rights, Access.ZERO_BASED) ? 0 : address;
            Region.checkUsable(memory, address, rights);
        }
    }

    private final Region region;
    private volatile View view;

    RxeMemoryRegion(RxeDevice device, Domain domain, MemorySegment memory, long address, Set<Access> access) {
        super(device);
        this.view = new View(memory, address, Rights.of(access));
        this.region = device.elements().keys.register(domain, memory, view.address, view.rights);
    }

    @Override
    Region element() {
        return region;
    }

    @Override
    public MemorySegment memory() {
        return view.memory;
    }

    @Override
    public long address() {
        return view.address;
    }

    @Override
    public int localKey() {
        return region.key();
    }

    @Override
    public int remoteKey() {
        return region.key();
    }

    @Override
    public Set<Access> access() {
        return Rights.toSet(view.rights);
    }

    @Override
    public void reregister(ProtectionDomain pd, MemorySegment memory, Set<Access> access) {
        run(() -> {
            Domain domain = own(device, RxeProtectionDomain.class, pd).element();
            device.elements().checkUnused(region, "reregister");
            boolean keepsAddress = memory.equals(view.memory) && !Rights.has(view.rights, Access.ZERO_BASED);
            View next = new View(memory, keepsAddress ? view.address : device.addressFor(memory), Rights.of(access));
            region.cover(domain, memory, next.address, next.rights);
            view = next;
        });
    }
}

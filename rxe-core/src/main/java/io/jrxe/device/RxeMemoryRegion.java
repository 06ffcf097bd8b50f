package io.jrxe.device;

import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.Mr;
import io.jrxe.memory.Pd;
import io.jrxe.memory.SegmentBacking;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import java.lang.foreign.MemorySegment;
import java.util.Set;

final class RxeMemoryRegion extends VerbsHandle implements MemoryRegion {
    /** What the getters return. It can be read without the lock and after closing. */
    private record View(MemorySegment memory, long address, int rights) {
        View {
            address = AccessFlags.has(rights, Access.ZERO_BASED) ? 0 : address;
            Mr.checkUsable(SegmentBacking.of(memory), address, rights);
        }
    }

    private final Mr region;
    private volatile View view;

    RxeMemoryRegion(DeviceContext context, Pd pd, MemorySegment memory, long address, Set<Access> access) {
        super(context);
        this.view = new View(memory, address, AccessFlags.of(access));
        this.region = context.pools().keys.register(pd, SegmentBacking.of(memory), view.address, view.rights);
    }

    @Override
    Mr object() {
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
        return AccessFlags.toSet(view.rights);
    }

    @Override
    public void reregister(ProtectionDomain pd, MemorySegment memory, Set<Access> access) {
        run(() -> {
            Pd newPd = own(context, RxeProtectionDomain.class, pd).object();
            context.pools().checkUnused(region, "reregister");
            boolean keepsAddress = memory.equals(view.memory) && !AccessFlags.has(view.rights, Access.ZERO_BASED);
            View next =
                    new View(memory, keepsAddress ? view.address : context.addressFor(memory), AccessFlags.of(access));
            region.setMemory(newPd, SegmentBacking.of(memory), next.address, next.rights);
            view = next;
        });
    }
}

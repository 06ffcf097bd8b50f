package io.jrxe.abi.verbs;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.HandleTable;
import io.jrxe.abi.c.Ibv;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import java.lang.foreign.MemorySegment;
import java.util.Set;

/** {@code struct ibv_mr}. */
public final class IbvMr extends IbvObject {
    private static final HandleTable<IbvObject> TABLE = new HandleTable<>("ibv_mr", Ibv.Mr.BYTES);

    final MemoryRegion region;

    private IbvMr(IbvPd pd, MemoryRegion region) {
        super(pd.context, TABLE, region);
        this.region = region;
        updateStruct(pd);
    }

    /** Registers memory. Work requests and peers use {@code iova} as the address of its first byte. */
    public static IbvMr register(IbvPd pd, long address, long length, long iova, long flags) {
        Set<Access> rights = IbvAccessFlags.of(flags);
        MemorySegment memory = Mappings.requireAccessible(address, length, rights);
        return new IbvMr(pd, pd.domain.register(memory, rights.contains(Access.ZERO_BASED) ? 0 : iova, rights));
    }

    public static IbvMr at(long pointer) {
        return (IbvMr) TABLE.get(pointer);
    }

    public void reregister(long changes, long newPd, long newAddress, long newLength, long newFlags) {
        if (changes == 0 || (changes & ~C.IBV_REREG_MR_FLAGS_SUPPORTED) != 0) {
            throw ErrnoException.invalid("0x" + Long.toHexString(changes) + " is no set of IBV_REREG_MR_CHANGE flags.");
        }
        IbvPd pd = IbvPd.at((changes & C.IBV_REREG_MR_CHANGE_PD) != 0 ? newPd : Ibv.Mr.PD.get(address));
        Set<Access> rights =
                (changes & C.IBV_REREG_MR_CHANGE_ACCESS) != 0 ? IbvAccessFlags.of(newFlags) : region.access();
        MemorySegment memory = (changes & C.IBV_REREG_MR_CHANGE_TRANSLATION) != 0
                ? Mappings.requireAccessible(newAddress, newLength, rights)
                : Mappings.requireAccessible(region.memory().address(), region.length(), rights);
        region.reregister(pd.domain, memory, rights);
        updateStruct(pd);
    }

    private void updateStruct(IbvPd pd) {
        Ibv.Mr.PD.set(address, pd.address);
        Ibv.Mr.ADDR.set(address, region.memory().address());
        Ibv.Mr.LENGTH.set(address, region.length());
        Ibv.Mr.LKEY.set(address, region.localKey());
        Ibv.Mr.RKEY.set(address, region.remoteKey());
    }

    @Override
    void close() {
        region.close();
    }
}

package io.jrxe.memory;

import io.jrxe.observe.Cause;
import io.jrxe.pool.Pool;
import io.jrxe.verbs.MemoryWindow;
import java.util.OptionalInt;
import java.util.SplittableRandom;

/** The MRs and MWs of a device. A key is the object's number, followed by one byte that catches stale keys. */
public final class KeyTable {
    public static final int MAX_KEYS_OF_A_KIND = 1 << 20;

    private static final int FIRST_WINDOW = 0x80_0000;

    private final SplittableRandom random;
    private final Pool<Mr> regions;
    private final Pool<Mw> windows;
    private OptionalInt fixedKeyByte = OptionalInt.empty();

    public KeyTable(SplittableRandom random) {
        this.random = random;
        this.regions = new Pool<>("MR", 1, FIRST_WINDOW - 1, MAX_KEYS_OF_A_KIND, random);
        this.windows = new Pool<>("MW", FIRST_WINDOW, 0xFF_FFFE, MAX_KEYS_OF_A_KIND, random);
    }

    public Pool<Mr> regions() {
        return regions;
    }

    public Pool<Mw> windows() {
        return windows;
    }

    /** Gives the next MR this key, which may be any. It is for a device that has no MR or MW yet. */
    public void fixNextKey(int key) {
        regions.fixNext(key >>> Byte.SIZE);
        fixedKeyByte = OptionalInt.of(key & 0xFF);
    }

    public Mr register(Pd pd, Backing backing, long address, int rights) {
        Mr region = regions.add(new Mr(pd, fixedKeyByte.orElseGet(() -> random.nextInt(256))));
        fixedKeyByte = OptionalInt.empty();
        region.retain(pd);
        region.setMemory(pd, backing, address, rights);
        return region;
    }

    public Mw allocateWindow(Pd pd, MemoryWindow.Type type) {
        Mw window = windows.add(new Mw(pd, random.nextInt(256), type));
        window.retain(pd);
        return window;
    }

    /** The MR that an SGE names, checked for its PD, access flags and range (rxe: lookup_mr). */
    public Mr local(Pd userPd, int key, long address, long bytes, int rights) throws MemoryFault {
        Mr region = lookUp(regions, key, "lkey");
        region.check(userPd, address, bytes, rights);
        return region;
    }

    /** The MR or MW that a peer names through the QP with this number. */
    KeyedMemory remote(int qpNumber, int key) throws MemoryFault {
        if (key >>> Byte.SIZE < FIRST_WINDOW || regions.find(key >>> Byte.SIZE) != null) {
            return lookUp(regions, key, "rkey");
        }
        Mw window = lookUp(windows, key, "rkey");
        window.checkReachableThrough(qpNumber);
        return window;
    }

    Mw windowToInvalidate(int key) throws MemoryFault {
        if (regions.find(key >>> Byte.SIZE) != null) {
            throw new MemoryFault(
                    Cause.of("Key 0x%x names a region, and only a type 2 window can be invalidated.", key));
        }
        return lookUp(windows, key, "rkey");
    }

    /** Unbinds the type 2 MWs that were bound through a QP. */
    public void revokeWindowsOf(int qpNumber) {
        for (Mw window : windows.live()) {
            if (window.isTiedTo(qpNumber)) {
                window.unbind();
            }
        }
    }

    private static <M extends KeyedMemory> M lookUp(Pool<M> pool, int key, String role) throws MemoryFault {
        M memory = pool.find(key >>> Byte.SIZE);
        if (memory == null) {
            throw new MemoryFault(
                    Cause.of("No memory has %s 0x%x: the key is wrong, or its region was closed.", role, key));
        }
        if (memory.key() != key) {
            throw new MemoryFault(
                    Cause.of("The %s 0x%x is wrong or stale: that memory's key is 0x%x.", role, key, memory.key()));
        }
        return memory;
    }
}

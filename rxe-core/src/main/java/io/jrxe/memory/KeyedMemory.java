package io.jrxe.memory;

import io.jrxe.observe.Cause;
import io.jrxe.pool.VerbsObject;
import java.lang.foreign.MemorySegment;

/**
 * What an MR and an MW have in common: a key, and a range of a backing. Callers must {@link #check} before each access.
 */
public abstract class KeyedMemory extends VerbsObject {
    Pd pd;
    int keyByte;
    private Backing backing = SegmentBacking.EMPTY;

    /** The address of the backing's first byte, which for an MW may lie before its own range. */
    private long backingAddress;

    private long address;
    private long length;
    private int access;

    KeyedMemory(Pd pd, int keyByte) {
        this.pd = pd;
        this.keyByte = keyByte;
    }

    public final int key() {
        return (number() << Byte.SIZE) | keyByte;
    }

    public final long address() {
        return address;
    }

    public final long length() {
        return length;
    }

    final int access() {
        return access;
    }

    public final Backing backing() {
        return backing;
    }

    /** Maps {@code bytes} of a backing, from {@code offset} on, to the addresses that begin at {@code start}. */
    final void map(Backing newBacking, long offset, long bytes, long start, int newAccess) {
        backing = newBacking;
        backingAddress = start - offset;
        address = start;
        length = bytes;
        access = newAccess;
    }

    /** Drops the backing, so that the garbage collector can free it. */
    final void unmap() {
        map(SegmentBacking.EMPTY, 0, 0, 0, AccessFlags.NONE);
    }

    /** Checks the PD, the access flags and the range (rxe: lookup_mr, mr_check_range). */
    final void check(Pd userPd, long start, long bytes, int needed) throws MemoryFault {
        if (userPd != pd) {
            throw new MemoryFault(Cause.of("Key 0x%x belongs to %s, but the queue is in %s.", key(), pd, userPd));
        }
        if ((needed & ~access) != 0) {
            throw new MemoryFault(Cause.of(
                    "Key 0x%x lacks the right %s; it has %s.",
                    key(), AccessFlags.toSet(needed & ~access), AccessFlags.toSet(access)));
        }
        long offset = start - address;
        if (offset < 0 || offset > length - bytes) {
            throw new MemoryFault(Cause.of(
                    "%d bytes at 0x%x are outside key 0x%x, which covers %d bytes at 0x%x.",
                    bytes, start, key(), length, address));
        }
    }

    public final void load(long from, MemorySegment target, long targetOffset, int bytes, long following)
            throws MemoryFault {
        try {
            backing.load(from - backingAddress, target, targetOffset, bytes, following);
        } catch (Backing.GoneException e) {
            throw MemoryFault.gone(key(), e);
        }
    }

    public final void store(long to, MemorySegment source, long sourceOffset, int bytes) throws MemoryFault {
        try {
            backing.store(to - backingAddress, source, sourceOffset, bytes);
        } catch (Backing.GoneException e) {
            throw MemoryFault.gone(key(), e);
        }
    }

    public final void storeLastByteLast(long to, MemorySegment source, long sourceOffset, int bytes)
            throws MemoryFault {
        try {
            backing.storeLastByteLast(to - backingAddress, source, sourceOffset, bytes);
        } catch (Backing.GoneException e) {
            throw MemoryFault.gone(key(), e);
        }
    }

    /** Whether both an address and the memory behind it are aligned to eight bytes. */
    public final boolean isAligned(long at) {
        return at % Long.BYTES == 0 && backing.isAligned(at - backingAddress);
    }

    public final long compareAndSwap(long at, long expected, long replacement) throws MemoryFault {
        try {
            return backing.compareAndSwap(at - backingAddress, expected, replacement);
        } catch (Backing.GoneException e) {
            throw MemoryFault.gone(key(), e);
        }
    }

    public final long fetchAndAdd(long at, long addend) throws MemoryFault {
        try {
            return backing.fetchAndAdd(at - backingAddress, addend);
        } catch (Backing.GoneException e) {
            throw MemoryFault.gone(key(), e);
        }
    }

    public final void atomicWrite(long at, long value) throws MemoryFault {
        try {
            backing.atomicWrite(at - backingAddress, value);
        } catch (Backing.GoneException e) {
            throw MemoryFault.gone(key(), e);
        }
    }

    /** Returns a sync that makes a range persistent. The caller must run it. */
    public final StorageSync syncOf(long from, long bytes) {
        return new StorageSync(key(), backing, from - backingAddress, bytes);
    }
}

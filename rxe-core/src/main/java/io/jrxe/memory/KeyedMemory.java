package io.jrxe.memory;

import io.jrxe.observe.Cause;
import io.jrxe.pool.VerbsObject;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.function.LongSupplier;

/** Memory under a key: a region or a window. Addresses given to it have been checked by {@link KeyTable}. */
public abstract sealed class KeyedMemory extends VerbsObject permits Mr, Mw {
    static final MemorySegment NO_MEMORY = MemorySegment.ofArray(new byte[0]);

    private static final VarHandle NUMBER = ValueLayout.JAVA_LONG.varHandle();

    Pd pd;
    MemorySegment memory = NO_MEMORY;
    long address;
    int rights;
    int keyByte;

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
        return memory.byteSize();
    }

    final void check(Pd userPd, long start, long bytes, int needed) throws MemoryFault {
        if (userPd != pd) {
            throw new MemoryFault(Cause.of("Key 0x%x belongs to %s, but the queue is in %s.", key(), pd, userPd));
        }
        if ((needed & ~rights) != 0) {
            throw new MemoryFault(Cause.of(
                    "Key 0x%x lacks the right %s; it has %s.",
                    key(), AccessFlags.toSet(needed & ~rights), AccessFlags.toSet(rights)));
        }
        long offset = start - address;
        if (offset < 0 || offset > length() - bytes) {
            throw new MemoryFault(Cause.of(
                    "%d bytes at 0x%x are outside key 0x%x, which covers %d bytes at 0x%x.",
                    bytes, start, key(), length(), address));
        }
    }

    public final void load(long from, MemorySegment target, long targetOffset, int bytes) throws MemoryFault {
        copy(memory, from - address, target, targetOffset, bytes);
    }

    public final void store(long to, MemorySegment source, long sourceOffset, int bytes) throws MemoryFault {
        copy(source, sourceOffset, memory, to - address, bytes);
    }

    /** Stores so that a thread which sees the last byte sees all the others: programs spin on it. */
    public final void storeLastByteLast(long to, MemorySegment source, long sourceOffset, int bytes)
            throws MemoryFault {
        int last = bytes - 1;
        store(to, source, sourceOffset, last);
        VarHandle.releaseFence();
        store(to + last, source, sourceOffset + last, 1);
    }

    /** Whether the processor can treat the eight bytes at this address as one number. */
    public final boolean isAligned(long at) {
        return at % Long.BYTES == 0 && (memory.address() + at - address) % Long.BYTES == 0;
    }

    public final long compareAndSwap(long at, long expected, long replacement) throws MemoryFault {
        return guarded(() -> (long) NUMBER.compareAndExchange(memory, at - address, expected, replacement));
    }

    public final long fetchAndAdd(long at, long addend) throws MemoryFault {
        return guarded(() -> (long) NUMBER.getAndAdd(memory, at - address, addend));
    }

    public final void atomicWrite(long at, long value) throws MemoryFault {
        VarHandle.releaseFence();
        guarded(() -> {
            memory.set(ValueLayout.JAVA_LONG_UNALIGNED, at - address, value);
            return value;
        });
    }

    /** Makes earlier stores visible, and if asked writes a mapped file's pages to its storage. */
    public final void flush(long from, long bytes, boolean persistent) throws MemoryFault {
        VarHandle.fullFence();
        if (persistent) {
            guarded(() -> {
                memory.asSlice(from - address, bytes).force();
                return bytes;
            });
        }
    }

    private void copy(MemorySegment source, long from, MemorySegment target, long to, int bytes) throws MemoryFault {
        try {
            MemorySegment.copy(source, from, target, to, bytes);
            raisePendingBusError();
        } catch (IllegalStateException | InternalError e) {
            throw unreachable(e);
        }
    }

    private long guarded(LongSupplier access) throws MemoryFault {
        try {
            long result = access.getAsLong();
            raisePendingBusError();
            return result;
        } catch (IllegalStateException | InternalError | UncheckedIOException e) {
            throw unreachable(e);
        }
    }

    /** The JVM reports a page that its file has lost at some later time, unless a call into the VM forces it now. */
    private void raisePendingBusError() {
        if (memory.isMapped()) {
            var _ = Thread.holdsLock(this);
        }
    }

    private MemoryFault unreachable(Throwable symptom) {
        String what =
                symptom instanceof IllegalStateException ? "its arena was closed" : "its mapped file shrank or failed";
        return new MemoryFault(
                Cause.of("The memory of key 0x%x is gone: %s. Close a region before its memory.", key(), what));
    }
}

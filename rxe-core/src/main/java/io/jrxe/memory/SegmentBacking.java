package io.jrxe.memory;

import io.jrxe.verbs.Access;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Memory of this process: on the Java heap, outside it, or a mapped file. */
public abstract class SegmentBacking implements Backing {
    static final Backing EMPTY = new Heap(MemorySegment.ofArray(new byte[0]));

    private static final VarHandle NUMBER = ValueLayout.JAVA_LONG.varHandle();

    /** This thread is never started. It serves to test that memory is not confined to another thread. */
    private static final Thread OTHER_THREAD = new Thread(() -> {}, "jrxe-never-started");

    final MemorySegment memory;

    private SegmentBacking(MemorySegment memory) {
        this.memory = memory;
    }

    public static Backing of(MemorySegment memory) {
        if (memory.isMapped()) {
            return new MappedFile(memory);
        }
        return memory.isNative() ? new Native(memory) : new Heap(memory);
    }

    private static final class Heap extends SegmentBacking {
        Heap(MemorySegment memory) {
            super(memory);
        }

        @Override
        @Nullable
        String obstacleOfKind(int access) {
            return AccessFlags.has(access, Access.REMOTE_ATOMIC)
                    ? "REMOTE_ATOMIC needs memory outside the Java heap. Allocate it from Arena.ofShared()"
                    : obstacleToPersistence(access);
        }
    }

    private static final class Native extends SegmentBacking {
        Native(MemorySegment memory) {
            super(memory);
        }

        @Override
        @Nullable
        String obstacleOfKind(int access) {
            return obstacleToPersistence(access);
        }
    }

    private static final class MappedFile extends SegmentBacking {
        MappedFile(MemorySegment memory) {
            super(memory);
        }

        @Override
        @Nullable
        String obstacleOfKind(int access) {
            return null;
        }

        /** Access to a page of a truncated file is reported at some later time. A call into the VM forces that now. */
        @Override
        void raisePendingBusError() {
            var _ = Thread.holdsLock(this);
        }
    }

    abstract @Nullable String obstacleOfKind(int access);

    void raisePendingBusError() {}

    private static @Nullable String obstacleToPersistence(int access) {
        return AccessFlags.has(access, Access.FLUSH_PERSISTENT)
                ? "FLUSH_PERSISTENT needs a mapped file. Map one with FileChannel.map, or use FLUSH_GLOBAL"
                : null;
    }

    @Override
    public final @Nullable String obstacleTo(int access) {
        if (!memory.scope().isAlive()) {
            return "its arena is closed. Keep the arena open while the region is";
        }
        if (!memory.isAccessibleBy(OTHER_THREAD)) {
            return "it belongs to a confined arena, and the device's thread must reach it. Use Arena.ofShared()";
        }
        if (memory.isReadOnly() && AccessFlags.has(access, Access.LOCAL_WRITE)) {
            return "it is read-only. Leave out LOCAL_WRITE";
        }
        return obstacleOfKind(access);
    }

    @Override
    public final long length() {
        return memory.byteSize();
    }

    @Override
    public final void load(long offset, MemorySegment target, long targetOffset, int bytes, long following)
            throws GoneException {
        copy(memory, offset, target, targetOffset, bytes);
    }

    @Override
    public final void store(long offset, MemorySegment source, long sourceOffset, int bytes) throws GoneException {
        copy(source, sourceOffset, memory, offset, bytes);
    }

    @Override
    public final void storeLastByteLast(long offset, MemorySegment source, long sourceOffset, int bytes)
            throws GoneException {
        int last = bytes - 1;
        store(offset, source, sourceOffset, last);
        VarHandle.releaseFence();
        store(offset + last, source, sourceOffset + last, 1);
    }

    @Override
    public final boolean isAligned(long offset) {
        return (memory.address() + offset) % Long.BYTES == 0;
    }

    @Override
    public final long compareAndSwap(long offset, long expected, long replacement) throws GoneException {
        return guarded(() -> (long) NUMBER.compareAndExchange(memory, offset, expected, replacement));
    }

    @Override
    public final long fetchAndAdd(long offset, long addend) throws GoneException {
        return guarded(() -> (long) NUMBER.getAndAdd(memory, offset, addend));
    }

    @Override
    public final void atomicWrite(long offset, long value) throws GoneException {
        VarHandle.releaseFence();
        guarded(() -> {
            memory.set(ValueLayout.JAVA_LONG_UNALIGNED, offset, value);
            return value;
        });
    }

    @Override
    public final void sync(long offset, long bytes) throws GoneException {
        guarded(() -> {
            memory.asSlice(offset, bytes).force();
            return bytes;
        });
    }

    private void copy(MemorySegment source, long from, MemorySegment target, long to, int bytes) throws GoneException {
        try {
            MemorySegment.copy(source, from, target, to, bytes);
            raisePendingBusError();
        } catch (IllegalStateException | InternalError e) {
            throw gone(e);
        }
    }

    private long guarded(LongSupplier access) throws GoneException {
        try {
            long result = access.getAsLong();
            raisePendingBusError();
            return result;
        } catch (IllegalStateException | InternalError | UncheckedIOException e) {
            throw gone(e);
        }
    }

    private static GoneException gone(Throwable symptom) {
        return new GoneException(
                symptom instanceof IllegalStateException ? "its arena was closed" : "its mapped file shrank or failed");
    }
}

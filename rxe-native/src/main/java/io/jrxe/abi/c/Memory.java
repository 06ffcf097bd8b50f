package io.jrxe.abi.c;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/** The memory of the process, by address. */
@SuppressWarnings("restricted")
public final class Memory {
    /** The whole address space: an offset in this segment is an address. */
    public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    /** The first page is never mapped, so a lower address is a null pointer or a member of one. */
    private static final long LOWEST_ADDRESS = 4096;

    private Memory() {}

    /** Returns the pointer, or fails with EINVAL if it is null. */
    public static long checked(long pointer) {
        if (pointer < LOWEST_ADDRESS) {
            throw ErrnoException.invalid("A pointer that the call needs is NULL.");
        }
        return pointer;
    }

    public static MemorySegment at(long pointer, long bytes) {
        return ALL.asSlice(checked(pointer), bytes);
    }

    /** Returns zeroed memory from the C heap. */
    public static long allocate(long bytes) {
        long pointer = LibcFunction.CALLOC.call(1, bytes);
        if (pointer == 0) {
            throw new ErrnoException(C.ENOMEM, "The C heap is exhausted.");
        }
        return pointer;
    }

    public static void free(long pointer) {
        LibcFunction.FREE.call(pointer);
    }

    public static void clear(long pointer, long bytes) {
        at(pointer, bytes).fill((byte) 0);
    }

    public static void copy(long from, long to, long bytes) {
        at(to, bytes).copyFrom(at(from, bytes));
    }

    public static byte[] read(long pointer, int bytes) {
        return bytes == 0 ? new byte[0] : at(pointer, bytes).toArray(JAVA_BYTE);
    }

    public static void write(long pointer, byte[] bytes) {
        at(pointer, bytes.length).copyFrom(MemorySegment.ofArray(bytes));
    }

    /** Returns a new list of one pointer, ended by NULL, and stores its length if {@code countOut} is not NULL. */
    public static long listOf(long element, long countOut) {
        long list = allocate(2 * Long.BYTES);
        Field.LONG.set(list, element);
        if (countOut != 0) {
            Field.INT.set(countOut, 1);
        }
        return list;
    }
}

package io.jrxe.abi.c;

import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Maps the live structs of one C type to their Java objects. Each struct is followed in memory by its index in this
 * table, so a look-up takes no lock.
 *
 * <p>A destroyed struct is never freed, and is quarantined before reuse. The headers' inline functions follow pointers
 * in a struct before the call reaches Java. With a destroyed struct they therefore get EINVAL instead of crashing.
 */
public final class HandleTable<T> {
    private static final int QUARANTINED_STRUCTS = 1024;

    private record Entry<T>(long address, T object) {}

    private final String type;
    private final int bytesBefore;
    private final int bytes;
    private final Field.I32 index;
    private final ArrayDeque<Long> quarantine = new ArrayDeque<>();
    private volatile @Nullable Entry<?>[] entries = new Entry<?>[64];
    private int structCount;

    public HandleTable(String type, int bytes) {
        this(type, 0, bytes);
    }

    /** Makes a table for structs that are the last member of a larger struct. */
    public HandleTable(String type, int bytesBefore, int bytes) {
        this.type = type;
        this.bytesBefore = bytesBefore;
        this.bytes = bytes;
        this.index = new Field.I32(bytes);
    }

    /** Allocates a zeroed struct for the object, and returns its address. */
    public synchronized long add(T object) {
        long address;
        if (quarantine.size() > QUARANTINED_STRUCTS) {
            address = quarantine.remove();
            Memory.clear(address - bytesBefore, bytesBefore + (long) bytes);
        } else {
            address = Memory.allocate((long) bytesBefore + bytes + Integer.BYTES) + bytesBefore;
            if (structCount == entries.length) {
                entries = Arrays.copyOf(entries, 2 * structCount);
            }
            index.set(address, structCount++);
        }
        entries[index.get(address)] = new Entry<>(address, object);
        return address;
    }

    public T get(long address) {
        T object = find(address);
        if (object == null) {
            throw ErrnoException.invalid(
                    address == 0
                            ? "The " + type + " is NULL."
                            : "0x%x is no %s, or one that was destroyed.".formatted(address, type));
        }
        return object;
    }

    @SuppressWarnings("unchecked") // Only add stores entries.
    public @Nullable T find(long address) {
        @Nullable Entry<?>[] table = entries;
        int at = address == 0 ? -1 : index.get(address);
        Entry<?> entry = at >= 0 && at < table.length ? table[at] : null;
        return entry != null && entry.address == address ? (T) entry.object : null;
    }

    public synchronized void remove(long address) {
        if (find(address) != null) {
            entries[index.get(address)] = null;
            quarantine.add(address);
        }
    }
}

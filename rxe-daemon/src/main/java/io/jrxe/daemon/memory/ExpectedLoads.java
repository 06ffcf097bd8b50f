package io.jrxe.daemon.memory;

import org.jspecify.annotations.Nullable;

/** The buffers of one process that posted requests will soon load, oldest first. They are only a guess. */
final class ExpectedLoads {
    private static final int CAPACITY = 1024;

    private final long[] addresses = new long[CAPACITY];
    private final int[] lengths = new int[CAPACITY];
    private @Nullable ProcessMemory source;
    private int first;
    private int size;

    /** Forgets the buffers of any other process, and the oldest if there is no room. */
    void add(ProcessMemory memory, long address, int length) {
        if (!memory.equals(source)) {
            source = memory;
            size = 0;
        } else if (size == CAPACITY) {
            drop(1);
        }
        addresses[slot(size)] = address;
        lengths[slot(size++)] = length;
    }

    /** Drops the buffers up to and including the first at this address, and returns whether there was one. */
    boolean skipPast(ProcessMemory memory, long address) {
        if (!memory.equals(source)) {
            return false;
        }
        for (int i = 0; i < size; i++) {
            if (address(i) == address) {
                drop(i + 1);
                return true;
            }
        }
        return false;
    }

    void drop(int count) {
        first = slot(count);
        size -= count;
    }

    int size() {
        return size;
    }

    long address(int index) {
        return addresses[slot(index)];
    }

    int length(int index) {
        return lengths[slot(index)];
    }

    private int slot(int index) {
        return (first + index) % CAPACITY;
    }
}

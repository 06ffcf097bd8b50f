package io.jrxe.daemon.memory;

import io.jrxe.queue.Ring;
import org.jspecify.annotations.Nullable;

/** The buffers of one process that posted requests will soon load, oldest first. They are only a guess. */
final class ExpectedLoads {
    private static final int CAPACITY = 1024;

    private static final class Buffer {
        long address;
        int length;
    }

    private final Ring<Buffer> buffers = new Ring<>(CAPACITY, Buffer::new);
    private @Nullable ProcessMemory source;

    /** Forgets the buffers of any other process, and the oldest if there is no room. */
    void add(ProcessMemory memory, long address, int length) {
        if (!memory.equals(source)) {
            source = memory;
            buffers.clear();
        } else if (buffers.isFull()) {
            buffers.removeFirst();
        }
        Buffer buffer = buffers.append();
        buffer.address = address;
        buffer.length = length;
    }

    /** Drops the buffers up to and including the first at this address, and returns whether there was one. */
    boolean skipPast(ProcessMemory memory, long address) {
        if (!memory.equals(source)) {
            return false;
        }
        for (int i = 0; i < size(); i++) {
            if (address(i) == address) {
                for (int left = i + 1; left > 0; left--) {
                    buffers.removeFirst();
                }
                return true;
            }
        }
        return false;
    }

    int size() {
        return buffers.size();
    }

    long address(int index) {
        return buffers.get(index).address;
    }

    int length(int index) {
        return buffers.get(index).length;
    }
}

package io.jrxe.verbs;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Set;

/** A group of regions, windows, address handles and queues that may be used together. */
public interface ProtectionDomain extends AutoCloseable {
    /** Returns the device that this belongs to. */
    Device device();

    /**
     * Registers memory. Native memory keeps its own address, and heap memory is given one. The device's thread
     * touches it, so it cannot come from a confined arena. If its arena is closed, requests on it fail.
     */
    MemoryRegion register(MemorySegment memory, Set<Access> access);

    /** Registers memory under a chosen address, by which both work requests and peers name its first byte. */
    MemoryRegion register(MemorySegment memory, long address, Set<Access> access);

    /** Registers memory, as {@link #register(MemorySegment, Set)} does. */
    default MemoryRegion register(MemorySegment memory, Access... access) {
        return register(memory, Access.setOf(access));
    }

    /** Registers a buffer's bytes from its position to its limit. */
    default MemoryRegion register(ByteBuffer memory, Access... access) {
        return register(MemorySegment.ofBuffer(memory), access);
    }

    /** Registers an array. */
    default MemoryRegion register(byte[] memory, Access... access) {
        return register(MemorySegment.ofArray(memory), access);
    }

    /** Makes an unbound memory window. */
    MemoryWindow allocateWindow(MemoryWindow.Type type);

    /** Makes a queue pair, in RESET. */
    QueuePair createQp(QpSpec spec);

    /** Makes a receive queue of {@code depth} requests, of {@code maxEntries} buffers each, for many queue pairs. */
    SharedReceiveQueue createSrq(int depth, int maxEntries);

    /** Makes a destination for UD sends. */
    AddressHandle createAddressHandle(AddressVector destination);

    /**
     * Releases the domain.
     *
     * @throws VerbsException with {@code BUSY}, naming its users, while it has any
     */
    @Override
    void close();
}

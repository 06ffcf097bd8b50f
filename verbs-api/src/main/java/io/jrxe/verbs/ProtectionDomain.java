package io.jrxe.verbs;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Set;

/**
 * A protection domain (PD, {@code struct ibv_pd}): a group of memory regions, memory windows, address handles, SRQs and
 * queue pairs that may be used together.
 */
public interface ProtectionDomain extends AutoCloseable {
    /** Returns the device that this belongs to. */
    Device device();

    /**
     * Registers memory ({@code ibv_reg_mr}). A region of native memory has the memory's own address. For heap memory,
     * the device assigns an address.
     *
     * <p>The memory must not come from a confined arena, because other threads access it. If its arena is closed,
     * requests that use the region fail.
     */
    MemoryRegion register(MemorySegment memory, Set<Access> access);

    /**
     * Registers memory at a chosen address ({@code ibv_reg_mr_iova}). Both work requests and peers use {@code address}
     * for the first byte.
     */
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

    /** Allocates an unbound memory window. */
    MemoryWindow allocateWindow(MemoryWindow.Type type);

    /** Creates a queue pair in the RESET state. */
    QueuePair createQp(QpSpec spec);

    /** Creates a shared receive queue for {@code depth} requests of up to {@code maxEntries} buffers each. */
    SharedReceiveQueue createSrq(int depth, int maxEntries);

    /** Creates an address handle for UD sends. */
    AddressHandle createAddressHandle(AddressVector destination);

    /**
     * Deallocates the protection domain.
     *
     * @throws VerbsException with {@code BUSY} while objects belong to it; the message names them
     */
    @Override
    void close();
}

package io.jrxe.verbs;

import java.lang.foreign.MemorySegment;
import java.util.Set;

/** A memory region (MR, {@code struct ibv_mr}): registered memory that the device may access. */
public interface MemoryRegion extends AutoCloseable {
    /** Returns the memory. */
    MemorySegment memory();

    /** Returns the address of the first byte, as work requests and peers use it (the IOVA). */
    long address();

    /** Returns the lkey, which local work requests use. */
    int localKey();

    /** Returns the rkey, which peers use. */
    int remoteKey();

    /** Returns the access rights. */
    Set<Access> access();

    /** Returns the length in bytes. */
    default long length() {
        return memory().byteSize();
    }

    /** Returns a part of the region, for a work request. */
    default Slice slice(long offset, long length) {
        return new Slice(this, offset, length);
    }

    /** Returns the whole region, for a work request. */
    default Slice slice() {
        return slice(0, length());
    }

    /** Returns the address, length and rkey, which a peer needs to access this region. */
    default RemoteRegion remote() {
        return RemoteRegion.of(address(), length(), remoteKey());
    }

    /**
     * Changes the protection domain, memory and access rights ({@code ibv_rereg_mr}). The keys do not change. The
     * address does not change either if the memory is the same. A failure leaves the region as it was.
     *
     * @throws VerbsException with {@code BUSY} while windows are bound to it
     */
    void reregister(ProtectionDomain pd, MemorySegment memory, Set<Access> access);

    /**
     * Deregisters the region. Once this returns, the device never accesses the memory again. Requests that still use
     * the region's keys fail.
     *
     * @throws VerbsException with {@code BUSY} while windows are bound to it
     */
    @Override
    void close();
}

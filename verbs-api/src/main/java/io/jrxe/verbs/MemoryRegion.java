package io.jrxe.verbs;

import java.lang.foreign.MemorySegment;
import java.util.Set;

/** Memory that the device may use, with the keys that name it. */
public interface MemoryRegion extends AutoCloseable {
    /** Returns the memory. */
    MemorySegment memory();

    /** Returns the address by which work requests and peers name the first byte. */
    long address();

    /** Returns the key for local work requests. */
    int localKey();

    /** Returns the key for peers. */
    int remoteKey();

    /** Returns the rights granted. */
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

    /** Returns what a peer needs to reach this region. */
    default RemoteRegion remote() {
        return RemoteRegion.of(address(), length(), remoteKey());
    }

    /**
     * Changes the domain, memory and rights, and keeps the keys. The address stays if the memory is the same. A
     * failure leaves the region as it was.
     *
     * @throws VerbsException with {@code BUSY} while windows are bound to it
     */
    void reregister(ProtectionDomain pd, MemorySegment memory, Set<Access> access);

    /**
     * Deregisters. Once this returns the memory is never touched again, and requests that still name it fail.
     *
     * @throws VerbsException with {@code BUSY} while windows are bound to it
     */
    @Override
    void close();
}

package io.jrxe.memory;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.Access;
import java.lang.foreign.MemorySegment;

/** The memory that one QP may use: every access checks the key, the PD, the range and the access flags. */
public final class QpMemory {
    private final KeyTable keys;
    private final Pd pd;
    private final int qpNumber;

    public QpMemory(KeyTable keys, Pd pd, int qpNumber) {
        this.keys = keys;
        this.pd = pd;
        this.qpNumber = qpNumber;
    }

    /** The same QP's view for the buffers of an SRQ, which may be in another PD. */
    public QpMemory inPd(Pd other) {
        return new QpMemory(keys, other, qpNumber);
    }

    /** Checks every SGE, so that a request with a bad one fails before any of it is sent. */
    public void checkReadable(SgList list) throws MemoryFault {
        for (int i = 0; i < list.size(); i++) {
            keys.local(pd, list.key(i), list.address(i), list.bytes(i), AccessFlags.NONE);
        }
    }

    /** Copies {@code length} bytes, from {@code offset} in the message, into a packet. */
    public void gather(SgList list, long offset, MemorySegment packet, long packetOffset, int length)
            throws MemoryFault {
        copy(list, AccessFlags.NONE, offset, packet, packetOffset, length);
    }

    /** Copies {@code length} bytes of a packet to {@code offset} in the message. */
    public void scatter(SgList list, long offset, MemorySegment packet, long packetOffset, int length)
            throws MemoryFault {
        copy(list, AccessFlags.LOCAL_WRITE, offset, packet, packetOffset, length);
    }

    // rxe: copy_data
    private void copy(SgList list, int access, long offset, MemorySegment packet, long packetOffset, int length)
            throws MemoryFault {
        for (int i = 0; length > 0; i++) {
            if (offset >= list.bytes(i)) {
                offset -= list.bytes(i);
                continue;
            }
            int part = (int) Math.min(length, list.bytes(i) - offset);
            Mr mr = keys.local(pd, list.key(i), list.address(i), list.bytes(i), access);
            if (access == AccessFlags.LOCAL_WRITE) {
                mr.store(list.address(i) + offset, packet, packetOffset, part);
            } else {
                mr.load(list.address(i) + offset, packet, packetOffset, part, list.bytes(i) - offset - part);
            }
            offset = 0;
            packetOffset += part;
            length -= part;
        }
    }

    /** The MR or MW behind an rkey, checked for a range (rxe: check_rkey). */
    public KeyedMemory remote(int rkey, long address, long bytes, int access) throws MemoryFault {
        KeyedMemory memory = keys.remote(qpNumber, rkey);
        memory.check(pd, address, bytes, access);
        return memory;
    }

    /** The MR or MW behind an rkey, for a FLUSH of the whole region. */
    public KeyedMemory remoteWhole(int rkey, int access) throws MemoryFault {
        KeyedMemory memory = keys.remote(qpNumber, rkey);
        memory.check(pd, memory.address(), 0, access);
        return memory;
    }

    /** Binds the MW that {@code newKey} belongs to, to the first SGE of {@code range} (rxe: rxe_bind_mw). */
    public void bind(int newKey, int access, SgList range) throws MemoryFault {
        Mw mw = keys.windows().find(newKey >>> Byte.SIZE);
        if (mw == null) {
            throw new MemoryFault(Cause.of("The window for key 0x%x was closed before its turn came.", newKey));
        }
        if (range.totalBytes() == 0) {
            mw.bind(pd, qpNumber, newKey, access, null, 0, 0);
            return;
        }
        int needed = AccessFlags.of(Access.WINDOW_BIND)
                | (AccessFlags.allowRemoteWrites(access) ? AccessFlags.LOCAL_WRITE : 0);
        Mr mr = keys.local(pd, range.key(0), range.address(0), range.totalBytes(), needed);
        mw.bind(pd, qpNumber, newKey, access, mr, range.address(0), range.totalBytes());
    }

    /** Executes a LOCAL_INVALIDATE (rxe: rxe_invalidate_mw). */
    public void invalidateLocally(int rkey) throws MemoryFault {
        keys.windowToInvalidate(rkey).invalidate(pd);
    }

    /** Throws if a LOCAL_INVALIDATE names a type 2 window that another QP has bound. */
    public void checkNotBoundElsewhere(int rkey) throws MemoryFault {
        Mw mw = keys.windows().find(rkey >>> Byte.SIZE);
        if (mw != null && mw.key() == rkey) {
            mw.checkNotTiedToOtherThan(qpNumber);
        }
    }

    /** Invalidates the rkey in the IETH of a SEND (rxe: invalidate_rkey). */
    public void invalidateRemotely(int rkey) throws MemoryFault {
        Mw mw = keys.windowToInvalidate(rkey);
        mw.checkReachableThrough(qpNumber);
        mw.invalidate(pd);
    }
}

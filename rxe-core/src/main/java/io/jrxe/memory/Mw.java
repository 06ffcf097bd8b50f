package io.jrxe.memory;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryWindow;
import org.jspecify.annotations.Nullable;

/** A memory window: an rkey for part of an MR, granted and revoked by work requests. */
public final class Mw extends KeyedMemory {
    private final MemoryWindow.Type type;
    private @Nullable Mr region;
    /** The number of the QP that bound it. Only a type 2 window is tied to that. */
    private int qpNumber;

    Mw(Pd pd, int keyByte, MemoryWindow.Type type) {
        super(pd, keyByte);
        this.type = type;
    }

    public MemoryWindow.Type type() {
        return type;
    }

    boolean isTiedTo(int qp) {
        return type == MemoryWindow.Type.TYPE_2 && region != null && qpNumber == qp;
    }

    /** Throws unless the MW is bound, and if it is of type 2, bound through this QP (rxe: rxe_lookup_mw). */
    void checkReachableThrough(int qp) throws MemoryFault {
        if (region == null) {
            throw fault("is not bound: it never was, or it has been invalidated");
        }
        checkNotTiedToOtherThan(qp);
    }

    void checkNotTiedToOtherThan(int qp) throws MemoryFault {
        if (qp != qpNumber && isTiedTo(qpNumber)) {
            throw fault("was bound through another QP");
        }
    }

    /** Binds to a checked range of {@code target}, or unbinds if that is null (rxe: rxe_check_bind_mw). */
    void bind(Pd userPd, int qp, int newKey, int newRights, @Nullable Mr target, long start, long bytes)
            throws MemoryFault {
        boolean zeroBased = AccessFlags.has(newRights, Access.ZERO_BASED);
        if (userPd != pd) {
            throw fault("is in another protection domain than the QP");
        }
        if (type == MemoryWindow.Type.TYPE_1 && zeroBased) {
            throw fault("is of type 1, which cannot be zero-based");
        }
        if (type == MemoryWindow.Type.TYPE_2 && region != null) {
            throw fault("is still bound; invalidate it first");
        }
        if (type == MemoryWindow.Type.TYPE_2 && target == null) {
            throw fault("is of type 2, which cannot be bound to no bytes");
        }
        if (target != null && AccessFlags.has(target.access(), Access.ZERO_BASED)) {
            throw fault("cannot be bound to a zero-based region");
        }
        String obstacle = target == null ? null : target.backing().obstacleTo(newRights & ~AccessFlags.LOCAL_WRITE);
        if (obstacle != null) {
            throw fault("cannot be bound to this memory: " + obstacle);
        }
        unbind();
        keyByte = newKey & 0xFF;
        if (target != null) {
            retain(target);
            region = target;
            qpNumber = qp;
            map(target.backing(), start - target.address(), bytes, zeroBased ? 0 : start, newRights);
        }
    }

    /** rxe: rxe_check_invalidate_mw. */
    void invalidate(Pd userPd) throws MemoryFault {
        if (type == MemoryWindow.Type.TYPE_1) {
            throw fault("is of type 1, which is revoked by binding it to no bytes");
        }
        if (userPd != pd) {
            throw fault("is in another protection domain than the QP");
        }
        unbind();
    }

    void unbind() {
        if (region != null) {
            release(region);
            region = null;
            unmap();
        }
    }

    private MemoryFault fault(String predicate) {
        return new MemoryFault(Cause.of("The window with key 0x%x %s.", key(), predicate));
    }
}

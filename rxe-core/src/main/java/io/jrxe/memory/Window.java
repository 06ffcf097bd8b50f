package io.jrxe.memory;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryWindow;
import org.jspecify.annotations.Nullable;

/** A remote key to part of a region, granted and revoked by work requests. */
public final class Window extends Grant {
    private final MemoryWindow.Type type;
    private @Nullable Region region;
    /** The number of the QP that bound it. Only a type 2 window is tied to that. */
    private int qpNumber;

    Window(Domain domain, int keyByte, MemoryWindow.Type type) {
        super(domain, keyByte);
        this.type = type;
    }

    public MemoryWindow.Type type() {
        return type;
    }

    boolean isTiedTo(int qp) {
        return type == MemoryWindow.Type.TYPE_2 && region != null && qpNumber == qp;
    }

    void checkReachableThrough(int qp) throws MemoryFault {
        if (region == null) {
            throw fault("is not bound: it never was, or it has been invalidated");
        }
        if (type == MemoryWindow.Type.TYPE_2 && qp != qpNumber) {
            throw fault("was bound through another QP");
        }
    }

    /** Binds to a range of {@code target} that has been checked, or with none unbinds. */
    void bind(Domain user, int qp, int newKey, int newRights, @Nullable Region target, long start, long bytes)
            throws MemoryFault {
        boolean zeroBased = Rights.has(newRights, Access.ZERO_BASED);
        if (user != domain) {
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
        if (target != null && Rights.has(target.rights, Access.ZERO_BASED)) {
            throw fault("cannot be bound to a zero-based region");
        }
        unbind();
        keyByte = newKey & 0xFF;
        if (target != null) {
            hold(target);
            region = target;
            qpNumber = qp;
            memory = target.memory.asSlice(start - target.address, bytes);
            address = zeroBased ? 0 : start;
            rights = newRights;
        }
    }

    void invalidate(Domain user) throws MemoryFault {
        if (type == MemoryWindow.Type.TYPE_1) {
            throw fault("is of type 1, which is revoked by binding it to no bytes");
        }
        if (user != domain) {
            throw fault("is in another protection domain than the QP");
        }
        unbind();
    }

    void unbind() {
        if (region != null) {
            letGo(region);
            region = null;
            memory = NO_MEMORY;
        }
    }

    private MemoryFault fault(String predicate) {
        return new MemoryFault(Cause.of("The window with key 0x%x %s.", key(), predicate));
    }
}

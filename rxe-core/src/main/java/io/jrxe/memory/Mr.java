package io.jrxe.memory;

import io.jrxe.verbs.Access;

/** A memory region. Its lkey and rkey are the same. */
public final class Mr extends KeyedMemory {
    Mr(Pd pd, int keyByte) {
        super(pd, keyByte);
    }

    /** Throws unless any memory can be registered with these access flags (Linux: ib_check_mr_access). */
    public static void checkAccess(int access) {
        if (AccessFlags.allowRemoteWrites(access) && !AccessFlags.has(access, Access.LOCAL_WRITE)) {
            throw new IllegalArgumentException(
                    "Cannot register this memory: REMOTE_WRITE and REMOTE_ATOMIC need LOCAL_WRITE. Add it.");
        }
    }

    /** Throws unless a backing can be registered at this address with these access flags. */
    public static void checkUsable(Backing backing, long address, int access) {
        checkAccess(access);
        String obstacle = backing.obstacleTo(access);
        if (backing.length() > 0 && Long.compareUnsigned(address + backing.length() - 1, address) < 0) {
            obstacle = "its addresses would wrap around. Choose a lower address";
        }
        if (obstacle != null) {
            throw new IllegalArgumentException("Cannot register this memory: " + obstacle + ".");
        }
    }

    /** Sets the PD, the memory and the access flags, which must have passed {@link #checkUsable}. */
    public void setMemory(Pd owner, Backing backing, long address, int access) {
        retain(owner);
        release(pd);
        pd = owner;
        map(backing, 0, backing.length(), address, access);
    }

    @Override
    protected void cleanUp() {
        unmap();
    }
}

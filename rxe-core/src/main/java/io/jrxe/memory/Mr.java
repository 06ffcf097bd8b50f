package io.jrxe.memory;

import io.jrxe.verbs.Access;
import java.lang.foreign.MemorySegment;

/** Registered memory. Its local and remote keys are the same. */
public final class Mr extends KeyedMemory {
    /** Never started: memory that this thread could use is not confined to another. */
    private static final Thread OTHER_THREAD = new Thread(() -> {}, "jrxe-never-started");

    Mr(Pd pd, int keyByte) {
        super(pd, keyByte);
    }

    /** Refuses memory on which the device could not honour these rights. */
    public static void checkUsable(MemorySegment memory, long address, int rights) {
        if (!memory.scope().isAlive()) {
            throw refusal("its arena is closed", "Keep the arena open while the region is");
        }
        if (!memory.isAccessibleBy(OTHER_THREAD)) {
            throw refusal(
                    "it belongs to a confined arena, and the device's thread must reach it", "Use Arena.ofShared()");
        }
        if (AccessFlags.allowRemoteWrites(rights) && !AccessFlags.has(rights, Access.LOCAL_WRITE)) {
            throw refusal("REMOTE_WRITE and REMOTE_ATOMIC need LOCAL_WRITE", "Add it");
        }
        if (memory.isReadOnly() && AccessFlags.has(rights, Access.LOCAL_WRITE)) {
            throw refusal("it is read-only", "Leave out LOCAL_WRITE");
        }
        if (!memory.isNative() && AccessFlags.has(rights, Access.REMOTE_ATOMIC)) {
            throw refusal("REMOTE_ATOMIC needs memory outside the Java heap", "Allocate it from Arena.ofShared()");
        }
        if (!memory.isMapped() && AccessFlags.has(rights, Access.FLUSH_PERSISTENT)) {
            throw refusal("FLUSH_PERSISTENT needs a mapped file", "Map one with FileChannel.map, or use FLUSH_GLOBAL");
        }
        if (memory.byteSize() > 0 && Long.compareUnsigned(address + memory.byteSize() - 1, address) < 0) {
            throw refusal("its addresses would wrap around", "Choose a lower address");
        }
    }

    private static IllegalArgumentException refusal(String cause, String remedy) {
        return new IllegalArgumentException("Cannot register this memory: " + cause + ". " + remedy + ".");
    }

    /** Sets what the key stands for, which {@link #checkUsable} has passed. */
    public void setMemory(Pd owner, MemorySegment newMemory, long newAddress, int newRights) {
        retain(owner);
        release(pd);
        pd = owner;
        memory = newMemory;
        address = newAddress;
        rights = newRights;
    }

    @Override
    protected void cleanUp() {
        memory = NO_MEMORY;
    }
}

package io.jrxe.memory;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The write of a range of registered memory to its storage. It blocks, so it must run without the device's lock. */
public final class StorageSync {
    /** Runs syncs, and reports each result under the device's lock. */
    public interface Runner {
        /** {@code done} is given null, or why the sync failed. It is never called before this returns. */
        void start(StorageSync sync, Consumer<@Nullable MemoryFault> done);
    }

    private final int key;
    private final Backing backing;
    private final long offset;
    private final long bytes;

    StorageSync(int key, Backing backing, long offset, long bytes) {
        this.key = key;
        this.backing = backing;
        this.offset = offset;
        this.bytes = bytes;
    }

    /** Returns null, or why the range may not have reached its storage. */
    public @Nullable MemoryFault run() {
        try {
            backing.sync(offset, bytes);
            return null;
        } catch (Backing.GoneException e) {
            return MemoryFault.gone(key, e);
        }
    }
}

package io.jrxe.daemon.memory;

import java.util.Comparator;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The ranges that one process has registered, so that those which it unmaps can be found. */
public final class Registrations {
    private record Key(long start, long serial) {}

    private final NavigableMap<Key, RegisteredBacking> byStart =
            new TreeMap<>(Comparator.comparingLong(Key::start).thenComparingLong(Key::serial));
    private final MemoryBatch batch;
    private final ProcessMemory memory;
    private long serial;
    private long longest;

    public Registrations(MemoryBatch batch, ProcessMemory memory) {
        this.batch = batch;
        this.memory = memory;
    }

    /** The range must not reach beyond the positive addresses. */
    public ProcessBacking register(long start, long length, boolean onDemand) {
        if (onDemand) {
            return new OnDemandBacking(batch, memory, start, length);
        }
        var backing = new RegisteredBacking(this, ++serial, batch, memory, start, length);
        byStart.put(new Key(start, serial), backing);
        longest = Math.max(longest, length);
        return backing;
    }

    void remove(RegisteredBacking backing) {
        byStart.remove(new Key(backing.start, backing.serial));
    }

    public void onUnmapping(long start, long length) {
        if (start < 0 || length <= 0 || start + length < 0) {
            return;
        }
        for (RegisteredBacking backing : byStart.subMap(new Key(start - longest, 0), new Key(start + length, 0))
                .values()) {
            if (backing.start + backing.length() > start) {
                backing.onUnmapped(start, start + length);
            }
        }
    }
}

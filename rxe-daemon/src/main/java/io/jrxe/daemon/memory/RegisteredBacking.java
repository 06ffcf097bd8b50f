package io.jrxe.daemon.memory;

import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Memory that Linux would pin. Once the program unmaps a part, data for it is dropped, just as it would land unseen in
 * the pinned page. That part's old content is gone, so reading it fails.
 */
public final class RegisteredBacking extends ProcessBacking {
    /** Beyond this many, the gaps between the holes count as unmapped too. */
    private static final int MAX_HOLES = 4096;

    private final Registrations registrations;
    final long serial;

    /** The end of each unmapped part, by its start. They do not touch. */
    private @Nullable NavigableMap<Long, Long> holes;

    RegisteredBacking(
            Registrations registrations,
            long serial,
            MemoryBatch batch,
            ProcessMemory memory,
            long start,
            long length) {
        super(batch, memory, start, length);
        this.registrations = registrations;
        this.serial = serial;
    }

    void onUnmapped(long from, long to) {
        if (holes == null) {
            holes = new TreeMap<>();
        }
        if (holes.size() == MAX_HOLES) {
            from = Math.min(from, holes.firstKey());
            to = Math.max(to, holes.lastKey());
        }
        for (var hole = holes.floorEntry(to); hole != null && hole.getValue() >= from; hole = holes.floorEntry(to)) {
            from = Math.min(from, hole.getKey());
            to = Math.max(to, hole.getValue());
            holes.remove(hole.getKey());
        }
        holes.put(from, to);
    }

    private boolean touchesHole(long address, int bytes) {
        Map.Entry<Long, Long> hole = holes == null ? null : holes.lowerEntry(address + bytes);
        return hole != null && hole.getValue() > address;
    }

    @Override
    public void load(long offset, MemorySegment target, long targetOffset, int bytes, long following)
            throws GoneException {
        long address = start + offset;
        if (touchesHole(address, bytes)
                || !batch.load(
                        memory, address, target, targetOffset, bytes, following, /* despiteProtection= */ true)) {
            throw new GoneException("the program has unmapped 0x%x, or has ended".formatted(address));
        }
    }

    @Override
    void store(long address, MemorySegment source, long sourceOffset, int bytes, boolean isOrdered) {
        for (int done = 0, part; done < bytes; done += part) {
            part = holes == null ? bytes : Math.min(bytes - done, ProcessMemory.bytesLeftInPage(address + done));
            if (touchesHole(address + done, part)) {
                memory.warnOfDroppedWrite(address + done);
            } else {
                batch.store(memory, address + done, source, sourceOffset + done, part, isOrdered);
            }
        }
    }

    @Override
    public void close() {
        registrations.remove(this);
        super.close();
    }
}

package io.jrxe.memory;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.WorkRequest;
import java.lang.foreign.MemorySegment;

/** The scatter/gather list of a work request. Keys are looked up on each use, so a closed region is never touched. */
public final class SgList {
    public static final int WRITABLE = AccessFlags.of(Access.LOCAL_WRITE);

    private static final int WORDS = 3;

    private long[] words = new long[WORDS];
    private int count;
    private long totalBytes;

    /** Takes a request's buffers, less the empty ones, whose keys mean nothing. */
    public void copyFrom(WorkRequest<?> request) {
        start(request.entryCount());
        for (int i = 0; i < request.entryCount(); i++) {
            add(request.entryAddress(i), request.entryLength(i), request.entryKey(i));
        }
    }

    public void copyFrom(SgList other) {
        start(other.count);
        for (int i = 0; i < other.count; i++) {
            add(other.address(i), other.bytes(i), other.key(i));
        }
    }

    private void start(int entries) {
        if (words.length < entries * WORDS) {
            words = new long[entries * WORDS];
        }
        count = 0;
        totalBytes = 0;
    }

    private void add(long address, long bytes, int key) {
        if (bytes > 0) {
            words[count * WORDS] = address;
            words[count * WORDS + 1] = bytes;
            words[count * WORDS + 2] = key;
            count++;
            totalBytes += bytes;
        }
    }

    public long totalBytes() {
        return totalBytes;
    }

    /** Checks every entry, so that a request with a bad one fails before any of it is sent. */
    public void check(KeyTable keys, Pd pd, int rights) throws MemoryFault {
        for (int i = 0; i < count; i++) {
            keys.local(pd, key(i), address(i), bytes(i), rights);
        }
    }

    /** Copies {@code length} bytes, from {@code offset} in the message, into a packet. */
    public void gather(KeyTable keys, Pd pd, long offset, MemorySegment packet, long packetOffset, int length)
            throws MemoryFault {
        transfer(keys, pd, AccessFlags.NONE, offset, packet, packetOffset, length);
    }

    /** Copies {@code length} bytes of a packet to {@code offset} in the message. */
    public void scatter(KeyTable keys, Pd pd, long offset, MemorySegment packet, long packetOffset, int length)
            throws MemoryFault {
        transfer(keys, pd, WRITABLE, offset, packet, packetOffset, length);
    }

    private void transfer(
            KeyTable keys, Pd pd, int rights, long offset, MemorySegment packet, long packetOffset, int length)
            throws MemoryFault {
        for (int i = 0; length > 0; i++) {
            if (offset >= bytes(i)) {
                offset -= bytes(i);
                continue;
            }
            int part = (int) Math.min(length, bytes(i) - offset);
            Mr region = keys.local(pd, key(i), address(i), bytes(i), rights);
            if (rights == WRITABLE) {
                region.store(address(i) + offset, packet, packetOffset, part);
            } else {
                region.load(address(i) + offset, packet, packetOffset, part);
            }
            offset = 0;
            packetOffset += part;
            length -= part;
        }
    }

    long address(int entry) {
        return words[entry * WORDS];
    }

    private long bytes(int entry) {
        return words[entry * WORDS + 1];
    }

    int key(int entry) {
        return (int) words[entry * WORDS + 2];
    }
}

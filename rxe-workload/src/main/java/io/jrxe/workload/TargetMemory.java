package io.jrxe.workload;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Memory that one queue pair's requests act on, so that its content follows from their order. */
final class TargetMemory {
    /** Unregistered bytes on both sides. */
    private static final int MARGIN = 16;

    final int size;
    final MemoryRegion region;
    /** The same bytes under a key that grants nothing. */
    final MemoryRegion withoutRights;

    private final MemorySegment withMargins;
    private final byte[] initial;
    private final byte[] planned;
    private final List<PlannedRequest> requests;
    private int confirmed;

    TargetMemory(Harness harness, ProtectionDomain pd, int size, List<PlannedRequest> requests) {
        this.size = size;
        this.requests = requests;
        initial = harness.random.bytes(size + 2 * MARGIN);
        planned = Arrays.copyOfRange(initial, MARGIN, MARGIN + size);
        withMargins = Arena.ofAuto().allocate(initial.length, Long.BYTES).copyFrom(MemorySegment.ofArray(initial));
        MemorySegment memory = withMargins.asSlice(MARGIN, size);
        long address = harness.random.pick(List.of(0L, 0xFFFF_FF00L, 0x7F00_0000_1000L, Long.MAX_VALUE - 255));
        Set<Access> rights = EnumSet.complementOf(EnumSet.of(Access.ZERO_BASED, Access.FLUSH_PERSISTENT));
        region = harness.objects.create(() -> pd.register(memory, address, rights), pd);
        withoutRights = harness.objects.create(() -> pd.register(memory, address, Set.of()), pd);
    }

    /** What a range holds once the requests planned so far have run. */
    byte[] plannedAt(int offset, int length) {
        return Arrays.copyOfRange(planned, offset, offset + length);
    }

    void planStore(PlannedRequest request, byte[] bytes) {
        request.stored = bytes;
        System.arraycopy(bytes, 0, planned, request.offset, bytes.length);
    }

    /** A READ may be answered late, or again, and so see later stores, unless a fence holds them back. */
    void checkRead(PlannedRequest read, byte[] actual) {
        int end = read.index() + 1;
        while (end < requests.size() && !requests.get(end).wr.fenced()) {
            end++;
        }
        int at = firstUnexplained(read.data, actual, read.offset, requests.subList(read.index() + 1, end));
        Check.that(at < 0, "Byte %d of %s is wrong.", at, read);
    }

    /** On RC, proof that one request has run is proof that all before it have. */
    void checkExecutedThrough(PlannedRequest last) {
        for (; confirmed <= last.index(); confirmed++) {
            checkStored(requests.get(confirmed), confirmed + 1);
        }
    }

    /** Checks that a request's bytes are there, unless one from index {@code firstRival} on has replaced them. */
    void checkStored(PlannedRequest request, int firstOverwriter) {
        if (request.stored.length > 0) {
            byte[] actual = withMargins
                    .asSlice(MARGIN + request.offset, request.stored.length)
                    .toArray(ValueLayout.JAVA_BYTE);
            int at = firstUnexplained(
                    request.stored, actual, request.offset, requests.subList(firstOverwriter, requests.size()));
            Check.that(at < 0, "Byte %d of %s is not in place, though a completion says so.", at, request);
        }
    }

    /** The memory must match a prefix of the requests that includes the confirmed ones. The next may be partly done. */
    void checkFinalInOrder() {
        byte[] actual = withMargins.toArray(ValueLayout.JAVA_BYTE);
        byte[] state = initial.clone();
        int at = 0;
        for (int done = 0; done <= requests.size(); done++) {
            boolean nextMayExecute = done < requests.size()
                    && requests.get(done).posted
                    && !requests.get(done).blocksLaterRequests();
            if (done >= confirmed) {
                at = firstUnexplained(state, actual, -MARGIN, requests.subList(done, nextMayExecute ? done + 1 : done));
            }
            if (at < 0 || !nextMayExecute) {
                break;
            }
            PlannedRequest next = requests.get(done);
            System.arraycopy(next.stored, 0, state, MARGIN + next.offset, next.stored.length);
        }
        Check.that(at < 0, "No prefix of the requests explains byte %d of %s.", at - MARGIN, region);
    }

    /** After loss on UC any packet may be missing, but every changed byte must come from a request. */
    void checkFinalInAnyOrder() {
        int at = firstUnexplained(initial, withMargins.toArray(ValueLayout.JAVA_BYTE), -MARGIN, requests);
        Check.that(at < 0, "No request explains byte %d of %s.", at - MARGIN, region);
    }

    private static int firstUnexplained(byte[] expected, byte[] actual, int offset, List<PlannedRequest> others) {
        if (Arrays.equals(expected, actual)) {
            return -1;
        }
        PlannedRequest lastWriter = null;
        for (int i = 0; i < actual.length; i++) {
            if (actual[i] != expected[i] && (lastWriter == null || !lastWriter.stores(offset + i, actual[i]))) {
                lastWriter = writerOf(offset + i, actual[i], others);
                if (lastWriter == null) {
                    return i;
                }
            }
        }
        return -1;
    }

    private static @Nullable PlannedRequest writerOf(int at, byte value, List<PlannedRequest> candidates) {
        for (PlannedRequest request : candidates.reversed()) {
            if (request.posted && request.stores(at, value)) {
                return request;
            }
        }
        return null;
    }
}

package io.jrxe.tools.explain.analysis;

import io.jrxe.verbs.Mtu;
import io.jrxe.wire.Psn;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks which request PSNs of one direction the capture has shown. A position is a PSN unwrapped to 64 bits.
 *
 * <p>A READ takes one PSN for each response packet (rxe: read_reply). Until the MTU is known, its last PSN is unknown:
 * it has an open end. So has a GSO frame whose later packets the snap length cut off.
 */
final class PsnSpace {
    /** The length of an open-ended request whose size is unknown too. */
    static final long ANY_LENGTH = Long.MAX_VALUE;

    private static final long CLOSED = -1;

    private final PsnRanges holes;
    private long next;
    private long openStart;
    private long openLength = CLOSED;
    private @Nullable ReadPsnSpan firstReadSpan;

    /** How many PSNs the requester reserved for a READ. This reveals the requester's MTU. */
    record ReadPsnSpan(long messageBytes, long packets) {
        Optional<Mtu> mtu() {
            return Stream.of(Mtu.values())
                    .filter(mtu -> excessOver(mtu.bytes()) == 0)
                    .findFirst();
        }

        long excessOver(int mtu) {
            return packets - Psn.packetsFor(messageBytes, mtu);
        }
    }

    PsnSpace(MemoryQuota quota) {
        holes = new PsnRanges(quota);
    }

    void startAt(long position) {
        next = position;
        openLength = CLOSED;
    }

    /** The position after the highest seen. */
    long next() {
        return next;
    }

    boolean isOpen() {
        return openLength != CLOSED;
    }

    /** Closes an open READ, if the MTU has become known. */
    void resolveOpenEnd(int mtu) {
        if (isOpen() && openLength != ANY_LENGTH && mtu != ConnectionSide.UNKNOWN) {
            next = Math.max(next, openStart + Psn.packetsFor(openLength, mtu));
            openLength = CLOSED;
        }
    }

    /** A response shows that an open end lies no earlier than here. */
    void extendOpenEnd(long end) {
        if (isOpen()) {
            next = Math.max(next, end);
        }
    }

    /** Records positions at or after {@link #next}. Returns how many were skipped before them. */
    long advance(long from, long to) {
        ReadPsnSpan span = isOpen() && openLength != ANY_LENGTH ? new ReadPsnSpan(openLength, from - openStart) : null;
        boolean endsRead = span != null && span.mtu().isPresent();
        if (endsRead && firstReadSpan == null) {
            firstReadSpan = span;
        }
        long skipped = endsRead || openLength == ANY_LENGTH ? 0 : from - next;
        holes.append(from - skipped, from);
        next = to;
        openLength = CLOSED;
        return skipped;
    }

    void leaveOpen(long start, long messageBytes) {
        openStart = start;
        openLength = messageBytes;
    }

    /** Records positions that start below {@link #next}. Returns how many of them had been skipped. */
    long fill(long from, long to) {
        next = Math.max(next, to);
        return holes.remove(from, to);
    }

    /** Removes the skipped positions below {@code end}, and returns how many they were. */
    long takeHolesBelow(long end) {
        return holes.removeBelow(end);
    }

    /** How many positions in a row were skipped, from this one on. */
    long holeAt(long position) {
        return holes.lengthFrom(position);
    }

    long evictedHoles() {
        return holes.evicted();
    }

    @Nullable
    ReadPsnSpan firstReadSpan() {
        return firstReadSpan;
    }

    void release() {
        holes.release();
    }
}

package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.tools.capture.FrameTime;
import io.jrxe.tools.explain.analysis.RequestRecord.RemoteRange;
import io.jrxe.verbs.Mtu;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Psn;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a new request whose PSN belongs to the READ before it. A READ takes one PSN for each response packet, and the
 * responder takes any other request with one of them for a duplicate (rxe: check_psn).
 */
final class PsnReuseDetector {
    /** The READ that reaches furthest. */
    private @Nullable Read read;

    private @Nullable Reuse first;
    /** While the MTU is unknown, the request that follows its READ most closely. */
    private @Nullable Reuse suspect;
    /** A second copy of a request that has been judged is a true resend. */
    private long lastJudged = Long.MIN_VALUE;

    record Read(FrameTime at, long position, RemoteRange range) {
        long end(int mtu) {
            return position
                    + Psn.packetsFor(range.length(), mtu == ConnectionSide.UNKNOWN ? Packet.MAX_PAYLOAD_BYTES : mtu);
        }
    }

    record Reuse(FrameTime at, long position, Opcode.Kind kind, Read read) {
        /** How many PSNs the requester counted for the READ. */
        long counted() {
            return position - read.position;
        }

        private boolean isCloserThan(Reuse other) {
            return read.range.length() * other.counted() > other.read.range.length() * counted();
        }
    }

    /** Returns the reuse if the packet is known by now to be one. {@code mtu} may be unknown. */
    @Nullable
    Reuse onRequest(CapturedPacket captured, RequestRecord request, int mtu) {
        long position = request.position();
        Opcode.Kind kind = request.opcode().kind();
        Reuse found = null;
        if (read != null && position >= read.position && position > lastJudged) {
            boolean inside = position < read.end(mtu);
            boolean maybeInside = mtu == ConnectionSide.UNKNOWN && position < read.end(Mtu.MTU_256.bytes());
            if ((inside || maybeInside) && !repeats(read, request)) {
                var reuse = new Reuse(captured.at(), position, kind, read);
                lastJudged = position;
                if (inside) {
                    found = reuse;
                    first = first == null ? reuse : first;
                } else if (suspect == null || reuse.isCloserThan(suspect)) {
                    suspect = reuse;
                }
            }
        }
        if (kind == Opcode.Kind.READ && request.target() != null) {
            var next = new Read(captured.at(), position, request.target());
            read = read == null || next.end(mtu) > read.end(mtu) ? next : read;
        }
        return found;
    }

    /** Whether the request asks again for the READ from some packet on. The READ may itself be such a part. */
    private static boolean repeats(Read read, RequestRecord request) {
        RemoteRange asked = request.target();
        if (request.opcode().kind() != Opcode.Kind.READ) {
            return false;
        }
        if (asked == null) {
            return true;
        }
        long packets = request.position() - read.position;
        return asked.key() == read.range.key()
                && Stream.of(Mtu.values())
                        .mapToLong(mtu -> packets * mtu.bytes())
                        .filter(offset -> offset == 0 || offset < read.range.length())
                        .anyMatch(offset -> asked.address() == read.range.address() + offset
                                || offset + asked.length() == read.range.length());
    }

    /** Forgets the READ, because the PSNs start anew. */
    void restart() {
        read = null;
        lastJudged = Long.MIN_VALUE;
    }

    /** The first reuse, given the responder's MTU. */
    @Nullable
    Reuse firstReuse(int mtu) {
        boolean confirmed = suspect != null && suspect.position < suspect.read.end(mtu);
        return suspect != null && confirmed && (first == null || suspect.position < first.position) ? suspect : first;
    }
}

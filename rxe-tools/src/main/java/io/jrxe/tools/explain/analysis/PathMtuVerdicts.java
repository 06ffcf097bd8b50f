package io.jrxe.tools.explain.analysis;

import io.jrxe.verbs.Mtu;
import io.jrxe.wire.Psn;
import java.util.Optional;

/**
 * The verdicts for a path that drops long packets, for a requester that resends in vain. A capture before the narrow
 * link shows long packets that have no effect, and a capture after it shows only the short ones.
 */
final class PathMtuVerdicts {
    /** A longer gap is more likely a wrong PSN than a run of long packets. */
    private static final int MAX_GAP_PSNS = 4096;

    private final ConnectionSide requester;
    private final RequestStream stream;
    private final Unanswered unanswered;

    /** Long packets that a stream cannot get past. {@code bytes} is an upper bound if the MTU is unknown. */
    private record Stuck(ConnectionSide from, boolean readResponses, int bytes) {
        static Stuck of(ConnectionSide requester) {
            PathMtuEvidence lengths = requester.stream.lengths;
            long oldestRead = lengths.responses.lowestResent();
            return oldestRead != Long.MAX_VALUE && oldestRead <= lengths.requests.lowestResent()
                    ? new Stuck(requester.peer(), true, lengths.responses.longestResent())
                    : new Stuck(requester, false, lengths.requests.longestResent());
        }

        boolean isJumbo() {
            return bytes > PacketLengths.MAX_NON_JUMBO_BYTES;
        }

        /** Whether nothing as long has arrived in this direction, and a smaller path MTU would shorten it. */
        boolean isLongestYet() {
            RequestStream reads = from.peer().stream;
            int delivered = Math.max(
                    from.stream.lengths.requests.sizeClassBefore(from.stream.acknowledged()),
                    reads.lengths.deliveredResponseClass(reads.acknowledged(), reads.responseMtu()));
            return PacketLengths.sizeClass(bytes) > delivered;
        }

        boolean isFirstJumbo() {
            return isJumbo() && isLongestYet();
        }
    }

    PathMtuVerdicts(ConnectionSide requester, Unanswered unanswered) {
        this.requester = requester;
        this.stream = requester.stream;
        this.unanswered = unanswered;
    }

    /** Whether the requester's resends are stuck on jumbo frames, of which none has arrived yet. */
    static boolean isStuckOnFirstJumbo(ConnectionSide requester) {
        return Stuck.of(requester).isFirstJumbo();
    }

    /**
     * Whether the capture has only the ends of several messages, or several copies of one end. A requester that resends
     * just the missing packets shows few resends there.
     */
    static boolean showsOnlyMessageEnds(RequestStream stream) {
        return !stream.lengths.sawFullPacket()
                && stream.lengths.gapsInsideMessages() > 0
                && stream.lengths.gapsInsideMessages() + stream.resends.unanswered.rounds() > 2
                && ((stream.oldestGap() > 0 && stream.gapReported) || lacksStart(stream));
    }

    /** Without a handshake, only a NAK shows that packets before the first one are missing. */
    private static boolean lacksStart(RequestStream stream) {
        int before = Psn.distance(stream.strayPsn, stream.firstPsn());
        return stream.strayPsn != ConnectionSide.UNKNOWN
                && !stream.hasProgressed()
                && before > 0
                && before <= MAX_GAP_PSNS;
    }

    /** The verdict for an ICMP "packet too big". */
    Optional<Verdict> reported(String evidence) {
        return tooBig("", Stuck.of(requester), evidence);
    }

    /** The verdict for requests that never reach the capture. */
    Optional<Verdict> ofMissingPackets() {
        long gap = stream.oldestGap();
        if (stream.lengths.gapsInsideMessages() > 0 && (gap > 0 || lacksStart(stream))) {
            return missing(
                    stream.resends.areUnanswered() ? "" : "probably ",
                    "Each time the short end of a message arrives, and the full packets before it do not.");
        }
        return gap > 0 && gap <= MAX_GAP_PSNS
                ? missing(
                        "probably ",
                        "Each time later packets arrive, and that PSN does not. A requester that skips PSNs looks the same.")
                : Optional.empty();
    }

    private Optional<Verdict> missing(String qualifier, String evidence) {
        return tooBig(qualifier, new Stuck(requester, false, 0), evidence);
    }

    /** The verdict for long requests that are not acknowledged, and long responses that are asked for again. */
    Optional<Verdict> ofIneffectivePackets() {
        Stuck stuck = Stuck.of(requester);
        RequestStream reverse = requester.peer().stream;
        boolean reverseFails = reverse.resends.areUnanswered() || reverse.resends.alreadyAcked.rounds() > 1;
        if (!reverseFails
                && reverse.hasProgressedSince(unanswered.sinceNanos())
                && (stuck.isJumbo() || stuck.isLongestYet())) {
            return tooBig("", stuck, "Meanwhile short packets get through in both directions.");
        }
        if (stuck.isLongestYet() && (stuck.readResponses ? stream.hasSkippedResponses() : stream.gapReported)) {
            return tooBig("", stuck, "Short packets arrive, but no long one has.");
        }
        boolean peerWasThere =
                stream.lastResponse != null || reverse.hasProgressed() || requester.connection.handshake.wasAccepted();
        return stuck.isFirstJumbo() && peerWasThere && (!reverseFails || isStuckOnFirstJumbo(requester.peer()))
                ? tooBig(
                        "probably ",
                        stuck,
                        "No packet this long has arrived in that direction. A peer that failed just then, or that"
                                + " ignores the QP number, looks the same.")
                : Optional.empty();
    }

    private Optional<Verdict> tooBig(String qualifier, Stuck stuck, String evidence) {
        String packets = stuck.readResponses
                ? "long READ responses"
                : stuck.bytes > Mtu.MTU_256.bytes() ? "packets of " + TextFormat.bytes(stuck.bytes) : "long packets";
        boolean jumbo = stuck.isJumbo() || stuck.from.mtu > Mtu.MTU_1024.bytes();
        return unanswered.verdict(
                Finding.TOO_BIG,
                "path MTU %stoo large: %s do not reach %s".formatted(qualifier, packets, stuck.from.peer()),
                evidence,
                jumbo
                        ? "Lower the QPs' path MTU to 1024, or enable jumbo frames along the whole path."
                        : "Lower the QPs' path MTU, or raise the MTU of the smallest link or tunnel on the path.");
    }
}

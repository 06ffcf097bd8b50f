package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.verbs.QpType;
import org.jspecify.annotations.Nullable;

/**
 * Pairs the two directions of a connection. A BTH has only the destination QPN, so without the CM handshake each
 * direction starts as a separate half. Two halves are paired when a response in one carries a PSN that the other has
 * used.
 */
final class QpPairing {
    /**
     * How far a packet's PSN may be from a half's and still match. The capture may have missed the packets between
     * them.
     */
    private static final int MAX_PSN_DISTANCE = 256;

    private static final long GUESS_COST = 4L * MAX_PSN_DISTANCE;
    private static final long NO_MATCH = Long.MAX_VALUE;

    private QpPairing() {}

    /**
     * Whether to search for the other half. That is done at a half's first request and first response, and whenever its
     * packet count is a power of two.
     */
    static boolean shouldSearch(ConnectionSide receiver, CapturedPacket captured) {
        return !streamOf(receiver, captured).hasStarted()
                || Long.bitCount(receiver.connection.total(Metric.PACKETS)) == 1;
    }

    /**
     * Returns the candidate that best matches the packet, or null.
     *
     * @param candidates some receivers between the packet's addresses whose QP number is unknown
     * @param known the packet's receiver, if the packet already belongs to a half
     */
    static @Nullable ConnectionSide bestMatch(
            Iterable<ConnectionSide> candidates, CapturedPacket captured, @Nullable ConnectionSide known) {
        ConnectionSide best = null;
        long bestCost = NO_MATCH;
        for (ConnectionSide candidate : candidates) {
            long matchCost =
                    canJoin(candidate.connection, captured, known) ? matchCost(candidate, captured, known) : NO_MATCH;
            if (matchCost < bestCost) {
                best = candidate;
                bestCost = matchCost;
            }
            if (bestCost == 0) {
                break;
            }
        }
        return best;
    }

    private static boolean canJoin(
            TrackedConnection candidate, CapturedPacket captured, @Nullable ConnectionSide known) {
        boolean reliable = captured.packet().opcode().service() == QpType.RC;
        if (reliable != (candidate.transport == ConnectionReport.Transport.RC)) {
            return false;
        }
        return known == null
                || (known.connection != candidate
                        && !(known.connection.handshake.wasSeen() && candidate.handshake.wasSeen()));
    }

    /**
     * Returns 0 for a certain match. The PSN distance counts most. An equal UDP source port in both directions breaks a
     * tie.
     */
    private static long matchCost(ConnectionSide candidate, CapturedPacket captured, @Nullable ConnectionSide known) {
        int portCost = candidate.sourcePort == captured.datagram().sourcePort() ? 0 : 1;
        RequestStream stream = streamOf(candidate, captured);
        long distance = stream.distanceTo(captured.packet().psn());
        if (distance <= MAX_PSN_DISTANCE) {
            return 2 * distance + portCost;
        }
        boolean plausible = known == null
                ? !stream.hasStarted() && hasNoKnownPsn(candidate.connection)
                // One half has only requests and the other only responses: they disagree on the starting PSN.
                : streamOf(known, captured).isResendingWithoutResponse() && stream.hasOnlyResponses();
        return plausible ? GUESS_COST + portCost : NO_MATCH;
    }

    /** UC has no responses, and the capture may lack the CM message that announces the starting PSN. */
    private static boolean hasNoKnownPsn(TrackedConnection connection) {
        CmHandshake handshake = connection.handshake;
        return connection.transport == ConnectionReport.Transport.UC
                || (handshake.wasSeen() && (handshake.wasAccepted() || handshake.requests.rounds() == 0));
    }

    private static RequestStream streamOf(ConnectionSide receiver, CapturedPacket captured) {
        return captured.packet().opcode().isResponse() ? receiver.stream : receiver.peer().stream;
    }
}

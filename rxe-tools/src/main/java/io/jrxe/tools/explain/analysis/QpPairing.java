package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.verbs.QpType;
import org.jspecify.annotations.Nullable;

/**
 * Decides which two directions are one connection. An RC packet names only its receiver's QP, so without the handshake
 * they are separate halves, until a response carries a PSN that the other half has used.
 */
final class QpPairing {
    private static final int MAX_CANDIDATES = 2048;
    /** How far from a half's PSNs a packet may lie and still join it: a capture can start or drop anywhere. */
    private static final int MAX_PSN_DISTANCE = 256;

    private static final long GUESS_COST = 4L * MAX_PSN_DISTANCE;
    private static final long NO_MATCH = Long.MAX_VALUE;

    private QpPairing() {}

    /** A half looks for its other half when it shows a new kind of packet, and otherwise ever more rarely. */
    static boolean shouldSearch(ConnectionSide receiver, CapturedPacket captured) {
        return !streamOf(receiver, captured).hasStarted()
                || Long.bitCount(receiver.connection.total(Metric.PACKETS)) == 1;
    }

    /**
     * The one that the packet fits best, of the receivers on its path whose QP number is unknown.
     *
     * @param known the packet's receiver in the half that it already belongs to, if it does
     */
    static @Nullable ConnectionSide bestMatch(
            Iterable<ConnectionSide> candidates, CapturedPacket captured, @Nullable ConnectionSide known) {
        ConnectionSide best = null;
        long bestCost = NO_MATCH;
        int examined = 0;
        for (ConnectionSide candidate : candidates) {
            long matchCost =
                    canJoin(candidate.connection, captured, known) ? matchCost(candidate, captured, known) : NO_MATCH;
            if (matchCost < bestCost) {
                best = candidate;
                bestCost = matchCost;
            }
            if (bestCost == 0 || ++examined == MAX_CANDIDATES) {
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

    /** 0 for a sure match. PSNs count most, then the source port, which rxe makes the same in both directions. */
    private static long matchCost(ConnectionSide candidate, CapturedPacket captured, @Nullable ConnectionSide known) {
        int portCost = candidate.sourcePort == captured.datagram().sourcePort() ? 0 : 1;
        RequestStream stream = streamOf(candidate, captured);
        long distance = stream.distanceTo(captured.packet().psn());
        if (distance <= MAX_PSN_DISTANCE) {
            return 2 * distance + portCost;
        }
        boolean plausible = known == null
                ? !stream.hasStarted() && hasNoKnownPsn(candidate.connection)
                // Requests without answers, and answers without requests: the two disagree on the starting PSN.
                : streamOf(known, captured).isResendingWithoutResponse() && stream.hasOnlyResponses();
        return plausible ? GUESS_COST + portCost : NO_MATCH;
    }

    /** Nothing answers on UC, and the part of a handshake that announces the PSN may be missing. */
    private static boolean hasNoKnownPsn(TrackedConnection connection) {
        CmHandshake handshake = connection.handshake;
        return connection.transport == ConnectionReport.Transport.UC
                || (handshake.wasSeen() && (handshake.wasAccepted() || handshake.requests.rounds() == 0));
    }

    private static RequestStream streamOf(ConnectionSide receiver, CapturedPacket captured) {
        return captured.packet().opcode().isResponse() ? receiver.stream : receiver.peer().stream;
    }
}

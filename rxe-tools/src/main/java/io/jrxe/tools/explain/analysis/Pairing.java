package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.explain.capture.Sighting;
import io.jrxe.verbs.QpType;
import org.jspecify.annotations.Nullable;

/**
 * Decides which two directions are one connection. An RC packet names only its receiver's QP, so without the handshake
 * they are separate halves, until a response carries a PSN that the other half has used.
 */
final class Pairing {
    private static final int MAX_CANDIDATES = 2048;
    /** How far from a half's PSNs a packet may lie and still join it: a capture can start or drop anywhere. */
    private static final int NEAR = 256;

    private static final long GUESS = 4L * NEAR;
    private static final long NO_FIT = Long.MAX_VALUE;

    private Pairing() {}

    /** A half looks for its other half when it shows a new kind of packet, and otherwise ever more rarely. */
    static boolean isDue(Side receiver, Sighting sighting) {
        return !streamOf(receiver, sighting).hasStarted()
                || Long.bitCount(receiver.connection.total(Metric.PACKETS)) == 1;
    }

    /**
     * The one that the packet fits best, of the receivers on its path whose QP number is unknown.
     *
     * @param known the packet's receiver in the half that it already belongs to, if it does
     */
    static @Nullable Side best(Iterable<Side> candidates, Sighting sighting, @Nullable Side known) {
        Side best = null;
        long bestMisfit = NO_FIT;
        int examined = 0;
        for (Side candidate : candidates) {
            long misfit = canJoin(candidate.connection, sighting, known) ? misfit(candidate, sighting, known) : NO_FIT;
            if (misfit < bestMisfit) {
                best = candidate;
                bestMisfit = misfit;
            }
            if (bestMisfit == 0 || ++examined == MAX_CANDIDATES) {
                break;
            }
        }
        return best;
    }

    private static boolean canJoin(Connection candidate, Sighting sighting, @Nullable Side known) {
        boolean reliable = sighting.packet().opcode().service() == QpType.RC;
        if (reliable != (candidate.transport == Story.Transport.RC)) {
            return false;
        }
        return known == null
                || (known.connection != candidate
                        && !(known.connection.handshake.wasSeen() && candidate.handshake.wasSeen()));
    }

    /** 0 for a sure match. PSNs count most, then the source port, which rxe makes the same in both directions. */
    private static long misfit(Side candidate, Sighting sighting, @Nullable Side known) {
        int otherPort = candidate.sourcePort == sighting.datagram().sourcePort() ? 0 : 1;
        RequestStream stream = streamOf(candidate, sighting);
        long distance = stream.distanceTo(sighting.packet().psn());
        if (distance <= NEAR) {
            return 2 * distance + otherPort;
        }
        boolean plausible = known == null
                ? !stream.hasStarted() && hasNoPsnToGoBy(candidate.connection)
                // Requests without answers, and answers without requests: the two disagree on the starting PSN.
                : streamOf(known, sighting).isInVain() && stream.isAnswersOnly();
        return plausible ? GUESS + otherPort : NO_FIT;
    }

    /** Nothing answers on UC, and the part of a handshake that announces the PSN may be missing. */
    private static boolean hasNoPsnToGoBy(Connection connection) {
        Handshake handshake = connection.handshake;
        return connection.transport == Story.Transport.UC
                || (handshake.wasSeen() && (handshake.wasAccepted() || handshake.requests.rounds() == 0));
    }

    private static RequestStream streamOf(Side receiver, Sighting sighting) {
        return sighting.packet().opcode().isResponse() ? receiver.stream : receiver.peer().stream;
    }
}

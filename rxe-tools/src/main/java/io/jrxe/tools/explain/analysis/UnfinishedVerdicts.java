package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.explain.analysis.ConnectionReport.Transport;
import io.jrxe.wire.cm.CmMessage.Kind;
import java.util.Optional;

/** The verdicts for requests that the capture shows no answer to, where resends have not shown a failure. */
final class UnfinishedVerdicts {
    /** The CM answers from its application's thread, so it may take longer than a QP. */
    private static final long CM_OVERDUE_NANOS = 1_000_000_000;

    private final TrackedConnection connection;
    private final CmHandshake handshake;
    private final long endNanos;
    private final long droppedByCapture;

    UnfinishedVerdicts(TrackedConnection connection, long endNanos, long droppedByCapture) {
        this.connection = connection;
        this.handshake = connection.handshake;
        this.endNanos = endNanos;
        this.droppedByCapture = droppedByCapture;
    }

    Optional<Verdict> ofHandshake() {
        boolean carriedData = connection.sides().stream().anyMatch(side -> side.stream.wasUsed());
        if (handshake.wasRequested() && !handshake.wasAccepted() && !handshake.isOver() && !carriedData) {
            boolean busy = handshake.count(Kind.MRA) > 0;
            return unfinished(
                    "%s has not answered the request to connect".formatted(connection.second),
                    busy
                            ? "It asked for more time (MRA), so it listens but has not accepted."
                            : "The capture shows no reply.",
                    busy
                            ? "Make the server accept or reject each request."
                            : "Record both directions, and for longer.");
        }
        for (ConnectionSide side : connection.sides()) {
            int disconnects = handshake.count(side, Kind.DREQ);
            boolean overdue = disconnects == 1
                    && handshake.count(Kind.DREQ) == 1
                    && endNanos - connection.latest.nanos() >= CM_OVERDUE_NANOS;
            if ((disconnects > 1 || overdue)
                    && handshake.count(Kind.DREP) == 0
                    && side.peer().hasSent()) {
                return unfinished(
                        "%s never confirmed the disconnect".formatted(side.peer()),
                        "%s sent its DREQ %s.".formatted(side, TextFormat.count(disconnects, "time")),
                        "The peer has died, or its program does not handle the DISCONNECTED event.");
            }
        }
        return Optional.empty();
    }

    /** The verdict for requests whose answer had time to come. */
    Optional<Verdict> ofOverdueRequests(ConnectionSide requester) {
        RequestStream stream = requester.stream;
        ConnectionSide peer = requester.peer();
        if (connection.transport == Transport.RC && stream.abandonedPsn != ConnectionSide.UNKNOWN) {
            return neverAnswered(
                    peer,
                    stream.abandonedPsn,
                    "The requester then went on from a distant PSN, as after a restart.",
                    "See why the QP on %s was reset while it had requests outstanding.".formatted(requester));
        }
        long waitedNanos = endNanos - stream.waitingSinceNanos();
        boolean closed = handshake.count(Kind.DREP) > 0;
        if (!isWaiting(requester) || (waitedNanos < StallDetector.SLOW_NANOS && !closed)) {
            return Optional.empty();
        }
        int psn = stream.oldestUnansweredPsn();
        if (stream.hasSkippedResponses()) {
            return lacksAnswer(
                    peer,
                    psn,
                    "Later PSNs were answered, but this READ or atomic has no response in the capture. If the program"
                            + " went on, only the capture missed it.",
                    "Check the completions on %s, and whether the capture tool dropped packets.".formatted(requester));
        }
        String until = closed
                ? "The connection was closed without an answer."
                : "The capture goes on for %s, with neither an answer nor a resend."
                        .formatted(TextFormat.duration(waitedNanos));
        if (!stream.isAnswerDue() && !stream.gapReported) {
            return unfinished(
                    "%s never acknowledged PSN %d, which did not ask for an ACK".formatted(peer, psn),
                    until + " The request may have been carried out all the same.",
                    "Finish each message, and set AckReq on the last packet before a pause.");
        }
        if (!peer.hasSent()) {
            return neverAnswered(
                    peer,
                    psn,
                    until + " It has no packet of the peer's for this connection, so it may hold one direction only.",
                    "Record both directions. If it has both, check the QP number, the GID and the firewall: jrxe doctor "
                            + peer);
        }
        return lacksAnswer(
                peer,
                psn,
                stream.gapReported ? "The peer asked for it with a sequence NAK. " + until : until,
                "Check that the peer still runs, and the QP's timeout and retry count: a timeout of 0 waits for ever.");
    }

    /** The verdict for requests that were sent just before the capture ended. */
    Optional<Verdict> ofRequestsInFlight(ConnectionSide requester) {
        if (!isWaiting(requester)) {
            return Optional.empty();
        }
        RequestStream stream = requester.stream;
        String evidence = "%s had waited %s for %s, which is too short to call a failure."
                .formatted(
                        requester,
                        TextFormat.duration(Math.max(endNanos - stream.waitingSinceNanos(), 0)),
                        requester.peer());
        return Optional.of(new Verdict(
                Finding.IN_FLIGHT,
                "in flight: the capture ends before an answer to PSN " + stream.oldestUnansweredPsn(),
                requester.peer().hasSent() ? evidence : evidence + " The capture may hold one direction only.",
                "To see the outcome, record both directions for longer."));
    }

    boolean isWaiting(ConnectionSide requester) {
        return connection.transport == Transport.RC && requester.stream.hasUnanswered();
    }

    /** A requester that does not resend has probably had its answer, if the capture is known to be incomplete. */
    private Optional<Verdict> lacksAnswer(ConnectionSide peer, int psn, String evidence, String remedy) {
        return droppedByCapture > 0
                ? Optional.of(WarningVerdicts.captureDropped(
                        droppedByCapture, "It has no answer to PSN %d, which may be among them.".formatted(psn)))
                : neverAnswered(peer, psn, evidence, remedy);
    }

    private static Optional<Verdict> neverAnswered(ConnectionSide peer, int psn, String evidence, String remedy) {
        return unfinished("%s never answered PSN %d".formatted(peer, psn), evidence, remedy);
    }

    private static Optional<Verdict> unfinished(String what, String evidence, String remedy) {
        return Optional.of(new Verdict(Finding.UNFINISHED, "unfinished: " + what, evidence, remedy));
    }
}

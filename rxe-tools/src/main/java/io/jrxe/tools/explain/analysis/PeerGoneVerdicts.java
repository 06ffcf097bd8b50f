package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.FrameTime;
import java.util.List;
import java.util.Optional;

/** The verdicts for a peer that had answered, and then restarted, closed its QP or fell silent. */
final class PeerGoneVerdicts {
    private final ConnectionTable table;
    private final HostTable hosts;

    PeerGoneVerdicts(ConnectionTable table, HostTable hosts) {
        this.table = table;
        this.hosts = hosts;
    }

    /** A device numbers its CM packets from its start, so a PSN that goes back shows a restart. */
    Optional<Verdict> ofDeviceRestart(Unanswered unanswered) {
        FrameTime heard = unanswered.peer().lastHeard;
        FrameTime restart = hosts.get(unanswered.peer().address).cmPsnRestart();
        return heard == null || restart == null || restart.frame() <= heard.frame()
                ? Optional.empty()
                : restarted(
                        unanswered,
                        "",
                        "In frame %d the PSNs of its CM packets start again.".formatted(restart.frame()));
    }

    Optional<Verdict> ofSilence(Unanswered unanswered) {
        ConnectionSide peer = unanswered.peer();
        Optional<TrackedConnection> successor = successor(unanswered);
        if (successor.isPresent()) {
            return restarted(
                    unanswered,
                    "probably ",
                    "From frame %d it takes part in a new connection. A closed QP or a passing outage looks the same."
                            .formatted(successor.orElseThrow().began.frame()));
        }
        return hosts.get(peer.address).lastRoceNanos
                        > unanswered.sender().stream.stallDetector.lastNanos()
                ? unanswered.verdict(
                        Finding.PEER_GONE,
                        "peer QP gone: %s stopped answering, though its device is alive".formatted(peer),
                        lastHeard(unanswered),
                        "The QP there was closed or has failed: see that program's completions and log.")
                : unanswered.verdict(
                        Finding.PEER_GONE,
                        "peer died, or was cut off: %s stopped answering".formatted(peer),
                        lastHeard(unanswered),
                        deadPeerRemedy(peer));
    }

    /** A connection that the peer began after it fell silent, unless an older one went on. */
    private Optional<TrackedConnection> successor(Unanswered unanswered) {
        List<TrackedConnection> heardSince = table.sidesOn(unanswered.peer())
                .filter(side -> side.lastHeard != null && side.lastHeard.nanos() > unanswered.sinceNanos())
                .map(side -> side.connection)
                .toList();
        return heardSince.stream().anyMatch(other -> other.began.nanos() <= unanswered.sinceNanos())
                ? Optional.empty()
                : heardSince.stream()
                        .filter(other -> other.handshake.wasAccepted()
                                || other.sides().stream().anyMatch(side -> side.stream.hasProgressed()))
                        .reduce((_, earlier) -> earlier);
    }

    private static Optional<Verdict> restarted(Unanswered unanswered, String qualifier, String evidence) {
        return unanswered.verdict(
                Finding.PEER_GONE,
                "peer %srestarted: %s no longer knows this connection".formatted(qualifier, unanswered.peer()),
                lastHeard(unanswered) + " " + evidence,
                "See in the log on %s why its program or host restarted. The requests that it did not answer need a new connection."
                        .formatted(unanswered.peer()));
    }

    private static String lastHeard(Unanswered unanswered) {
        FrameTime heard = unanswered.peer().lastHeard;
        FrameTime answered = unanswered.peer().stream.lastResponse;
        if (heard == null) {
            return "";
        }
        return answered != null && answered.frame() > heard.frame()
                ? "The last exchange ended in frame %d, with the answer to the peer's frame %d."
                        .formatted(answered.frame(), heard.frame())
                : "It was last heard on this connection in frame %d.".formatted(heard.frame());
    }

    static String deadPeerRemedy(ConnectionSide peer) {
        return "See whether the program on %s still runs, and whether its host is reachable. Then connect anew."
                .formatted(peer);
    }
}

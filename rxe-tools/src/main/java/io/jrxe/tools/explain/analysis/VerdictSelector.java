package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.explain.analysis.ConnectionReport.Transport;
import io.jrxe.wire.cm.CmMessage.Kind;
import io.jrxe.wire.cm.Rej;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;

/** Selects a connection's verdict: the first rule that applies. Failures are tried before warnings. */
final class VerdictSelector {
    private static final long OVERDUE_NANOS = 1_000_000_000;

    private final TrackedConnection connection;
    private final CmHandshake handshake;
    private final ConnectionTable table;
    private final HostTable hosts;
    private final NoResponseVerdicts noResponse;
    private final long endNanos;

    VerdictSelector(TrackedConnection connection, ConnectionTable table, HostTable hosts, long endNanos) {
        this.connection = connection;
        this.handshake = connection.handshake;
        this.table = table;
        this.hosts = hosts;
        this.noResponse = new NoResponseVerdicts(table, hosts);
        this.endNanos = endNanos;
    }

    Verdict verdict() {
        return Optional.ofNullable(handshake.rejection)
                .flatMap(this::rejected)
                .or(() -> onEitherSide(RejAndNakVerdicts::ofFatalNak))
                .or(() -> onEitherSide(this::allIcrcsWrong))
                .or(() -> onEitherSide(RejAndNakVerdicts::differentMtus))
                .or(() -> onEitherSide(noResponse::ofRequests))
                .or(() -> onEitherSide(RejAndNakVerdicts::noReceive))
                .or(() -> noResponse.ofHandshake(connection))
                .or(this::unfinishedHandshake)
                .or(() -> onEitherSide(this::unfinishedRequests))
                .or(() -> new WarningVerdicts(connection).verdict())
                .orElseGet(this::clean);
    }

    private Optional<Verdict> rejected(CmHandshake.Rejection rejection) {
        if (rejection.packet().message() instanceof Rej rej && rej.reason() == Rej.INVALID_MTU && wasRetried()) {
            return Optional.of(
                    new Verdict(Finding.CLEAN, "clean: the MTU was refused, and a smaller one accepted", "", ""));
        }
        // A client that times out sends a REJ too. The cause to report is then that the server never replied.
        boolean gaveUp = rejection.by() == connection.first && handshake.wasRequested() && !connection.second.hasSent();
        return gaveUp
                ? noResponse.unansweredRequest(connection, true)
                : Optional.of(RejAndNakVerdicts.rejected(rejection, handshake.service()));
    }

    private boolean wasRetried() {
        return table.neighbours(connection.first).stream()
                .filter(other -> other.number > connection.number && other.handshake.wasAccepted())
                .anyMatch(other -> other.second.address.equals(connection.second.address)
                        && other.handshake.service().equals(handshake.service()));
    }

    private Optional<Verdict> onEitherSide(Function<ConnectionSide, Optional<Verdict>> rule) {
        return rule.apply(connection.first).or(() -> rule.apply(connection.second));
    }

    private Optional<Verdict> allIcrcsWrong(ConnectionSide sender) {
        if (sender.count(Metric.BAD_ICRC) == 0 || hosts.get(sender.address).sentIntactPacket) {
            return Optional.empty();
        }
        return Optional.of(new Verdict(
                Finding.BAD_ICRC,
                "wrong ICRC on every packet from " + sender,
                "Not one of %s has the right ICRC, so a receiver drops them all without a word."
                        .formatted(TextFormat.count(sender.count(Metric.BAD_ICRC), "packet")),
                "The ICRC covers the addresses and ports, so take any NAT or proxy out of the path. If the addresses"
                        + " were changed in the file only, run again with --ignore-icrc."));
    }

    private Optional<Verdict> unfinishedHandshake() {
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
            if (disconnects > 1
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

    private Optional<Verdict> unfinishedRequests(ConnectionSide requester) {
        RequestStream stream = requester.stream;
        boolean overdue =
                stream.stallDetector.isResponseDue() && endNanos - stream.stallDetector.lastNanos() >= OVERDUE_NANOS;
        if (connection.transport != Transport.RC
                || stream.outstanding() == 0
                || !overdue
                || handshake.isOver()
                || !requester.peer().hasSent()) {
            return Optional.empty();
        }
        return unfinished(
                "%s never answered PSN %d".formatted(requester.peer(), stream.oldestUnansweredPsn()),
                "The capture goes on for %s, with neither an answer nor a resend."
                        .formatted(TextFormat.duration(endNanos - stream.stallDetector.lastNanos())),
                "Check that the peer still runs, and the QP's timeout and retry count: a timeout of 0 waits for ever.");
    }

    private static Optional<Verdict> unfinished(String what, String evidence, String remedy) {
        return Optional.of(new Verdict(Finding.UNFINISHED, "unfinished: " + what, evidence, remedy));
    }

    private Verdict clean() {
        var phases = new StringJoiner(", ").setEmptyValue("no trouble");
        if (handshake.wasAccepted()) {
            phases.add(connection.transport == Transport.SIDR ? "looked up" : "connected");
        }
        RequestType.Volume moved = Stream.of(connection.first, connection.second)
                .flatMap(side -> side.operations().values().stream())
                .reduce(new RequestType.Volume(0, 0), RequestType.Volume::plus);
        if (moved.messages() > 0) {
            phases.add(TextFormat.count(moved.messages(), "message") + " (" + TextFormat.bytes(moved.bytes()) + ")");
        }
        if (handshake.isOver()) {
            phases.add("disconnected");
        }
        boolean oneWay =
                connection.transport == Transport.RC && !(connection.first.hasSent() && connection.second.hasSent());
        return new Verdict(Finding.CLEAN, "clean: " + phases, oneWay ? "The capture has one direction only." : "", "");
    }
}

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
    private final TrackedConnection connection;
    private final CmHandshake handshake;
    private final ConnectionTable table;
    private final HostTable hosts;
    private final HeaderVerdicts headers;
    private final NoResponseVerdicts noResponse;
    private final UnfinishedVerdicts unfinished;
    private final WarningVerdicts warnings;

    VerdictSelector(
            TrackedConnection connection,
            ConnectionTable table,
            HostTable hosts,
            long endNanos,
            long droppedByCapture) {
        this.connection = connection;
        this.handshake = connection.handshake;
        this.table = table;
        this.hosts = hosts;
        this.headers = new HeaderVerdicts(hosts);
        this.noResponse = new NoResponseVerdicts(table, hosts);
        this.unfinished = new UnfinishedVerdicts(connection, endNanos, droppedByCapture);
        this.warnings = new WarningVerdicts(connection, droppedByCapture);
    }

    Verdict verdict() {
        Verdict verdict = onEitherSide(
                        side -> isOnlySideRecorded(side) ? Optional.empty() : headers.ofIgnoredPackets(side))
                .or(() -> Optional.ofNullable(handshake.rejection).flatMap(this::rejected))
                .or(() -> onEitherSide(RejAndNakVerdicts::ofFatalNak))
                .or(() -> onEitherSide(headers::ofWrongIcrcs))
                .or(() -> onEitherSide(RejAndNakVerdicts::differentMtus))
                .or(() -> onEitherSide(RejAndNakVerdicts::reusedPsn))
                .or(() -> onEitherSide(noResponse::ofRequests))
                .or(() -> onEitherSide(RejAndNakVerdicts::noReceive))
                .or(() -> noResponse.ofHandshake(connection))
                .or(unfinished::ofHandshake)
                .or(() -> onEitherSide(side -> side.stream.matcher.verdict()))
                .or(() -> onEitherSide(
                        side -> isOnlySideRecorded(side) ? Optional.empty() : unfinished.ofOverdueRequests(side)))
                .orElseGet(this::withoutFailure);
        return headers.explain(headers.explain(verdict, connection.first), connection.second);
    }

    /** A connection with an unanswered request is neither clean nor recovered, whatever else it has. */
    private Verdict withoutFailure() {
        Optional<Verdict> warning = onEitherSide(headers::warning).or(warnings::verdict);
        Optional<Verdict> open = onEitherSide(this::oneWay).or(() -> onEitherSide(unfinished::ofRequestsInFlight));
        if (open.isEmpty() || warning.isEmpty()) {
            return warning.or(() -> open).orElseGet(this::clean);
        }
        Verdict trouble = warning.orElseThrow();
        Verdict waiting = open.orElseThrow();
        if (trouble.finding() != Finding.RECOVERED) {
            return trouble.withEvidence("Some requests have no answer in the capture.");
        }
        return new Verdict(
                waiting.finding() == Finding.IN_FLIGHT ? Finding.IN_FLIGHT : Finding.UNFINISHED,
                waiting.headline() + "; " + warnings.resends(),
                waiting.evidence() + " " + trouble.evidence(),
                trouble.remedy());
    }

    /** Whether the side answers packets of a host that the capture never shows. */
    private boolean isOnlySideRecorded(ConnectionSide side) {
        boolean answers = side.peer().stream.lastResponse != null
                || handshake.count(side, Kind.REP) + handshake.count(side, Kind.RTU) + handshake.count(side, Kind.DREP)
                        > 0;
        return answers && !hosts.get(side.peer().address).sentRoce();
    }

    private Optional<Verdict> oneWay(ConnectionSide side) {
        return unfinished.isWaiting(side) && isOnlySideRecorded(side)
                ? Optional.of(new Verdict(
                        Finding.ONE_WAY,
                        "one direction only: " + phases(),
                        "%s answers packets that the capture lacks, so the answers to its own requests cannot be seen."
                                .formatted(side),
                        ""))
                : Optional.empty();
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

    private Verdict clean() {
        boolean oneWay =
                connection.transport == Transport.RC && !(connection.first.hasSent() && connection.second.hasSent());
        return new Verdict(
                Finding.CLEAN, "clean: " + phases(), oneWay ? "The capture has one direction only." : "", "");
    }

    private String phases() {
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
        return phases.toString();
    }
}

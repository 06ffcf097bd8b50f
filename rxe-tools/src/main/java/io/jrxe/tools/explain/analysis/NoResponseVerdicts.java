package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.IcmpError;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.cm.CmMessage.Kind;
import java.util.Optional;

/**
 * The verdicts for a peer that does not respond. A receiver silently drops a packet with a wrong QPN or GID, so
 * these mistakes look alike within one connection. The two hosts' other traffic distinguishes them.
 */
final class NoResponseVerdicts {
    private static final String FIREWALL_REMEDY =
            "Allow UDP port 4791 in both directions, on both hosts and between them.";

    private final ConnectionTable table;
    private final HostTable hosts;
    private final PeerGoneVerdicts peerGone;

    NoResponseVerdicts(ConnectionTable table, HostTable hosts) {
        this.table = table;
        this.hosts = hosts;
        this.peerGone = new PeerGoneVerdicts(table, hosts);
    }

    Optional<Verdict> ofHandshake(TrackedConnection connection) {
        CmHandshake handshake = connection.handshake;
        ConnectionSide client = connection.first;
        ConnectionSide server = connection.second;
        if (handshake.isOver()
                || handshake.count(Kind.RTU) + handshake.count(Kind.MRA) > 0
                || client.stream.wasUsed()
                || server.stream.wasUsed()) {
            return Optional.empty();
        }
        if (handshake.wasAccepted()) {
            return Math.max(handshake.requests.rounds(), handshake.count(Kind.REP) - 1) < 2
                            || connection.transport == ConnectionReport.Transport.SIDR
                    ? Optional.empty()
                    : new Unanswered(server, client, "%s accepted, but no RTU followed its REP.".formatted(server), 0)
                            .verdict(
                                    Finding.BLOCKED,
                                    "blocked: the replies of %s do not reach %s".formatted(server, client),
                                    "",
                                    FIREWALL_REMEDY);
        }
        if (!handshake.wasRequested()) {
            return Optional.empty();
        }
        return unansweredRequest(connection, handshake.requests.rounds() > 0);
    }

    /** The verdict for a REQ without a reply. Unless it was {@code repeated}, only an ICMP error gives a verdict. */
    Optional<Verdict> unansweredRequest(TrackedConnection connection, boolean repeated) {
        RetrySeries repeats = connection.handshake.requests;
        String evidence = "%s asked to connect%s, and got no reply."
                .formatted(connection.first, repeats.rounds() == 0 ? "" : ", asked again " + repeats);
        var unanswered = new Unanswered(connection.first, connection.second, evidence, connection.began.nanos());
        return ofIcmpError(connection.first, unanswered)
                .or(() -> repeated ? noReplyToReq(unanswered) : Optional.empty());
    }

    private Optional<Verdict> noReplyToReq(Unanswered unanswered) {
        HostTable.HostActivity peer = hosts.get(unanswered.peer().address);
        boolean alive = peer.sentOther() || peer.sentRoce();
        return unanswered.verdict(
                alive ? Finding.BLOCKED : Finding.NO_ANSWER,
                "no answer from %s: a firewall drops UDP 4791, or no RoCE device has that address"
                        .formatted(unanswered.peer()),
                "A device without a listener would have sent a REJ."
                        + (alive ? " The host is up: it sends other packets." : ""),
                FIREWALL_REMEDY + " Check the address too: jrxe doctor " + unanswered.peer());
    }

    Optional<Verdict> ofRequests(ConnectionSide requester) {
        RequestStream stream = requester.stream;
        if (stream.hasUnanswered() && stream.resends.areUnanswered()) {
            String evidence = "%s resent from PSN %d %s, in vain; it sees RETRY_EXC_ERR when its retries are spent."
                    .formatted(requester, stream.oldestUnansweredPsn(), stream.resends.unanswered);
            var unanswered =
                    new Unanswered(requester, requester.peer(), evidence, stream.resends.unanswered.sinceNanos());
            return peerGone.ofDeviceRestart(unanswered)
                    .or(() -> ofIcmpError(requester, unanswered))
                    .or(() -> new PathMtuVerdicts(requester, unanswered).ofMissingPackets())
                    .or(() -> wrongPsn(unanswered))
                    .or(() -> new PathMtuVerdicts(requester, unanswered).ofIneffectivePackets())
                    .or(() -> stream.lastResponse != null || requester.connection.handshake.wasAccepted()
                            ? stoppedResponding(unanswered)
                            : neverResponded(unanswered));
        }
        if (PathMtuVerdicts.showsOnlyMessageEnds(stream)) {
            String evidence = "%s asked with a NAK for a packet that never came.".formatted(requester.peer());
            var unanswered = new Unanswered(requester, requester.peer(), evidence, stream.waitingSinceNanos());
            return new PathMtuVerdicts(requester, unanswered).ofMissingPackets();
        }
        boolean ignored = stream.resends.areAcksIgnored();
        if (ignored
                || (stream.resends.alreadyAcked.indicateFailure(2) && PathMtuVerdicts.isStuckOnFirstJumbo(requester))) {
            String evidence = "%s resent %s what %s had answered."
                    .formatted(requester, stream.resends.alreadyAcked, requester.peer());
            var unanswered =
                    new Unanswered(requester.peer(), requester, evidence, stream.resends.alreadyAcked.sinceNanos());
            return ofIcmpError(requester, unanswered)
                    .or(() -> new PathMtuVerdicts(requester, unanswered).ofIneffectivePackets())
                    .or(() -> ignored ? acksIgnored(unanswered) : Optional.empty());
        }
        return Optional.empty();
    }

    private Optional<Verdict> ofIcmpError(ConnectionSide requester, Unanswered unanswered) {
        IcmpError icmpError = hosts.get(unanswered.peer().address).icmpError;
        if (icmpError == null
                || !icmpError.source().equals(unanswered.sender().address)
                || icmpError.at().nanos() < unanswered.sinceNanos()) {
            return Optional.empty();
        }
        String icmpEvidence = "In frame %d, %s reports by ICMP: "
                .formatted(icmpError.at().frame(), TextFormat.address(icmpError.reporter()));
        return switch (icmpError.reason()) {
            case PORT_CLOSED ->
                unanswered.peer().hasSent()
                        ? unanswered.verdict(
                                Finding.PEER_GONE,
                                "peer died: %s no longer has UDP port 4791 open".formatted(unanswered.peer()),
                                icmpEvidence + "port unreachable.",
                                PeerGoneVerdicts.deadPeerRemedy(unanswered.peer()))
                        : unanswered.verdict(
                                Finding.WRONG_GID,
                                "wrong GID, or the peer is not running: %s has no RoCE device"
                                        .formatted(unanswered.peer()),
                                icmpEvidence + "port unreachable.",
                                "Start the peer, or check the GID that was given for it. A firewall that rejects looks the same.");
            case PROHIBITED ->
                unanswered.verdict(
                        Finding.BLOCKED,
                        "blocked: a firewall rejects UDP 4791 to " + unanswered.peer(),
                        icmpEvidence + "prohibited.",
                        FIREWALL_REMEDY);
            case UNREACHABLE ->
                unanswered.verdict(
                        unanswered.peer().hasSent() ? Finding.PEER_GONE : Finding.WRONG_GID,
                        "%s: %s is unreachable"
                                .formatted(
                                        unanswered.peer().hasSent() ? "peer gone" : "wrong GID, or no route",
                                        unanswered.peer()),
                        icmpEvidence + "unreachable.",
                        "Check the peer's address, that its host is up, and the route to it.");
            case TOO_BIG -> new PathMtuVerdicts(requester, unanswered).reported(icmpEvidence + "packet too big.");
        };
    }

    private static Optional<Verdict> wrongPsn(Unanswered unanswered) {
        RequestStream stream = unanswered.sender().stream;
        return stream.strayPsn == ConnectionSide.UNKNOWN || stream.hasProgressed()
                ? Optional.empty()
                : unanswered.verdict(
                        Finding.WRONG_PSN,
                        "wrong starting PSN: %s began at %d, but %s answers for %d"
                                .formatted(unanswered.sender(), stream.firstPsn(), unanswered.peer(), stream.strayPsn),
                        "",
                        "Set each QP's receive PSN to the other's send PSN.");
    }

    private Optional<Verdict> stoppedResponding(Unanswered unanswered) {
        if (unanswered.peer().stream.resends.alreadyAcked.rounds() > 1
                || unanswered.peer().stream.resends.areUnanswered()) {
            return unanswered.verdict(
                    Finding.BLOCKED,
                    "blocked: packets from %s no longer reach %s".formatted(unanswered.sender(), unanswered.peer()),
                    "The peer is alive, and resends too.",
                    FIREWALL_REMEDY + " Check the links between them.");
        }
        return peerGone.ofSilence(unanswered);
    }

    private Optional<Verdict> neverResponded(Unanswered unanswered) {
        return qpnDiffersFromHandshake(unanswered)
                .or(() -> unanswered.peer().stream.resends.alreadyAcked.rounds() > 1
                        ? acksIgnored(unanswered)
                        : Optional.empty())
                .or(() -> wrongGid(unanswered))
                .or(() -> blockedBothWays(unanswered))
                .or(() -> noResponseFromQp(unanswered))
                .map(verdict -> PathMtuVerdicts.isStuckOnFirstJumbo(unanswered.sender())
                        ? verdict.withHeadline(verdict.headline() + ", or packets too big for the path")
                                .withEvidence("These packets need jumbo frames along the whole path.")
                        : verdict);
    }

    /** The handshake of another connection announced this one's first PSN, for another QP. */
    private Optional<Verdict> qpnDiffersFromHandshake(Unanswered unanswered) {
        return table.sidesOn(unanswered.sender())
                .filter(other -> other.connection.handshake.wasAccepted() && other.stream.requestPackets() == 0)
                .filter(other -> other.peer().address.equals(unanswered.peer().address)
                        && other.stream.firstPsn() == unanswered.sender().stream.firstPsn())
                .findFirst()
                .flatMap(other ->
                        wrongQpn(unanswered, "", "The handshake named " + TextFormat.qp(other.peer().qp) + "."));
    }

    /** The peer's requests arrive and are acknowledged, but it keeps resending them. */
    private static Optional<Verdict> acksIgnored(Unanswered unanswered) {
        if (unanswered.sender().connection.handshake.wasAccepted()
                || unanswered.sender().stream.hasProgressed()
                || unanswered.peer().stream.hasReceivedResponses()) {
            return unanswered.verdict(
                    Finding.BLOCKED,
                    "blocked: packets from %s no longer reach %s".formatted(unanswered.sender(), unanswered.peer()),
                    "The other direction works.",
                    FIREWALL_REMEDY);
        }
        return wrongQpn(
                unanswered,
                "probably a ",
                "The packets of %s do arrive, so the addresses are right. A firewall in one direction looks the same."
                        .formatted(unanswered.peer()));
    }

    private static Optional<Verdict> wrongQpn(Unanswered unanswered, String qualifier, String moreEvidence) {
        return unanswered.verdict(
                Finding.WRONG_QPN,
                "%swrong destination QPN: %s ignores packets for %s"
                        .formatted(qualifier, unanswered.peer(), TextFormat.qp(unanswered.peer().qp)),
                moreEvidence,
                ("Give the QP on %s the number of the peer's QP when it moves to RTR,"
                                + " and check that the peer's has reached RTR too.")
                        .formatted(unanswered.sender()));
    }

    private Optional<Verdict> wrongGid(Unanswered unanswered) {
        HostTable.HostActivity target = hosts.get(unanswered.peer().address);
        if (target.sentRoce() || target.sentOther()) {
            // The peer may have the wrong GID instead. It then drops these packets because of their source address.
            return table.sidesOn(unanswered.peer())
                    .filter(other -> other.stream.isResendingWithoutResponse()
                            && !hosts.get(other.peer().address).sentRoce())
                    .findFirst()
                    .flatMap(other ->
                            wrongGid(unanswered, unanswered.peer(), other.peer(), unanswered.sender().address));
        }
        Gid caller = table.sidesOn(unanswered.sender())
                .filter(other -> other.peer().stream.isResendingWithoutResponse())
                .map(other -> other.peer().address)
                .findFirst()
                .orElse(null);
        Gid partner = caller != null ? caller : hosts.get(unanswered.sender().address).lastOtherDestination;
        return partner == null || partner.equals(unanswered.peer().address)
                ? Optional.empty()
                : wrongGid(unanswered, unanswered.sender(), unanswered.peer(), partner);
    }

    private static Optional<Verdict> wrongGid(
            Unanswered unanswered, ConnectionSide mistaken, ConnectionSide wrongDestination, Gid meant) {
        return unanswered.verdict(
                Finding.WRONG_GID,
                "probably a wrong GID: %s sends to %s, where nothing answers".formatted(mistaken, wrongDestination),
                "That address sends nothing in the whole capture, while %s is in touch with %s."
                        .formatted(TextFormat.address(meant), mistaken),
                ("Give the QP on %s the GID that its peer really uses, and check the GID index on both sides"
                                + " (-g or -x in the stock programs). If the address is right, look for a firewall.")
                        .formatted(mistaken));
    }

    private Optional<Verdict> blockedBothWays(Unanswered unanswered) {
        boolean mutual = table.sidesOn(unanswered.peer())
                .anyMatch(other -> other.stream.isResendingWithoutResponse()
                        && other.peer().address.equals(unanswered.sender().address));
        return mutual && !hasWorkingConnection(unanswered)
                ? unanswered.verdict(
                        Finding.BLOCKED,
                        "probably a firewall: %s and %s both send to UDP 4791, and neither is heard"
                                .formatted(unanswered.sender(), unanswered.peer()),
                        "The peer resends in vain too.",
                        FIREWALL_REMEDY + " If it is open, both QPs have a wrong destination QPN.")
                : Optional.empty();
    }

    private Optional<Verdict> noResponseFromQp(Unanswered unanswered) {
        if (hasWorkingConnection(unanswered)) {
            return wrongQpn(unanswered, "probably a ", "Another connection between the two hosts works.");
        }
        boolean alive = hosts.get(unanswered.peer().address).sentOther();
        return unanswered.verdict(
                Finding.NO_ANSWER,
                "no answer from %s %s: a firewall, a wrong destination QPN or a wrong GID"
                        .formatted(unanswered.peer(), TextFormat.qp(unanswered.peer().qp)),
                alive ? "The host is up: it sends other packets." : "Nothing at all comes from that address.",
                ("Run jrxe doctor %s. If it gets an answer, compare the QP number, GIDs and PSNs with what the peer prints. If not,"
                                + " check the address and the firewall for UDP 4791.")
                        .formatted(unanswered.peer()));
    }

    private boolean hasWorkingConnection(Unanswered unanswered) {
        return table.sidesOn(unanswered.sender())
                .filter(other -> other.peer().address.equals(unanswered.peer().address) && other.hasSent())
                .anyMatch(other -> other.stream.hasProgressed() || other.connection.handshake.wasAccepted());
    }
}

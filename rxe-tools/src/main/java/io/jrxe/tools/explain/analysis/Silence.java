package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.explain.capture.Bounce;
import io.jrxe.tools.explain.capture.Moment;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.cm.CmMessage.Kind;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The verdicts for a peer that says nothing. A receiver drops what it cannot place without a word, so many mistakes look
 * alike on their own connection. What else the capture shows of the two hosts tells them apart.
 */
final class Silence {
    static final String MIND_THE_IP_ID =
            "Take any NAT or proxy out of the path. A sender that uses a UDP socket must leave it"
                    + " unconnected and set Don't Fragment, or the kernel changes the ID.";

    private static final String OPEN_THE_PORT =
            "Allow UDP port 4791 in both directions, on both hosts and between them.";
    /** The longest RoCEv2 packet that fits an Ethernet MTU of 1500, over IPv4. */
    private static final int FITS_ETHERNET = 1472;

    private final ConnectionTable table;
    private final Hosts hosts;

    /** Who got no answer to what, since when. */
    private record Wait(Side sender, Side peer, String evidence, long sinceNanos) {
        Optional<Verdict> verdict(Finding finding, String headline, String moreEvidence, String remedy) {
            return Optional.of(new Verdict(finding, headline, (evidence + " " + moreEvidence).strip(), remedy));
        }
    }

    Silence(ConnectionTable table, Hosts hosts) {
        this.table = table;
        this.hosts = hosts;
    }

    Optional<Verdict> ofHandshake(Connection connection) {
        Handshake handshake = connection.handshake;
        Side client = connection.first;
        Side server = connection.second;
        if (handshake.isOver()
                || handshake.count(Kind.RTU) + handshake.count(Kind.MRA) > 0
                || client.stream.wasUsed()
                || server.stream.wasUsed()) {
            return Optional.empty();
        }
        if (handshake.wasAccepted()) {
            return Math.max(handshake.requests.rounds(), handshake.count(Kind.REP) - 1) < 2
                            || connection.transport == Story.Transport.SIDR
                    ? Optional.empty()
                    : new Wait(server, client, "%s accepted, but no RTU followed its REP.".formatted(server), 0)
                            .verdict(
                                    Finding.BLOCKED,
                                    "blocked: the replies of %s do not reach %s".formatted(server, client),
                                    "",
                                    OPEN_THE_PORT);
        }
        if (!handshake.wasRequested()) {
            return Optional.empty();
        }
        return unansweredRequest(connection, handshake.requests.rounds() > 0);
    }

    /** The verdict for a request to connect that nothing answered. Unless it was {@code repeated}, only ICMP convicts. */
    Optional<Verdict> unansweredRequest(Connection connection, boolean repeated) {
        Retries repeats = connection.handshake.requests;
        String evidence = "%s asked to connect%s, and got no reply."
                .formatted(connection.first, repeats.rounds() == 0 ? "" : ", asked again " + repeats);
        var wait = new Wait(connection.first, connection.second, evidence, connection.began.nanos());
        return bounced(wait).or(() -> repeated ? wrongIpId(wait).or(() -> nobodyListensOnUdp(wait)) : Optional.empty());
    }

    private Optional<Verdict> nobodyListensOnUdp(Wait wait) {
        Hosts.Host peer = hosts.get(wait.peer.address);
        boolean alive = peer.spokeOther() || peer.spokeRoce();
        return wait.verdict(
                alive ? Finding.BLOCKED : Finding.NO_ANSWER,
                "no answer from %s: a firewall drops UDP 4791, or no RoCE device has that address".formatted(wait.peer),
                "A device without a listener would have sent a REJ."
                        + (alive ? " The host is up: it sends other packets." : ""),
                OPEN_THE_PORT + " Check the address too: jrxe doctor " + wait.peer);
    }

    Optional<Verdict> ofRequests(Side requester) {
        RequestStream stream = requester.stream;
        if (stream.outstanding() > 0 && stream.resends.areUnanswered()) {
            String evidence = "%s resent from PSN %d %s, in vain; it sees RETRY_EXC_ERR when its retries are spent."
                    .formatted(requester, stream.oldestUnansweredPsn(), stream.resends.unanswered);
            var wait = new Wait(requester, requester.peer(), evidence, stream.resends.unanswered.sinceNanos());
            return bounced(wait)
                    .or(() -> wrongIpId(wait))
                    .or(() -> wrongPsn(wait))
                    .or(() -> tooBig(wait))
                    .or(() -> stream.lastAnswer != null || requester.connection.handshake.wasAccepted()
                            ? fellSilent(wait)
                            : neverAnswered(wait));
        }
        if (stream.resends.areIgnored()) {
            String evidence = "%s resent %s what %s had acknowledged."
                    .formatted(requester, stream.resends.ignored, requester.peer());
            var wait = new Wait(requester.peer(), requester, evidence, stream.resends.ignored.sinceNanos());
            return bounced(wait).or(() -> wrongIpId(wait)).or(() -> deaf(wait));
        }
        return Optional.empty();
    }

    private Optional<Verdict> bounced(Wait wait) {
        Bounce bounce = hosts.get(wait.peer.address).bounce;
        if (bounce == null
                || !bounce.source().equals(wait.sender.address)
                || bounce.at().nanos() < wait.sinceNanos) {
            return Optional.empty();
        }
        String said =
                "In frame %d, %s reports by ICMP: ".formatted(bounce.at().frame(), Words.address(bounce.reporter()));
        return switch (bounce.reason()) {
            case PORT_CLOSED ->
                wait.peer.wasHeard()
                        ? wait.verdict(
                                Finding.PEER_GONE,
                                "peer died: %s no longer has UDP port 4791 open".formatted(wait.peer),
                                said + "port unreachable.",
                                restart(wait))
                        : wait.verdict(
                                Finding.WRONG_GID,
                                "wrong GID, or the peer is not running: %s has no RoCE device".formatted(wait.peer),
                                said + "port unreachable.",
                                "Start the peer, or check the GID that was given for it. A firewall that rejects looks the same.");
            case PROHIBITED ->
                wait.verdict(
                        Finding.BLOCKED,
                        "blocked: a firewall rejects UDP 4791 to " + wait.peer,
                        said + "prohibited.",
                        OPEN_THE_PORT);
            case UNREACHABLE ->
                wait.verdict(
                        wait.peer.wasHeard() ? Finding.PEER_GONE : Finding.WRONG_GID,
                        "%s: %s is unreachable"
                                .formatted(wait.peer.wasHeard() ? "peer gone" : "wrong GID, or no route", wait.peer),
                        said + "unreachable.",
                        "Check the peer's address, that its host is up, and the route to it.");
            case TOO_BIG -> tooBig(wait, said + "packet too big.");
        };
    }

    private static Optional<Verdict> wrongIpId(Wait wait) {
        return wait.sender.count(Metric.WRONG_IP_ID) == 0 || wait.sender.stream.hasProgressed()
                ? Optional.empty()
                : wait.verdict(
                        Finding.BAD_ICRC,
                        "wrong ICRC: %s computes it for another IP ID than its packets have".formatted(wait.sender),
                        "Linux and NICs drop such packets without a word.",
                        MIND_THE_IP_ID);
    }

    private static Optional<Verdict> wrongPsn(Wait wait) {
        RequestStream stream = wait.sender.stream;
        return stream.strayPsn == Side.UNKNOWN || stream.hasProgressed()
                ? Optional.empty()
                : wait.verdict(
                        Finding.WRONG_PSN,
                        "wrong starting PSN: %s began at %d, but %s answers for %d"
                                .formatted(wait.sender, stream.firstPsn(), wait.peer, stream.strayPsn),
                        "",
                        "Set each QP's receive PSN to the other's send PSN.");
    }

    private static Optional<Verdict> tooBig(Wait wait) {
        RequestStream stream = wait.sender.stream;
        return isStuckOnJumbo(stream) && stream.gapReported
                ? tooBig(wait, "The peer gets short packets, but has acknowledged no long one.")
                : Optional.empty();
    }

    private static boolean isStuckOnJumbo(RequestStream stream) {
        return stream.longestPending > FITS_ETHERNET && stream.longestAcknowledged <= FITS_ETHERNET;
    }

    private static Optional<Verdict> tooBig(Wait wait, String moreEvidence) {
        return wait.verdict(
                Finding.TOO_BIG,
                "path MTU too large: packets of %s do not reach %s"
                        .formatted(Words.bytes(wait.sender.stream.longestPending), wait.peer),
                moreEvidence,
                "Lower the QPs' path MTU to 1024, or enable jumbo frames along the whole path.");
    }

    private Optional<Verdict> fellSilent(Wait wait) {
        if (wait.peer.stream.resends.ignored.rounds() > 1 || wait.peer.stream.resends.areUnanswered()) {
            return wait.verdict(
                    Finding.BLOCKED,
                    "blocked: packets from %s no longer reach %s".formatted(wait.sender, wait.peer),
                    "The peer is alive, and resends too.",
                    OPEN_THE_PORT + " Check the links between them.");
        }
        Moment heard = wait.peer.lastSent;
        String last = heard == null ? "" : "It was last heard on this connection in frame %d.".formatted(heard.frame());
        RequestStream stream = wait.sender.stream;
        String jumbo = isStuckOnJumbo(stream)
                ? " No packet this long was ever acknowledged, so check also that the path carries jumbo frames."
                : "";
        return hosts.get(wait.peer.address).lastRoceNanos > stream.pace.lastNanos()
                ? wait.verdict(
                        Finding.PEER_GONE,
                        "peer QP gone: %s stopped answering, though its device is alive".formatted(wait.peer),
                        last,
                        "The QP there was closed or has failed: see that program's completions and log." + jumbo)
                : wait.verdict(
                        Finding.PEER_GONE,
                        "peer died, or was cut off: %s stopped answering".formatted(wait.peer),
                        last,
                        restart(wait) + jumbo);
    }

    private static String restart(Wait wait) {
        return "See whether the program on %s still runs, and whether its host is reachable. Then connect anew."
                .formatted(wait.peer);
    }

    private Optional<Verdict> neverAnswered(Wait wait) {
        return announcedQp(wait)
                .or(() -> wait.peer.stream.resends.ignored.rounds() > 1 ? deaf(wait) : Optional.empty())
                .or(() -> wrongGid(wait))
                .or(() -> bothUnheard(wait))
                .or(() -> nobodyAtThatQp(wait));
    }

    /** The handshake of another connection announced this one's first PSN, for another QP. */
    private Optional<Verdict> announcedQp(Wait wait) {
        return sidesOn(wait.sender)
                .filter(other -> other.connection.handshake.wasAccepted() && other.stream.requestPackets() == 0)
                .filter(other -> other.peer().address.equals(wait.peer.address)
                        && other.stream.firstPsn() == wait.sender.stream.firstPsn())
                .findFirst()
                .flatMap(other -> wrongQpn(wait, "", "The handshake named " + Words.qp(other.peer().qp) + "."));
    }

    /** The peer's packets arrive and are answered, but it acts as if it heard nothing. */
    private static Optional<Verdict> deaf(Wait wait) {
        if (wait.sender.connection.handshake.wasAccepted()
                || wait.sender.stream.hasProgressed()
                || wait.peer.stream.hasHeardAnswers()) {
            return wait.verdict(
                    Finding.BLOCKED,
                    "blocked: packets from %s no longer reach %s".formatted(wait.sender, wait.peer),
                    "The other direction works.",
                    OPEN_THE_PORT);
        }
        return wrongQpn(
                wait,
                "probably a ",
                "The packets of %s do arrive, so the addresses are right. A firewall in one direction looks the same."
                        .formatted(wait.peer));
    }

    private static Optional<Verdict> wrongQpn(Wait wait, String hedge, String moreEvidence) {
        return wait.verdict(
                Finding.WRONG_QPN,
                "%swrong destination QPN: %s ignores packets for %s"
                        .formatted(hedge, wait.peer, Words.qp(wait.peer.qp)),
                moreEvidence,
                ("Give the QP on %s the number of the peer's QP when it moves to RTR,"
                                + " and check that the peer's has reached RTR too.")
                        .formatted(wait.sender));
    }

    private Optional<Verdict> wrongGid(Wait wait) {
        Hosts.Host target = hosts.get(wait.peer.address);
        if (target.spokeRoce() || target.spokeOther()) {
            // The peer may be the one that is mistaken, and drop our packets for coming from another address than it
            // expects.
            return sidesOn(wait.peer)
                    .filter(other -> other.stream.isInVain()
                            && !hosts.get(other.peer().address).spokeRoce())
                    .findFirst()
                    .flatMap(other -> wrongGid(wait, wait.peer, other.peer(), wait.sender.address));
        }
        Gid caller = sidesOn(wait.sender)
                .filter(other -> other.peer().stream.isInVain())
                .map(other -> other.peer().address)
                .findFirst()
                .orElse(null);
        Gid partner = caller != null ? caller : hosts.get(wait.sender.address).otherPartner;
        return partner == null || partner.equals(wait.peer.address)
                ? Optional.empty()
                : wrongGid(wait, wait.sender, wait.peer, partner);
    }

    private static Optional<Verdict> wrongGid(Wait wait, Side mistaken, Side nobody, Gid meant) {
        return wait.verdict(
                Finding.WRONG_GID,
                "probably a wrong GID: %s sends to %s, where nothing answers".formatted(mistaken, nobody),
                "That address sends nothing in the whole capture, while %s is in touch with %s."
                        .formatted(Words.address(meant), mistaken),
                ("Give the QP on %s the GID that its peer really uses, and check the GID index on both sides"
                                + " (-g or -x in the stock programs). If the address is right, look for a firewall.")
                        .formatted(mistaken));
    }

    private Optional<Verdict> bothUnheard(Wait wait) {
        boolean mutual = sidesOn(wait.peer)
                .anyMatch(
                        other -> other.stream.isInVain() && other.peer().address.equals(wait.sender.address));
        return mutual && !talksElsewhere(wait)
                ? wait.verdict(
                        Finding.BLOCKED,
                        "probably a firewall: %s and %s both send to UDP 4791, and neither is heard"
                                .formatted(wait.sender, wait.peer),
                        "The peer resends in vain too.",
                        OPEN_THE_PORT + " If it is open, both QPs have a wrong destination QPN.")
                : Optional.empty();
    }

    private Optional<Verdict> nobodyAtThatQp(Wait wait) {
        if (talksElsewhere(wait)) {
            return wrongQpn(wait, "probably a ", "Another connection between the two hosts works.");
        }
        boolean alive = hosts.get(wait.peer.address).spokeOther();
        return wait.verdict(
                Finding.NO_ANSWER,
                "no answer from %s %s: a firewall, a wrong destination QPN or a wrong GID"
                        .formatted(wait.peer, Words.qp(wait.peer.qp)),
                alive ? "The host is up: it sends other packets." : "Nothing at all comes from that address.",
                ("Run jrxe doctor %s. If it gets an answer, compare the QP number, GIDs and PSNs with what the peer prints. If not,"
                                + " check the address and the firewall for UDP 4791.")
                        .formatted(wait.peer));
    }

    private boolean talksElsewhere(Wait wait) {
        return sidesOn(wait.sender)
                .filter(other -> other.peer().address.equals(wait.peer.address) && other.wasHeard())
                .anyMatch(other -> other.stream.hasProgressed() || other.connection.handshake.wasAccepted());
    }

    /** The ends of other connections that are on the same host as this one. */
    private Stream<Side> sidesOn(Side side) {
        return table.neighbours(side).stream()
                .flatMap(other -> other.sides().stream())
                .filter(other -> other.address.equals(side.address));
    }
}

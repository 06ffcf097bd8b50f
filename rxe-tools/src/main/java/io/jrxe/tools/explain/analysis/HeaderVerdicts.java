package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.IcmpError;
import io.jrxe.tools.explain.analysis.HostTable.WrongIcrc;
import io.jrxe.wire.Packet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The verdicts for packets that a receiver drops before any QP sees them: for their ICRC, P_Key or IP flags. */
final class HeaderVerdicts {
    private static final String IP_ID_REMEDY =
            "Compute the ICRC for the IP ID and flags that the packet gets. Through a UDP socket the ID is 0 only if"
                    + " the socket is unconnected and forces Don't Fragment (IP_PMTUDISC_DO).";

    private static final int PARTITION = 0x7FFF;
    private static final int FULL_MEMBER = 0x8000;
    /** Chance does not damage this many copies of one packet in a row. */
    private static final int SYSTEMATIC_COPIES = 3;

    private final HostTable hosts;

    HeaderVerdicts(HostTable hosts) {
        this.hosts = hosts;
    }

    /** The verdict for a sender whose ICRC is wrong on every packet, or on every copy of one. */
    Optional<Verdict> ofWrongIcrcs(ConnectionSide sender) {
        WrongIcrc first = firstBadIcrc(sender);
        if (first == null) {
            return Optional.empty();
        }
        int copies = sender.damaged.copies(sender);
        String which;
        String evidence;
        if (!hosts.get(sender.address).sentIntactPacket) {
            which = "packet";
            evidence = "Not one of %s has the right ICRC, so a receiver drops them all without a word."
                    .formatted(TextFormat.count(sender.count(Metric.BAD_ICRC), "packet"));
        } else if (Math.min(copies, sender.count(Metric.BAD_ICRC)) >= SYSTEMATIC_COPIES) {
            which = "copy of PSN " + sender.damaged.psn();
            evidence = "It was sent %s. Other packets have the right ICRC.".formatted(TextFormat.count(copies, "time"));
        } else {
            return Optional.empty();
        }
        String mistake = first.diagnosis().mistake();
        return Optional.of(new Verdict(
                Finding.BAD_ICRC,
                "wrong ICRC on every %s from %s%s"
                        .formatted(which, sender, mistake == null ? "" : ", which " + mistake),
                evidence + " " + first,
                mistake != null
                        ? correctIcrc(sender)
                        : "The ICRC covers the addresses and ports, so take any NAT or proxy out of the path. If the"
                                + " addresses were changed in the file only, run again with --ignore-icrc."));
    }

    /** The verdict for a sender whose packets have a header that the peer shows no sign of accepting. */
    Optional<Verdict> ofIgnoredPackets(ConnectionSide sender) {
        IcmpError icmpError = hosts.get(sender.peer().address).icmpError;
        if (icmpError != null && icmpError.source().equals(sender.address)) {
            // The packets did not get as far as a check of their headers.
            return Optional.empty();
        }
        HeaderFault pKey = sender.otherPKey;
        if (hasWrongPKey(sender) && (pKey.isIgnored(sender) || (pKey.isInResponse() && !pKey.wasAccepted(sender)))) {
            return Optional.of(wrongPKey(Finding.WRONG_PKEY, sender));
        }
        if (sender.wrongIpId.isIgnored(sender)) {
            return Optional.of(wrongIpId(Finding.BAD_ICRC, sender, "Linux and NICs drop such packets without a word."));
        }
        if (!sender.clearDf.isIgnored(sender)) {
            return Optional.empty();
        }
        return Optional.of(new Verdict(
                Finding.CLEAR_DF,
                "Don't Fragment is clear: %s accepted no such packet from %s".formatted(sender.peer(), sender),
                "The first is frame %d. RoCEv2 requires the flag over IPv4, and jrxe drops packets without it."
                        .formatted(sender.clearDf.firstFrame()),
                "Set Don't Fragment on %s, or start a jrxe receiver with JRXE_ACCEPT_CLEAR_DF=on.".formatted(sender)));
    }

    /** The warning for such packets in a connection that went on. */
    Optional<Verdict> warning(ConnectionSide sender) {
        if (sender.wrongIpId.wasSeen()) {
            return Optional.of(wrongIpId(
                    Finding.DAMAGED, sender, "A jrxe device on a socket accepts that; Linux and NICs do not."));
        }
        return hasWrongPKey(sender) && sender.peer().hasSent()
                ? Optional.of(wrongPKey(Finding.DAMAGED, sender))
                : Optional.empty();
    }

    /** Adds what is wrong with the side's packets to a verdict that does not say so. */
    Verdict explain(Verdict verdict, ConnectionSide sender) {
        Verdict result = verdict;
        WrongIcrc bad = firstBadIcrc(sender);
        if (bad != null) {
            result = result.withEvidence(bad.toString());
            if (verdict.finding().severity() != Finding.Severity.FAILED
                    && bad.diagnosis().mistake() != null) {
                result = new Verdict(result.finding(), result.headline(), result.evidence(), correctIcrc(sender));
            }
        }
        WrongIcrc otherId = firstWrongIpId(sender);
        result = otherId == null ? result : result.withEvidence(otherId.toString());
        return hasWrongPKey(sender) && sender.peer().hasSent() ? result.withEvidence(pKeyEvidence(sender)) : result;
    }

    private @Nullable WrongIcrc firstBadIcrc(ConnectionSide sender) {
        return sender.count(Metric.BAD_ICRC) > 0 ? hosts.get(sender.address).firstBadIcrc : null;
    }

    private @Nullable WrongIcrc firstWrongIpId(ConnectionSide sender) {
        return sender.wrongIpId.wasSeen() ? hosts.get(sender.address).firstWrongIpId : null;
    }

    private static String correctIcrc(ConnectionSide sender) {
        return "Correct the ICRC computation on %s.".formatted(sender);
    }

    private Verdict wrongIpId(Finding finding, ConnectionSide sender, String consequence) {
        WrongIcrc first = firstWrongIpId(sender);
        String mistake = first == null ? null : first.diagnosis().mistake();
        return new Verdict(
                finding,
                "wrong ICRC: %s %s".formatted(sender, mistake == null ? "computed it for another IP ID" : mistake),
                first == null ? consequence : first + " " + consequence,
                IP_ID_REMEDY);
    }

    /** Two P_Keys match if they name the same valid partition, and one is a full member's. */
    private static boolean hasWrongPKey(ConnectionSide sender) {
        int ours = sender.pKey;
        int theirs = sender.peer().pKey;
        boolean match =
                (ours & PARTITION) != 0 && ((ours ^ theirs) & PARTITION) == 0 && ((ours | theirs) & FULL_MEMBER) != 0;
        return ours != Packet.DEFAULT_PKEY && !match;
    }

    private static Verdict wrongPKey(Finding finding, ConnectionSide sender) {
        ConnectionSide peer = sender.peer();
        boolean invalid = (sender.pKey & PARTITION) == 0;
        String why = peer.hasSent()
                ? "but %s uses 0x%04x".formatted(peer, peer.pKey)
                : invalid ? "which is invalid" : "and gets nothing back";
        return new Verdict(
                finding,
                "%swrong P_Key: %s sends 0x%04x, %s"
                        .formatted(peer.hasSent() || invalid ? "" : "probably a ", sender, sender.pKey, why),
                pKeyEvidence(sender) + " A receiver drops a packet of another partition without a word.",
                "Use the same partition on both sides. jrxe and Linux's rxe have only the default P_Key, 0xffff.");
    }

    private static String pKeyEvidence(ConnectionSide sender) {
        return "Frame %d has P_Key 0x%04x.".formatted(sender.otherPKey.firstFrame(), sender.pKey);
    }
}

package io.jrxe.cm;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.Mtu;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.SidrRep;

/** Builds the text that says why a connection or a SIDR exchange failed, and what to do about it. */
final class CmExplanations {
    private static final String START_THE_SERVER =
            "Start the server first, and check its port and the address that it listens on.";

    private CmExplanations() {}

    static Cause refused(CmAddressPair addresses, Rej rej, boolean wasEstablished) {
        String what;
        if (wasEstablished) {
            what = "The peer at %s dropped the connection";
        } else {
            what = addresses.active() ? "The connection to %s was refused" : "The peer at %s withdrew its request";
        }
        return Cause.of(what + ": %s (reject reason %d).", addresses, rej.describeReason(), rej.reason())
                .then(() -> remedy(addresses, rej));
    }

    private static String remedy(CmAddressPair addresses, Rej rej) {
        return switch (rej.reason()) {
            case Rej.NO_LISTENER -> START_THE_SERVER;
            case Rej.BY_APPLICATION ->
                addresses.active() ? "The server's log, or the private data that it sent, may say why." : "";
            case Rej.STALE_CONNECTION -> "That one is closed now: connect again.";
            case Rej.INVALID_MTU -> "Give both interfaces the same MTU, or lower ours with JRXE_MTU.";
            case Rej.INVALID_GID ->
                "Check that the peer has a route back to " + addresses.local() + ", with no NAT between.";
            case Rej.TIMEOUT, Rej.INVALID_COMMUNICATION_ID ->
                "Either our answer came too late, or packets from " + addresses.local()
                        + " to UDP port 4791 there are lost.";
            default -> "";
        };
    }

    static Cause refused(CmAddressPair addresses, SidrRep rep) {
        return Cause.of(
                        "The look-up of the UD service at %s was refused: %s (status %d).",
                        addresses, rep.describeStatus(), rep.status())
                .then(() -> rep.status() == SidrRep.NO_LISTENER ? START_THE_SERVER : "");
    }

    static Cause unanswered(CmAddressPair addresses, PendingMad.Unanswered unanswered) {
        String times = unanswered.sent() == 1 ? "once" : unanswered.sent() + " times";
        return Cause.of(
                        "No answer from %s: we sent the %s %s in %.3g s, from %s to UDP port 4791 of %s.",
                        addresses,
                        unanswered.kind(),
                        times,
                        unanswered.waitedNanos() / 1e9,
                        addresses.local(),
                        addresses.peer())
                .then(() -> likelyReason(addresses, unanswered));
    }

    private static String likelyReason(CmAddressPair addresses, PendingMad.Unanswered unanswered) {
        if (unanswered.acknowledged()) {
            return "The peer acknowledged it, so the network works, but its application never answered. It may be busy or stuck.";
        }
        if (unanswered.sendErrors() > 0) {
            return "This host refused to send %d packets meanwhile. Check its routes, and its firewall's rules for outgoing UDP."
                    .formatted(unanswered.sendErrors());
        }
        if (unanswered.clearDfs() > 0) {
            return ("Meanwhile %d packets arrived with Don't Fragment clear and were dropped. Have the peer set that flag,"
                            + " or set JRXE_ACCEPT_CLEAR_DF=on.")
                    .formatted(unanswered.clearDfs());
        }
        if (unanswered.badIcrcs() > 0) {
            return ("Meanwhile %d packets arrived with a wrong ICRC and were dropped. NAT causes that, as does anything"
                            + " else that rewrites addresses or ports.")
                    .formatted(unanswered.badIcrcs());
        }
        if (unanswered.kind() == CmMessage.Kind.DREQ) {
            return "The peer has probably exited. The connection is closed on this side all the same.";
        }
        if (!addresses.active()) {
            return "Its request reached us, so it has exited since, or a firewall drops UDP port 4791 in that direction.";
        }
        if (addresses.rendezvous()) {
            return "That address stands for the port on this host, which was held when we began. Its holder has since"
                    + " closed it, is suspended, or has a full backlog.";
        }
        return "Nothing came back. Check that the host is up and has a RoCEv2 device on that address, that no firewall"
                + " drops UDP port 4791 in either direction, and that the server's backlog is not full.";
    }

    static Cause stale(CmAddressPair addresses) {
        return Cause.of(
                "The peer at %s used one QP for two connections, so it has restarted or lost track of the first."
                        + " Both are closed: connect again.",
                addresses);
    }

    static Cause mtuTooLarge(CmAddressPair addresses, int mtuCode, Mtu own) {
        return Cause.of(
                "Refused a connection from %s with a path MTU of %d, since %s carries at most %d. A jrxe peer asks"
                        + " again with less; for any other, give both interfaces the same MTU.",
                addresses, 128 << mtuCode, addresses.local(), own.bytes());
    }
}

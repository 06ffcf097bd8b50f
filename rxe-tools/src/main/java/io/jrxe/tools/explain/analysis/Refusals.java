package io.jrxe.tools.explain.analysis;

import io.jrxe.verbs.Mtu;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.SidrRep;
import java.util.Optional;

/** The verdicts for a peer that said no. */
final class Refusals {
    private static final String MATCH_THE_MTUS =
            "Give both QPs the same path MTU when they move to RTR (-m in the stock programs).";

    private Refusals() {}

    static Verdict rejected(Handshake.Rejection rejection, String service) {
        CmPacket packet = rejection.packet();
        Side by = rejection.by();
        String data = packet.privateData();
        String evidence =
                "%s sent %s in frame %d.".formatted(by, packet, rejection.at().frame());
        if (!packet.isLegible()) {
            return new Verdict(
                    Finding.REJECTED, "rejected by " + by, evidence, "Record again without a snap length, to see why.");
        }
        int reason = packet.message() instanceof Rej rej ? rej.reason() : 0;
        if (reason == Rej.NO_LISTENER
                || (packet.message() instanceof SidrRep reply && reply.status() == SidrRep.NO_LISTENER)) {
            return noListener(service.isEmpty() ? "the port" : service, by.toString(), evidence);
        }
        String why = packet.message() instanceof SidrRep reply
                ? reply.describeStatus()
                : ((Rej) packet.message()).describeReason();
        return new Verdict(
                reason == Rej.INVALID_MTU ? Finding.MTU_MISMATCH : Finding.REJECTED,
                "rejected by %s: %s%s".formatted(by, why, data.isEmpty() ? "" : ", with " + data),
                evidence,
                switch (reason) {
                    case Rej.TIMEOUT -> "See why %s was slow to answer, or did not hear it.".formatted(by.peer());
                    case Rej.STALE_CONNECTION -> "Connect again: the rejection has also cleared the older connection.";
                    case Rej.INVALID_GID ->
                        "Connect to an address in the GID table of %s, from one that it has a route to.".formatted(by);
                    case Rej.INVALID_MTU -> "Lower the MTU on %s, or raise it on %s.".formatted(by.peer(), by);
                    default -> "See the log of the program on %s, and check the address that it binds.".formatted(by);
                });
    }

    static Verdict noListener(String service, String host, String evidence) {
        return new Verdict(
                Finding.NO_LISTENER,
                "rejected: nothing listens on " + service,
                evidence,
                "Start the server on %s first, and check its port and the address that it binds.".formatted(host));
    }

    static Optional<Verdict> refused(Side requester) {
        return Optional.ofNullable(requester.stream.refusal).map(refusal -> switch (refusal.syndrome()) {
            case Syndrome.NAK_ACCESS -> accessDenied(requester, refusal);
            case Syndrome.NAK_INVALID_REQUEST -> invalidRequest(requester, refusal);
            default ->
                new Verdict(
                        Finding.REMOTE_ERROR,
                        "remote error: %s could not carry out %s".formatted(requester.peer(), subject(refusal)),
                        evidence(requester, refusal, "REM_OP_ERR"),
                        "Check the receive buffer on %s: its length, which must hold the whole SEND, and its lkey."
                                .formatted(requester.peer()));
        });
    }

    private static Verdict accessDenied(Side requester, Refusal refusal) {
        Request.Target asked =
                refusal.request() == null ? null : refusal.request().target();
        Request.Target accepted = refusal.accepted();
        String cause = "wrong rkey, range or rights";
        String history = "";
        if (asked != null && accepted != null) {
            boolean sameKey = Refusal.sameKey(asked, accepted);
            cause = sameKey ? "wrong range or rights, or a stale rkey" : "probably a wrong rkey";
            history = " Before, it accepted %s at 0x%x with %s."
                    .formatted(
                            Words.bytes(accepted.length()),
                            accepted.address(),
                            sameKey ? "the same rkey" : "rkey 0x%x".formatted(accepted.key()));
        }
        return new Verdict(
                Finding.ACCESS_DENIED,
                "access denied (%s): %s refused %s".formatted(cause, requester.peer(), subject(refusal)),
                evidence(requester, refusal, "REM_ACCESS_ERR") + history,
                ("Use the rkey of a region that is still registered on %s, in the QP's protection domain, with remote access"
                                + " for this operation, and stay inside it.")
                        .formatted(requester.peer()));
    }

    private static Verdict invalidRequest(Side requester, Refusal refusal) {
        Side responder = requester.peer();
        String evidence = evidence(requester, refusal, "REM_INV_REQ_ERR");
        if (haveDifferentMtus(requester)) {
            return mtuMismatch(requester, evidence);
        }
        Request request = refusal.request();
        boolean mtuAgreed = refusal.fullPacketAccepted() || responder.mtu != Side.UNKNOWN;
        if (request != null
                && !mtuAgreed
                && (!request.opcode().endsMessage() || request.payloadBytes() > Mtu.MTU_256.bytes())) {
            boolean send = request.opcode().kind() == Opcode.Kind.SEND;
            return new Verdict(
                    Finding.MTU_MISMATCH,
                    "MTUs probably differ: %s refused a packet of %s from %s"
                            .formatted(responder, Words.bytes(request.payloadBytes()), requester),
                    evidence + " It has accepted no full packet of the sender's MTU.",
                    MATCH_THE_MTUS + " If they are the same, check "
                            + (send ? "the length of the receive buffer." : "the peer QP's access flags."));
        }
        return new Verdict(
                Finding.INVALID_REQUEST,
                "invalid request: %s refused %s".formatted(responder, subject(refusal)),
                evidence,
                switch (request == null ? null : request.opcode().kind()) {
                    case SEND -> "Post receive buffers on %s that hold the whole message.".formatted(responder);
                    case WRITE, READ ->
                        "Allow the operation in the access flags of the QP on %s. A READ needs responder resources too."
                                .formatted(responder);
                    case null ->
                        "Compare the path MTUs, and check the QP's access flags and the receive buffers on %s."
                                .formatted(responder);
                    default ->
                        "Align the address to 8 bytes, and check the access flags and responder resources of the QP on %s."
                                .formatted(responder);
                });
    }

    static Optional<Verdict> differentMtus(Side side) {
        return haveDifferentMtus(side)
                ? Optional.of(mtuMismatch(side, "Each side cuts messages to its own MTU, and accepts no other size."))
                : Optional.empty();
    }

    private static boolean haveDifferentMtus(Side side) {
        return side.mtu != Side.UNKNOWN && side.peer().mtu != Side.UNKNOWN && side.mtu != side.peer().mtu;
    }

    private static Verdict mtuMismatch(Side side, String evidence) {
        String headline =
                "MTUs differ: %s uses %d and %s uses %d".formatted(side, side.mtu, side.peer(), side.peer().mtu);
        return new Verdict(Finding.MTU_MISMATCH, headline, evidence, MATCH_THE_MTUS);
    }

    static Optional<Verdict> noReceive(Side requester) {
        RequestStream stream = requester.stream;
        if (stream.rnrNaks == 0) {
            return Optional.empty();
        }
        return Optional.of(new Verdict(
                Finding.NO_RECEIVE,
                "no receive posted on %s".formatted(requester.peer()),
                "It answered PSN %d with %s, asking for a wait of %s, and had no receive by the end of the capture."
                        .formatted(
                                stream.oldestUnansweredPsn(),
                                Words.count(stream.rnrNaks, "RNR NAK"),
                                Words.duration(Syndrome.rnrDelayNanos(stream.rnrSyndrome))),
                "Post a receive there before the peer sends. With an RNR retry count of 7 the sender waits for it, rather than"
                        + " fail with RNR_RETRY_EXC_ERR."));
    }

    private static String subject(Refusal refusal) {
        return refusal.request() == null ? "the request with PSN " + refusal.psn() : "the " + refusal.request();
    }

    private static String evidence(Side requester, Refusal refusal, String status) {
        return "Frame %d is a %s for PSN %d, which %s sees as %s."
                .formatted(
                        refusal.at().frame(), Syndrome.describe(refusal.syndrome()), refusal.psn(), requester, status);
    }
}

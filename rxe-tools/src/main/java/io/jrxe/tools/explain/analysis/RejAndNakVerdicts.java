package io.jrxe.tools.explain.analysis;

import io.jrxe.verbs.Mtu;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.SidrRep;
import java.util.Optional;

/** The verdicts for a REJ, a fatal NAK, unresolved RNR NAKs, mismatched MTUs and a reused PSN. */
final class RejAndNakVerdicts {
    private static final String MTU_REMEDY =
            "Give both QPs the same path MTU when they move to RTR (-m in the stock programs).";

    private RejAndNakVerdicts() {}

    static Verdict rejected(CmHandshake.Rejection rejection, String service) {
        CmPacket packet = rejection.packet();
        ConnectionSide by = rejection.by();
        String data = packet.privateData();
        String evidence =
                "%s sent %s in frame %d.".formatted(by, packet, rejection.at().frame());
        if (!packet.hasKeyFields()) {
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

    static Optional<Verdict> ofFatalNak(ConnectionSide requester) {
        return Optional.ofNullable(requester.stream.fatalNak).map(nak -> switch (nak.syndrome()) {
            case Syndrome.NAK_ACCESS -> accessDenied(requester, nak);
            case Syndrome.NAK_INVALID_REQUEST -> invalidRequest(requester, nak);
            default ->
                new Verdict(
                        Finding.REMOTE_ERROR,
                        "remote error: %s could not carry out %s".formatted(requester.peer(), subject(nak)),
                        evidence(requester, nak, "REM_OP_ERR"),
                        "Check the receive buffer on %s: its length, which must hold the whole SEND, and its lkey."
                                .formatted(requester.peer()));
        });
    }

    private static Verdict accessDenied(ConnectionSide requester, FatalNak nak) {
        RequestRecord.RemoteRange asked =
                nak.request() == null ? null : nak.request().target();
        RequestRecord.RemoteRange accepted = nak.accepted();
        String cause = "wrong rkey, range or rights";
        String history = "";
        if (asked != null && accepted != null) {
            boolean sameKey = FatalNak.sameKey(asked, accepted);
            cause = sameKey ? "wrong range or rights, or a stale rkey" : "probably a wrong rkey";
            history = " Before, it accepted %s at 0x%x with %s."
                    .formatted(
                            TextFormat.bytes(accepted.length()),
                            accepted.address(),
                            sameKey ? "the same rkey" : "rkey 0x%x".formatted(accepted.key()));
        }
        return new Verdict(
                Finding.ACCESS_DENIED,
                "access denied (%s): %s refused %s".formatted(cause, requester.peer(), subject(nak)),
                evidence(requester, nak, "REM_ACCESS_ERR") + history,
                ("Use the rkey of a region that is still registered on %s, in the QP's protection domain, with remote access"
                                + " for this operation, and stay inside it.")
                        .formatted(requester.peer()));
    }

    private static Verdict invalidRequest(ConnectionSide requester, FatalNak nak) {
        ConnectionSide responder = requester.peer();
        String evidence = evidence(requester, nak, "REM_INV_REQ_ERR");
        if (haveDifferentMtus(requester)) {
            return mtuMismatch(requester, evidence);
        }
        RequestRecord request = nak.request();
        boolean mtuAgreed = nak.fullPacketAccepted() || responder.mtu != ConnectionSide.UNKNOWN;
        if (request != null
                && !mtuAgreed
                && (!request.opcode().endsMessage() || request.payloadBytes() > Mtu.MTU_256.bytes())) {
            boolean send = request.opcode().kind() == Opcode.Kind.SEND;
            return new Verdict(
                    Finding.MTU_MISMATCH,
                    "MTUs probably differ: %s refused a packet of %s from %s"
                            .formatted(responder, TextFormat.bytes(request.payloadBytes()), requester),
                    evidence + " It has accepted no full packet of the sender's MTU.",
                    MTU_REMEDY + " If they are the same, check "
                            + (send ? "the length of the receive buffer." : "the peer QP's access flags."));
        }
        return new Verdict(
                Finding.INVALID_REQUEST,
                "invalid request: %s refused %s".formatted(responder, subject(nak)),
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

    static Optional<Verdict> differentMtus(ConnectionSide side) {
        if (!haveDifferentMtus(side)) {
            return Optional.empty();
        }
        Verdict verdict = mtuMismatch(side, "Each side cuts messages to its own MTU, and accepts no other size.");
        return Optional.of(reusedPsn(side)
                .or(() -> reusedPsn(side.peer()))
                .map(reuse -> verdict.withEvidence(reuse.evidence()))
                .orElse(verdict));
    }

    static Optional<Verdict> reusedPsn(ConnectionSide requester) {
        return Optional.ofNullable(requester.stream.psnReuse()).map(reuse -> {
            PsnReuseDetector.Read read = reuse.read();
            long last = read.end(requester.stream.responseMtu()) - 1;
            return new Verdict(
                    Finding.PSN_REUSED,
                    "PSN reused: a new %s from %s has a PSN of the READ before it, and is lost as a duplicate"
                            .formatted(reuse.kind(), requester),
                    "The READ of %s in frame %d takes %s, but the %s in frame %d reuses PSN %d."
                            .formatted(
                                    TextFormat.bytes(read.range().length()),
                                    read.at().frame(),
                                    TimelineRow.psns(Psn.of(read.position()), Psn.of(last)),
                                    reuse.kind(),
                                    reuse.at().frame(),
                                    Psn.of(reuse.position())),
                    ("Make %s count one PSN for each response packet: the READ's length divided by the path MTU, rounded"
                                    + " up, and at least one. Check too that both QPs have the same path MTU.")
                            .formatted(requester));
        });
    }

    private static boolean haveDifferentMtus(ConnectionSide side) {
        return side.mtu != ConnectionSide.UNKNOWN
                && side.peer().mtu != ConnectionSide.UNKNOWN
                && side.mtu != side.peer().mtu;
    }

    private static Verdict mtuMismatch(ConnectionSide side, String evidence) {
        String headline =
                "MTUs differ: %s uses %d and %s uses %d".formatted(side, side.mtu, side.peer(), side.peer().mtu);
        return new Verdict(Finding.MTU_MISMATCH, headline, evidence, MTU_REMEDY);
    }

    static Optional<Verdict> noReceive(ConnectionSide requester) {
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
                                TextFormat.count(stream.rnrNaks, "RNR NAK"),
                                TextFormat.duration(Syndrome.rnrDelayNanos(stream.rnrSyndrome))),
                "Post a receive there before the peer sends. With an RNR retry count of 7 the sender waits for it, rather than"
                        + " fail with RNR_RETRY_EXC_ERR."));
    }

    private static String subject(FatalNak nak) {
        return nak.request() == null ? "the request with PSN " + nak.psn() : "the " + nak.request();
    }

    private static String evidence(ConnectionSide requester, FatalNak nak, String status) {
        return "Frame %d is a %s for PSN %d, which %s sees as %s."
                .formatted(nak.at().frame(), Syndrome.describe(nak.syndrome()), nak.psn(), requester, status);
    }
}

package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.wire.Header;
import io.jrxe.wire.Packet;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.AnsweredMessage;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.CmMessage;
import io.jrxe.wire.cm.CmMessage.Kind;
import io.jrxe.wire.cm.Drep;
import io.jrxe.wire.cm.Dreq;
import io.jrxe.wire.cm.Mra;
import io.jrxe.wire.cm.Rej;
import io.jrxe.wire.cm.Rep;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.Rtu;
import io.jrxe.wire.cm.SidrRep;
import io.jrxe.wire.cm.SidrReq;
import org.jspecify.annotations.Nullable;

/**
 * A CM message, which the snap length may have truncated.
 *
 * @param bodyBytes how much the capture holds after the MAD header; the rest reads as zeros
 */
record CmPacket(CmMessage message, int bodyBytes) {
    private static final int HEADER_BYTES = Header.DETH.bytes() + 24;

    // End offsets of fields, counted from the end of the MAD header.
    private static final int IDS_END = 8;
    private static final int DREQ_QP_END = 11;
    private static final int REJ_REASON_END = 12;
    private static final int REP_QP_END = 15;
    private static final int SERVICE_END = 16;
    private static final int REP_PSN_END = 23;
    private static final int REQ_QP_END = 35;
    private static final int REQ_PSN_END = 47;
    private static final int REQ_PATH_END = 96;

    /** Returns null if the packet is not a CM message, or is truncated before its communication IDs. */
    static @Nullable CmPacket of(CapturedPacket captured) {
        CmMessage message =
                captured.hasBytesAfterBth(HEADER_BYTES + IDS_END) ? CmMessage.parse(captured.packet()) : null;
        return message == null
                ? null
                : new CmPacket(message, captured.capturedBytes() - Packet.BTH_BYTES - HEADER_BYTES);
    }

    Kind kind() {
        return message.kind();
    }

    /** The sender's communication ID or SIDR request ID, or 0. */
    int senderId() {
        return switch (message) {
            case Req req -> req.localId();
            case Rep rep -> rep.localId();
            case Rtu rtu -> rtu.localId();
            case Rej rej -> rej.localId();
            case Mra mra -> mra.localId();
            case Dreq dreq -> dreq.localId();
            case Drep drep -> drep.localId();
            case SidrReq request -> request.requestId();
            case SidrRep _ -> 0;
        };
    }

    /** The receiver's communication ID or SIDR request ID, or 0. */
    int receiverId() {
        return switch (message) {
            case Req _, SidrReq _ -> 0;
            case Rep rep -> rep.remoteId();
            case Rtu rtu -> rtu.remoteId();
            case Rej rej -> rej.remoteId();
            case Mra mra -> mra.remoteId();
            case Dreq dreq -> dreq.remoteId();
            case Drep drep -> drep.remoteId();
            case SidrRep reply -> reply.requestId();
        };
    }

    boolean isRequest() {
        return kind() == Kind.REQ || kind() == Kind.SIDR_REQ;
    }

    boolean isSidr() {
        return kind() == Kind.SIDR_REQ || kind() == Kind.SIDR_REP;
    }

    /** Whether only the passive side sends such a message. */
    boolean isFromListener() {
        return switch (message) {
            case Rep _, SidrRep _ -> true;
            case Rej rej -> rej.subject() == AnsweredMessage.REQ && rej.reason() != Rej.TIMEOUT;
            case Mra mra -> mra.subject() == AnsweredMessage.REQ;
            default -> false;
        };
    }

    int senderQp() {
        return switch (message) {
            case Req req when bodyBytes >= REQ_QP_END -> req.qpParams().qpNumber();
            case Rep rep when bodyBytes >= REP_QP_END -> rep.qpParams().qpNumber();
            case SidrRep reply when hasKeyFields() && reply.status() == SidrRep.SUCCESS -> reply.qpNumber();
            default -> ConnectionSide.UNKNOWN;
        };
    }

    int receiverQp() {
        return message instanceof Dreq dreq && hasKeyFields() ? dreq.remoteQpNumber() : ConnectionSide.UNKNOWN;
    }

    /** The first PSN that the sender expects to receive. */
    int expectedPsn() {
        return switch (message) {
            case Req req when bodyBytes >= REQ_PSN_END -> req.qpParams().startingPsn();
            case Rep rep when bodyBytes >= REP_PSN_END -> rep.qpParams().startingPsn();
            default -> ConnectionSide.UNKNOWN;
        };
    }

    Req.@Nullable PrimaryPath route() {
        return message instanceof Req req && bodyBytes >= REQ_PATH_END ? req.primaryPath() : null;
    }

    /** The port or service asked for, or empty. */
    String service() {
        return switch (message) {
            case Req req when bodyBytes >= SERVICE_END -> req.service().toString();
            case SidrReq request
            when bodyBytes >= SERVICE_END -> request.service().toString();
            default -> "";
        };
    }

    /** Whether the capture holds the fields that the message's {@code toString} prints. */
    boolean hasKeyFields() {
        return bodyBytes
                >= switch (kind()) {
                    case REQ -> REQ_QP_END;
                    case REP -> REP_QP_END;
                    case REJ, MRA, SIDR_REP -> REJ_REASON_END;
                    case DREQ -> DREQ_QP_END;
                    case SIDR_REQ -> SERVICE_END;
                    case RTU, DREP -> IDS_END;
                };
    }

    /** The application's private data, formatted for a report, or empty. */
    String privateData() {
        Bytes data = message.privateData();
        boolean addressed = isRequest() && AddressHeader.parse(data) != null;
        return TextFormat.privateData((addressed ? AddressHeader.strip(data) : data).toArray());
    }

    @Override
    public String toString() {
        String data = privateData();
        return (hasKeyFields() ? message.toString() : kind().toString()) + (data.isEmpty() ? "" : ", " + data);
    }
}

package io.jrxe.wire.cm;

/**
 * A rejection. One that answers a REQ often has local ID 0.
 *
 * @param details up to 72 bytes that depend on the reason: the sender's GUID for {@link #TIMEOUT}, and the code of an
 *     MTU that would do, in the top four bits, for {@link #INVALID_MTU}
 */
public record Rej(
        long transactionId,
        int localId,
        int remoteId,
        AnsweredMessage subject,
        int reason,
        Bytes details,
        Bytes privateData)
        implements CmMessage {
    public static final int NO_RESOURCES = 3;
    public static final int TIMEOUT = 4;
    public static final int INVALID_COMMUNICATION_ID = 6;
    public static final int NO_LISTENER = 8;
    public static final int INVALID_TRANSPORT = 9;
    public static final int STALE_CONNECTION = 10;
    public static final int INVALID_GID = 12;
    public static final int INVALID_MTU = 26;
    public static final int BY_APPLICATION = 28;

    private static final int MAX_DETAIL_BYTES = 72;

    static Rej ofUnknownConnection(CmMessage message, int ourId, int theirId, AnsweredMessage subject) {
        return new Rej(
                message.transactionId(), ourId, theirId, subject, INVALID_COMMUNICATION_ID, Bytes.NONE, Bytes.NONE);
    }

    static Rej read(Mad mad) {
        return new Rej(
                mad.transactionId(),
                mad.int32(0),
                mad.int32(4),
                AnsweredMessage.of(mad.bits(8, 7, 6)),
                mad.int16(10),
                mad.bytes(12, Math.min(mad.bits(9, 7, 1), MAX_DETAIL_BYTES)),
                mad.privateData(Kind.REJ));
    }

    @Override
    public byte[] encode() {
        return Mad.of(this, localId)
                .int32(4, remoteId)
                .bits(8, 7, 6, subject.ordinal())
                .bits(9, 7, 1, details.length())
                .int16(10, reason)
                .bytes(12, details.paddedTo(MAX_DETAIL_BYTES))
                .toArray();
    }

    /** The reason as text: a clause about the side that rejected (Linux: ib_cm_rej_reason). */
    public String describeReason() {
        return switch (reason) {
            case 1 -> "it has no QP to spare";
            case NO_RESOURCES -> "it is out of resources";
            case TIMEOUT -> "it gave up waiting";
            case 5 -> "it does not support the request";
            case INVALID_COMMUNICATION_ID, 7 -> "it knows no such connection";
            case NO_LISTENER -> "nothing listens on the port";
            case INVALID_TRANSPORT -> "it does not offer that transport service";
            case STALE_CONNECTION -> "it still had an older connection to the same QP";
            case INVALID_GID -> "it cannot use the GIDs named";
            case 13, 14, 15, 16, 17, 32 -> "it cannot use the path named";
            case 18, 19, 20, 21, 22, 23, 33 -> "it cannot use the alternate path named";
            case 24, 25 -> "it redirects to another port";
            case INVALID_MTU -> "it cannot use the path MTU";
            case 27 -> "it has too few responder resources";
            case BY_APPLICATION -> "its application refused";
            case 29 -> "it cannot use the RNR retry count";
            case 30 -> "the communication ID is in use";
            case 31 -> "it does not speak this version of the CM";
            case 35 -> "it does not support a vendor option";
            default -> "it gave an unknown reason";
        };
    }

    @Override
    public Kind kind() {
        return Kind.REJ;
    }

    @Override
    public String toString() {
        return "REJ " + reason + " (" + describeReason() + ")";
    }
}

package io.jrxe.wire.cm;

/** The response to a {@link SidrReq}. */
public record SidrRep(
        long transactionId, int requestId, int status, int qpNumber, ServiceId service, int qKey, Bytes privateData)
        implements CmMessage {
    public static final int SUCCESS = 0;
    public static final int NO_LISTENER = 1;
    public static final int REFUSED = 2;

    /** The Q_Key of every UD endpoint and multicast group that {@code rdma_cm} sets up (Linux: RDMA_UDP_QKEY). */
    public static final int UD_Q_KEY = 0x0123_4567;

    static SidrRep read(Mad mad) {
        return new SidrRep(
                mad.transactionId(),
                mad.int32(0),
                mad.int8(4),
                mad.int24(8),
                new ServiceId(mad.int64(12)),
                mad.int32(20),
                mad.privateData(Kind.SIDR_REP));
    }

    @Override
    public byte[] encode() {
        return Mad.of(this, requestId)
                .int8(4, status)
                .int24(8, qpNumber)
                .int64(12, service.value())
                .int32(20, qKey)
                .toArray();
    }

    /** The status as text: a clause about the side that responded (Linux: ib_cm_sidr_status). */
    public String describeStatus() {
        return switch (status) {
            case SUCCESS -> "it accepted";
            case NO_LISTENER -> "nothing listens on the port";
            case REFUSED -> "its application refused";
            case 3 -> "it has no QP to spare";
            case 4 -> "it redirects to another port";
            case 5 -> "it does not speak this version of the CM";
            default -> "it gave an unknown status";
        };
    }

    @Override
    public Kind kind() {
        return Kind.SIDR_REP;
    }

    @Override
    public String toString() {
        return status == SUCCESS
                ? "SIDR_REP from QP 0x%06x".formatted(qpNumber)
                : "SIDR_REP " + status + " (" + describeStatus() + ")";
    }
}

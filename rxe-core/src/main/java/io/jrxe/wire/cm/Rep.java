package io.jrxe.wire.cm;

/**
 * The acceptance of a {@link Req}. It has no MTU: the listener takes the requester's, or rejects.
 *
 * @param targetAckDelay the longest that the sender takes to acknowledge, as a timeout code
 */
public record Rep(
        long transactionId, int localId, int remoteId, QpParams qpParams, int targetAckDelay, Bytes privateData)
        implements CmMessage {
    static Rep read(Mad mad) {
        return new Rep(
                mad.transactionId(),
                mad.int32(0),
                mad.int32(4),
                new QpParams(
                        mad.int64(28),
                        mad.int24(12),
                        mad.int24(20),
                        mad.int8(24),
                        mad.int8(25),
                        mad.bits(27, 7, 5),
                        mad.flag(26, 0),
                        mad.flag(27, 4)),
                mad.bits(26, 7, 3),
                mad.privateData(Kind.REP));
    }

    @Override
    public byte[] encode() {
        return Mad.of(this, localId)
                .int32(4, remoteId)
                .int24(12, qpParams.qpNumber())
                .int24(20, qpParams.startingPsn())
                .int8(24, qpParams.responderResources())
                .int8(25, qpParams.initiatorDepth())
                .bits(26, 7, 3, targetAckDelay)
                .flag(26, 0, qpParams.flowControl())
                .bits(27, 7, 5, qpParams.rnrRetryCount())
                .flag(27, 4, qpParams.usesSrq())
                .int64(28, qpParams.guid())
                .toArray();
    }

    /** The REJ to send when no connection waits for this REP. It spares the sender its retries. Linux sends none. */
    public Rej rejectAsUnknown() {
        return Rej.ofUnknownConnection(this, remoteId, localId, AnsweredMessage.REP);
    }

    @Override
    public Kind kind() {
        return Kind.REP;
    }

    @Override
    public String toString() {
        return "REP from QP 0x%06x".formatted(qpParams.qpNumber());
    }
}

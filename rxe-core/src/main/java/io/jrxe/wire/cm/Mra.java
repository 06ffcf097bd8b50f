package io.jrxe.wire.cm;

/** Message receipt acknowledgement: the response is coming, and may take as long as {@code serviceTimeout} says. */
public record Mra(
        long transactionId, int localId, int remoteId, AnsweredMessage subject, int serviceTimeout, Bytes privateData)
        implements CmMessage {
    static Mra read(Mad mad) {
        return new Mra(
                mad.transactionId(),
                mad.int32(0),
                mad.int32(4),
                AnsweredMessage.of(mad.bits(8, 7, 6)),
                mad.bits(9, 7, 3),
                mad.privateData(Kind.MRA));
    }

    @Override
    public byte[] encode() {
        return Mad.of(this, localId)
                .int32(4, remoteId)
                .bits(8, 7, 6, subject.ordinal())
                .bits(9, 7, 3, serviceTimeout)
                .toArray();
    }

    @Override
    public Kind kind() {
        return Kind.MRA;
    }

    @Override
    public String toString() {
        return "MRA of a " + subject;
    }
}

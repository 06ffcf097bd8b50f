package io.jrxe.wire.cm;

/** The response to a {@link Dreq}. */
public record Drep(long transactionId, int localId, int remoteId, Bytes privateData) implements CmMessage {
    static Drep read(Mad mad) {
        return new Drep(mad.transactionId(), mad.int32(0), mad.int32(4), mad.privateData(Kind.DREP));
    }

    @Override
    public byte[] encode() {
        return Mad.of(this, localId).int32(4, remoteId).toArray();
    }

    @Override
    public Kind kind() {
        return Kind.DREP;
    }

    @Override
    public String toString() {
        return "DREP";
    }
}

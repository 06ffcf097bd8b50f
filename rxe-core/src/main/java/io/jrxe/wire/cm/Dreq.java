package io.jrxe.wire.cm;

/** A request to end a connection. The QP number is that of the side which receives it. */
public record Dreq(long transactionId, int localId, int remoteId, int remoteQpNumber, Bytes privateData)
        implements CmMessage {
    static Dreq read(Mad mad) {
        return new Dreq(mad.transactionId(), mad.int32(0), mad.int32(4), mad.int24(8), mad.privateData(Kind.DREQ));
    }

    @Override
    public byte[] encode() {
        return Mad.of(this, localId).int32(4, remoteId).int24(8, remoteQpNumber).toArray();
    }

    /** The reply, in which the two IDs change places. */
    public Drep answer() {
        return new Drep(transactionId, /* localId= */ remoteId, /* remoteId= */ localId, Bytes.NONE);
    }

    @Override
    public Kind kind() {
        return Kind.DREQ;
    }

    @Override
    public String toString() {
        return "DREQ to QP 0x%06x".formatted(remoteQpNumber);
    }
}

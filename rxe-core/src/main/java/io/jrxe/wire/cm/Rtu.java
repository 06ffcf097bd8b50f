package io.jrxe.wire.cm;

/** Ready to use: the requester's response to a {@link Rep}. */
public record Rtu(long transactionId, int localId, int remoteId, Bytes privateData) implements CmMessage {
    static Rtu read(Mad mad) {
        return new Rtu(mad.transactionId(), mad.int32(0), mad.int32(4), mad.privateData(Kind.RTU));
    }

    @Override
    public byte[] encode() {
        return Mad.of(this, localId).int32(4, remoteId).toArray();
    }

    /** The REJ to send when no connection waits for this RTU. */
    public Rej rejectAsUnknown() {
        return Rej.ofUnknownConnection(this, remoteId, localId, AnsweredMessage.OTHER);
    }

    @Override
    public Kind kind() {
        return Kind.RTU;
    }

    @Override
    public String toString() {
        return "RTU";
    }
}

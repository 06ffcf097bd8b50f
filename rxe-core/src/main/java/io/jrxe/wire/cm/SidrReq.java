package io.jrxe.wire.cm;

import io.jrxe.wire.Packet;

/** A service ID resolution request, which asks for the UD QP behind a port. */
public record SidrReq(long transactionId, int requestId, ServiceId service, Bytes privateData) implements CmMessage {
    static SidrReq read(Mad mad) {
        return new SidrReq(
                mad.transactionId(), mad.int32(0), new ServiceId(mad.int64(8)), mad.privateData(Kind.SIDR_REQ));
    }

    @Override
    public byte[] encode() {
        return Mad.of(this, requestId)
                .int16(4, Packet.DEFAULT_PKEY)
                .int64(8, service.value())
                .toArray();
    }

    @Override
    public Kind kind() {
        return Kind.SIDR_REQ;
    }

    @Override
    public String toString() {
        return "SIDR_REQ for " + service;
    }
}

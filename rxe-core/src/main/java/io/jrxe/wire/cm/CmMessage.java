package io.jrxe.wire.cm;

import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;
import org.jspecify.annotations.Nullable;

/**
 * A message of the connection manager, as a value (Linux: ibta_vol1_c12.h). In every name, "local" means the message's
 * sender. Parsed private data fills its whole field.
 */
public sealed interface CmMessage permits Req, Rep, Rtu, Rej, Mra, Dreq, Drep, SidrReq, SidrRep {
    /** The payload of every CM packet. */
    int BYTES = 256;

    int Q_KEY = 0x8001_0000;

    /** The messages, in the order of their attribute IDs. */
    enum Kind {
        REQ(92),
        MRA(222),
        REJ(148),
        REP(196),
        RTU(224),
        DREQ(220),
        DREP(224),
        SIDR_REQ(216),
        SIDR_REP(136);

        private static final int FIRST_ATTRIBUTE_ID = 0x10;

        private final int privateDataBytes;

        Kind(int privateDataBytes) {
            this.privateDataBytes = privateDataBytes;
        }

        static @Nullable Kind of(int attributeId) {
            int index = attributeId - FIRST_ATTRIBUTE_ID;
            return index >= 0 && index < values().length ? values()[index] : null;
        }

        public int attributeId() {
            return FIRST_ATTRIBUTE_ID + ordinal();
        }

        /** The size of the private data field, which in a REQ and a SIDR_REQ begins with an {@link AddressHeader}. */
        public int privateDataBytes() {
            return privateDataBytes;
        }
    }

    Kind kind();

    long transactionId();

    Bytes privateData();

    /** Returns the {@link #BYTES} bytes of the management datagram. */
    byte[] encode();

    /** Sends this from QP 1 to QP 1. The sink must have room. The receiver does not check the PSN. */
    default void writeTo(PacketSink sink, Flow flow, int psn) {
        sink.begin(flow, Opcode.UD_SEND_ONLY, Packet.CM_QP, psn, BYTES)
                .deth(Q_KEY, Packet.CM_QP)
                .payload(encode());
        sink.commit();
    }

    /** The message in a valid packet, or null if the packet is not for QP 1 or holds none. */
    static @Nullable CmMessage parse(Packet packet) {
        return packet.opcode() == Opcode.UD_SEND_ONLY && packet.destinationQp() == Packet.CM_QP
                ? parse(packet.buffer().copyOfRange(packet.payloadOffset(), packet.payloadBytes()))
                : null;
    }

    /** The message in a management datagram, or null if its length, class, version, method or attribute is wrong. */
    static @Nullable CmMessage parse(byte[] datagram) {
        if (datagram.length != BYTES) {
            return null;
        }
        Mad mad = new Mad(datagram);
        return switch (mad.kind()) {
            case null -> null;
            case REQ -> Req.read(mad);
            case MRA -> Mra.read(mad);
            case REJ -> Rej.read(mad);
            case REP -> Rep.read(mad);
            case RTU -> Rtu.read(mad);
            case DREQ -> Dreq.read(mad);
            case DREP -> Drep.read(mad);
            case SIDR_REQ -> SidrReq.read(mad);
            case SIDR_REP -> SidrRep.read(mad);
        };
    }
}

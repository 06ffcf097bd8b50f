package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * A request packet, kept in case it is refused.
 *
 * @param target null for a SEND, for the later packets of a WRITE, and where the snap length cut it off
 */
record RequestRecord(
        Object stream,
        long position,
        Opcode opcode,
        int payloadBytes,
        @Nullable RemoteRange target) {
    /** The remote memory that a request names. */
    record RemoteRange(long address, int key, long length) {}

    static RequestRecord of(Object stream, long position, CapturedPacket captured) {
        Packet packet = captured.packet();
        Opcode opcode = packet.opcode();
        RemoteRange target = null;
        if (opcode.has(Header.RETH) && captured.hasBytesAfterBth(opcode.headerBytes() - Packet.BTH_BYTES)) {
            target = new RemoteRange(packet.remoteAddress(), packet.remoteKey(), packet.dmaLength());
        } else if (opcode.has(Header.ATOMIC_ETH) && captured.hasBytesAfterBth(Header.RETH.bytes())) {
            target = new RemoteRange(packet.remoteAddress(), packet.remoteKey(), Long.BYTES);
        }
        return new RequestRecord(stream, position, opcode, packet.payloadBytes(), target);
    }

    @Override
    public String toString() {
        return target == null
                ? opcode.kind().name()
                : "%s of %s at 0x%x with rkey 0x%x"
                        .formatted(opcode.kind(), TextFormat.bytes(target.length), target.address, target.key);
    }
}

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
        long position,
        Opcode opcode,
        int payloadBytes,
        @Nullable RemoteRange target) {
    /** The remote memory that a request names. */
    record RemoteRange(long address, int key, long length) {
        static @Nullable RemoteRange of(CapturedPacket captured) {
            Packet packet = captured.packet();
            Opcode opcode = packet.opcode();
            if (opcode.has(Header.RETH) && captured.hasBytesAfterBth(opcode.headerBytes() - Packet.BTH_BYTES)) {
                return new RemoteRange(packet.remoteAddress(), packet.remoteKey(), packet.dmaLength());
            }
            return opcode.has(Header.ATOMIC_ETH) && captured.hasBytesAfterBth(Header.RETH.bytes())
                    ? new RemoteRange(packet.remoteAddress(), packet.remoteKey(), Long.BYTES)
                    : null;
        }
    }

    static RequestRecord of(long position, CapturedPacket captured) {
        Packet packet = captured.packet();
        return new RequestRecord(position, packet.opcode(), packet.payloadBytes(), RemoteRange.of(captured));
    }

    @Override
    public String toString() {
        return target == null
                ? opcode.kind().name()
                : "%s of %s at 0x%x with rkey 0x%x"
                        .formatted(opcode.kind(), TextFormat.bytes(target.length), target.address, target.key);
    }
}

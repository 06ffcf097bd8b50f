package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.explain.capture.Sighting;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * A request packet, remembered in case it is refused.
 *
 * @param target null for a SEND, for the later packets of a WRITE, and where the snap length cut it off
 */
record Request(
        Object stream,
        long position,
        Opcode opcode,
        int payloadBytes,
        @Nullable Target target) {
    /** The remote memory that a request names. */
    record Target(long address, int key, long length) {}

    static Request of(Object stream, long position, Sighting sighting) {
        Packet packet = sighting.packet();
        Opcode opcode = packet.opcode();
        Target target = null;
        if (opcode.has(Header.RETH) && sighting.holds(opcode.headerBytes() - Packet.BTH_BYTES)) {
            target = new Target(packet.remoteAddress(), packet.remoteKey(), packet.dmaLength());
        } else if (opcode.has(Header.ATOMIC_ETH) && sighting.holds(Header.RETH.bytes())) {
            target = new Target(packet.remoteAddress(), packet.remoteKey(), Long.BYTES);
        }
        return new Request(stream, position, opcode, packet.payloadBytes(), target);
    }

    @Override
    public String toString() {
        return target == null
                ? opcode.kind().name()
                : "%s of %s at 0x%x with rkey 0x%x"
                        .formatted(opcode.kind(), Words.bytes(target.length), target.address, target.key);
    }
}

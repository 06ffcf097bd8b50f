package io.jrxe.tools.conform.session;

import io.jrxe.sim.TracePacket;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Psn;

/**
 * A request packet from the device.
 *
 * @param position its PSN, as a count that never wraps
 * @param end the position after it, which for a READ is after its last response
 */
public record Request(Received received, long position, long end) {
    public TracePacket packet() {
        return received.packet();
    }

    public Opcode opcode() {
        return received.opcode();
    }

    public int psn() {
        return Psn.of(position);
    }

    /** Whether an ACK answers it. */
    public boolean isData() {
        return opcode().kind() == Opcode.Kind.SEND || opcode().kind() == Opcode.Kind.WRITE;
    }

    public boolean covers(long other) {
        return position <= other && other < end;
    }

    @Override
    public String toString() {
        return received.toString();
    }
}

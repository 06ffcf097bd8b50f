package io.jrxe.tools.conform.session;

import io.jrxe.sim.TracePacket;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Syndrome;
import org.jspecify.annotations.Nullable;

/** A packet from the device, and when it came. */
public record Received(TracePacket packet, Opcode opcode, long nanos) {
    public int psn() {
        return (int) packet.get(TracePacket.Field.PSN);
    }

    /** Whether it is a response other than a NAK. */
    public boolean isPositiveResponse() {
        return opcode.isResponse() && (!opcode.has(Header.AETH) || Syndrome.isAck(syndrome()));
    }

    public boolean isRnrNak() {
        return opcode == Opcode.RC_ACK && Syndrome.isRnrNak(syndrome());
    }

    private int syndrome() {
        return (int) packet.get(TracePacket.Field.SYNDROME);
    }

    /** Names the first field that is not as expected, or returns null. An ACK may give any credit count. */
    public @Nullable String differenceFrom(TracePacket expected) {
        boolean hasCredits = opcode.has(Header.AETH) && Syndrome.isAck(syndrome());
        return (hasCredits ? packet.with(TracePacket.Field.SYNDROME, Syndrome.ACK) : packet).differenceFrom(expected);
    }

    @Override
    public String toString() {
        return packet.toString();
    }
}

package io.jrxe.wire;

/** Where the engine writes the packets that it sends. */
public interface PacketSink {
    /** Whether one more packet of any size fits. False is back pressure: try again after the link has sent. */
    boolean hasRoom();

    /** Starts a packet, given room. One that is never committed leaves no trace. */
    PacketWriter begin(Flow flow, Opcode opcode, int destinationQp, int psn, int payloadBytes);

    /** Sends the packet last begun. */
    void commit();
}

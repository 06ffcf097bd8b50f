package io.jrxe.wire;

/** Where the engine writes the packets that it sends. */
public interface PacketSink {
    /** Whether one more packet of any size fits. False is back pressure: try again after the link has sent. */
    boolean hasRoom();

    /** Starts a packet, for which there must be room. A packet that is never committed is not sent. */
    PacketWriter begin(Flow flow, Opcode opcode, int destinationQp, int psn, int payloadBytes);

    /** Sends the packet last begun. */
    void commit();
}

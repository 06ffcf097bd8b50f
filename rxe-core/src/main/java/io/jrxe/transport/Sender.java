package io.jrxe.transport;

import io.jrxe.wire.PacketSink;

/** Something that has packets to send from time to time, and takes {@link Turns} with the others. */
public abstract class Sender {
    boolean awaitingTurn;

    /** Writes a bounded number of packets while the sink has room. Returns whether it wants another turn. */
    protected abstract boolean transmit(PacketSink sink);
}

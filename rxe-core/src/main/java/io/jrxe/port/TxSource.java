package io.jrxe.port;

import io.jrxe.wire.PacketSink;

/** Something that has packets to send from time to time, and takes {@link TxScheduler} with the others. */
public abstract class TxSource {
    boolean scheduled;

    /** Writes a bounded number of packets while the sink has room. Returns whether it wants another turn. */
    protected abstract boolean transmit(PacketSink sink);
}

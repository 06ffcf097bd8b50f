package io.jrxe.link.faults;

import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;

/** Sees the random faults of every packet before they happen, and may replace them. Called under the device's lock. */
@FunctionalInterface
public interface RandomFaultEditor {
    void edit(Flow flow, Packet packet, long nowNanos, PacketFaults faults);
}

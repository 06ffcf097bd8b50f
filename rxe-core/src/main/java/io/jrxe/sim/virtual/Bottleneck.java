package io.jrxe.sim.virtual;

import io.jrxe.sim.virtual.VirtualWire.Arrival;
import io.jrxe.wire.Ecn;
import io.jrxe.wire.Flow;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A switch port in front of a device: a queue that drains at a fixed rate. It marks ECN-capable packets as RED does,
 * and loses those that do not fit.
 */
public final class Bottleneck {
    /** Ethernet's header, FCS, preamble and gap, and the IPv4 and UDP headers. */
    private static final int OVERHEAD_BYTES = 66;

    /** The chance of a mark grows from 0 to 1 as the queue goes from the first of these shares to the second. */
    private static final double FIRST_MARK_SHARE = 1.0 / 32;

    private static final double ALL_MARKED_SHARE = 1.0 / 4;

    private final double bytesPerNano;
    private final int queueBytes;
    private final SplittableRandom random;
    private double emptyAt;
    private long marks;

    public Bottleneck(long bitsPerSecond, int queueBytes, long seed) {
        this.bytesPerNano = bitsPerSecond / 8e9;
        this.queueBytes = queueBytes;
        this.random = new SplittableRandom(seed);
    }

    /** Returns the datagram as it leaves the queue, or null if it does not fit. */
    @Nullable
    Arrival pass(Arrival arrival) {
        int bytes = arrival.length() + OVERHEAD_BYTES;
        double start = Math.max(emptyAt, (double) arrival.atNanos());
        double queued = (start - arrival.atNanos()) * bytesPerNano;
        if (queued + bytes > queueBytes) {
            return null;
        }
        emptyAt = start + bytes / bytesPerNano;
        Flow flow = arrival.flow();
        double chance = (queued / queueBytes - FIRST_MARK_SHARE) / (ALL_MARKED_SHARE - FIRST_MARK_SHARE);
        if (Ecn.isCapable(flow.trafficClass()) && random.nextDouble() < chance) {
            marks++;
            flow = flow.marked();
        }
        return new Arrival((long) Math.ceil(emptyAt), flow, arrival.buffer());
    }

    long marks() {
        return marks;
    }
}

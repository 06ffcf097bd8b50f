package io.jrxe.transport.congestion;

import io.jrxe.time.Timer;
import io.jrxe.time.Timers;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.PacketWriter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Spaces the packets of a QP at its {@link ReactionPoint}'s rate. It exists from a CNP until the limit ends. */
final class Pacer implements PacketSink {
    /** What Ethernet, IP, UDP and the transport add to a packet's payload, roughly. */
    static final int OVERHEAD_BYTES = 80;

    /** A timer may fire this late, and the packets that it has held back then leave together. */
    private static final long MAX_CATCH_UP_NANOS = 2_000_000;

    private final Timers timers;
    private final Timer timer;
    private final RateMeter meter;
    private final ReactionPoint limit;
    private @Nullable PacketSink port;
    private double nextPacketAt;
    private boolean isBacklogged;

    /** {@code onSendDue} runs when a packet that was held back may leave. */
    Pacer(Timers timers, RateMeter meter, int mtuBytes, Runnable onSendDue) {
        this.timers = timers;
        this.timer = timers.newTimer(onSendDue);
        this.meter = meter;
        this.limit = new ReactionPoint(mtuBytes + OVERHEAD_BYTES, timers.now());
    }

    /** Returns whether the rate was cut. */
    boolean onCnp(long roundTripNanos) {
        limit.advanceTo(timers.now(), roundTripNanos);
        return limit.onCnp(meter.bytesPerNano(timers.now()), timers.now());
    }

    /** Starts a burst into {@code sink}. Returns false if the limit has ended, and this pacer with it. */
    boolean startBurst(PacketSink sink, long roundTripNanos) {
        long now = timers.now();
        limit.advanceTo(now, roundTripNanos);
        port = sink;
        nextPacketAt = Math.max(nextPacketAt, (double) (isBacklogged ? now - MAX_CATCH_UP_NANOS : now));
        return !limit.hasEnded(meter.bytesPerNano(now));
    }

    /** Takes whether the QP has more to send, and returns whether it may do so at once. If not, it is woken later. */
    boolean endBurst(boolean hasMore) {
        isBacklogged = hasMore;
        if (hasMore && isHolding()) {
            timer.armAfter((long) Math.ceil(nextPacketAt - timers.now()));
            return false;
        }
        return hasMore;
    }

    long packetsPerPeriod() {
        return limit.packetsPerPeriod();
    }

    /** Lets the next packet leave at once. */
    void releaseNext() {
        nextPacketAt = Math.min(nextPacketAt, (double) timers.now());
    }

    private boolean isHolding() {
        return nextPacketAt > timers.now();
    }

    @Override
    public boolean hasRoom() {
        return !isHolding() && Objects.requireNonNull(port).hasRoom();
    }

    @Override
    public PacketWriter begin(Flow flow, Opcode opcode, int destinationQp, int psn, int payloadBytes) {
        nextPacketAt += (payloadBytes + OVERHEAD_BYTES) / limit.bytesPerNano();
        return Objects.requireNonNull(port).begin(flow, opcode, destinationQp, psn, payloadBytes);
    }

    @Override
    public void commit() {
        Objects.requireNonNull(port).commit();
    }

    void close() {
        timer.dispose();
    }
}

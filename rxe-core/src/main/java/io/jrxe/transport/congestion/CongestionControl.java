package io.jrxe.transport.congestion;

import io.jrxe.observe.Counter;
import io.jrxe.observe.Counters;
import io.jrxe.time.Timers;
import io.jrxe.transport.context.QpContext;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;
import org.jspecify.annotations.Nullable;

/** What one QP does about congestion. It answers marked packets with CNPs, and is paced while CNPs come to it. */
public final class CongestionControl {
    /** DCQCN's least time between two CNPs of one QP. */
    private static final long CNP_INTERVAL_NANOS = 50_000;

    private static final byte[] CNP_PAYLOAD = new byte[Packet.CNP_PAYLOAD_BYTES];

    private final QpContext context;
    private final Counters counters;
    private final Timers timers;
    private final Runnable onSendDue;
    private final RateMeter meter = new RateMeter();
    private @Nullable Pacer pacer;
    private long nextCnpAt;
    private boolean isCnpDue;

    public CongestionControl(QpContext context, Counters counters, Timers timers, Runnable onSendDue) {
        this.context = context;
        this.counters = counters;
        this.timers = timers;
        this.onSendDue = onSendDue;
    }

    public void onMarkedPacket() {
        if (timers.now() >= nextCnpAt) {
            nextCnpAt = timers.now() + CNP_INTERVAL_NANOS;
            isCnpDue = true;
            onSendDue.run();
        }
    }

    public void onCnp(long roundTripNanos) {
        if (pacer == null) {
            pacer = new Pacer(timers, meter, context.mtuBytes(), onSendDue);
        }
        if (pacer.onCnp(roundTripNanos)) {
            counters.count(Counter.RATE_CUTS);
        }
    }

    public boolean isPaced() {
        return pacer != null;
    }

    /** How many packets an RC requester may have unacknowledged. */
    public long maxPacketsInFlight() {
        return pacer == null ? Long.MAX_VALUE : pacer.packetsPerPeriod();
    }

    /** Lets a retry leave at once, since its ACK timer is running already. */
    public void onAckTimeout() {
        if (pacer != null) {
            pacer.releaseNext();
        }
    }

    /** Writes the CNP that is due, if any. Returns the sink for the QP's other packets, which may be paced. */
    public PacketSink startBurst(PacketSink sink, long roundTripNanos) {
        if (isCnpDue && sink.hasRoom()) {
            isCnpDue = false;
            context.beginPacket(sink, Opcode.CNP, 0, CNP_PAYLOAD.length).payload(CNP_PAYLOAD);
            sink.commit();
            counters.count(Counter.SENT_CNP);
        }
        if (pacer != null && !pacer.startBurst(sink, roundTripNanos)) {
            endPacing();
        }
        return pacer == null ? sink : pacer;
    }

    /** Takes whether the QP has more to send, and returns whether it may do so at once. If not, it is woken later. */
    public boolean endBurst(boolean hasMore) {
        meter.update(
                counters.get(Counter.SENT_PAYLOAD_BYTES) + counters.get(Counter.SENT_PKTS) * Pacer.OVERHEAD_BYTES,
                timers.now());
        return pacer == null ? hasMore : pacer.endBurst(hasMore);
    }

    /** Forgets the congestion, for a QP that fails or is reset. */
    public void stop() {
        isCnpDue = false;
        endPacing();
    }

    private void endPacing() {
        if (pacer != null) {
            pacer.close();
            pacer = null;
        }
    }
}

package io.jrxe.monitor;

import io.jrxe.link.capture.PcapWriter;
import io.jrxe.link.capture.Tap;
import io.jrxe.wire.Datagram;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Stamps each datagram with the time of day, and passes it to the capture and the trace. */
final class PacketRecorder implements Tap {
    /** The whole process uses one offset, so that the records of devices that share a file are in time order. */
    @SuppressWarnings("TimeInStaticInitializer") // It is the difference between two clocks.
    private static final long EPOCH_OFFSET_NANOS =
            Duration.between(Instant.EPOCH, Instant.now()).toNanos() - System.nanoTime();

    private final @Nullable PcapWriter capture;
    private final @Nullable PacketTrace trace;

    PacketRecorder(@Nullable PcapWriter capture, @Nullable PacketTrace trace) {
        this.capture = capture;
        this.trace = trace;
    }

    static long epochNanos() {
        return EPOCH_OFFSET_NANOS + System.nanoTime();
    }

    @Override
    public void sent(Datagram datagram) {
        long now = epochNanos();
        if (capture != null) {
            capture.sent(now, datagram);
        }
        if (trace != null) {
            trace.add(now, "sent", datagram);
        }
    }

    @Override
    public void awaitRoom() {
        if (capture != null) {
            capture.awaitRoom();
        }
    }

    @Override
    public void received(Datagram datagram) {
        long now = epochNanos();
        if (capture != null) {
            capture.received(now, datagram);
        }
        if (trace != null) {
            trace.add(now, "rcvd", datagram);
        }
    }
}

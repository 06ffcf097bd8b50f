package io.jrxe.sim.virtual;

import io.jrxe.link.capture.PcapWriter;
import io.jrxe.link.capture.Tap;
import io.jrxe.wire.Datagram;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Writes what is sent on a {@link VirtualWire} to a pcap file, with virtual times. */
public final class WireCapture implements Tap {
    private final VirtualClock clock;
    private @Nullable PcapWriter writer;

    public WireCapture(VirtualClock clock) {
        this.clock = clock;
    }

    /** Completes the last file, and starts another. */
    public void start(Path file) {
        stop();
        writer = PcapWriter.create(file);
    }

    public void stop() {
        PcapWriter last = writer;
        writer = null;
        if (last != null) {
            last.close();
        }
    }

    @Override
    public void sent(Datagram datagram) {
        if (writer != null) {
            writer.sent(clock.now(), datagram);
        }
    }

    @Override
    public void received(Datagram datagram) {}

    @Override
    public void awaitRoom() {
        if (writer != null) {
            writer.awaitRoom();
        }
    }
}

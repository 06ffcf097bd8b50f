package io.jrxe.tools.conform.session;

import io.jrxe.config.Settings;
import io.jrxe.device.raw.RawPort;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/**
 * Our side of a run, which all its connections share.
 *
 * @param usedQpNumbers ours so far. The device may go on sending to those of earlier connections
 */
public record Tester(
        RawPort port, Settings settings, Timing timing, PacketHistory history, Set<Integer> usedQpNumbers) {
    public Tester(RawPort port, Settings settings, Timing timing) {
        this(port, settings, timing, new PacketHistory(), new HashSet<>());
    }

    /** Discards what an earlier connection has left unread. */
    public void discardUnread() {
        long now = port.nanoTime();
        RawPort.Arrival arrival;
        do {
            arrival = port.receive(Duration.ZERO);
        } while (arrival != null && arrival.nanos() <= now);
    }
}

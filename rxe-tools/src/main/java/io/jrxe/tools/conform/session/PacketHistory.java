package io.jrxe.tools.conform.session;

import io.jrxe.device.raw.RawPort.Arrival;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.stream.Stream;

/** The packets of one scenario in both directions: its first 512 and its last 512. */
public final class PacketHistory {
    private static final int KEPT_AT_EACH_END = 512;

    private final List<Arrival> first = new ArrayList<>();
    private final Queue<Arrival> last = new ArrayDeque<>();

    void add(Arrival packet) {
        if (first.size() < KEPT_AT_EACH_END) {
            first.add(packet);
            return;
        }
        last.add(packet);
        if (last.size() > KEPT_AT_EACH_END) {
            last.remove();
        }
    }

    public void clear() {
        first.clear();
        last.clear();
    }

    /** In the order of their times. A packet is often sent before an earlier arrival has been read. */
    public List<Arrival> packets() {
        return Stream.concat(first.stream(), last.stream())
                .sorted(Comparator.comparingLong(Arrival::nanos))
                .toList();
    }
}

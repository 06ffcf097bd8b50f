package io.jrxe.tools.explain.analysis;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The latest requests of all connections. A NAK names only a PSN, and this says what stood behind it. */
final class RecentRequests {
    private static final int SIZE = 1 << 15;

    private final @Nullable RequestRecord[] ring = new RequestRecord[SIZE];
    private long added;

    void add(RequestRecord request) {
        ring[(int) (added++ % SIZE)] = request;
    }

    /** Those of one stream up to a position, the latest first. The stream has sent no more than {@code packets}. */
    List<RequestRecord> upTo(Object stream, long position, long packets) {
        var found = new ArrayList<RequestRecord>();
        long left = packets;
        for (long i = added - 1; i >= Math.max(added - SIZE, 0) && left > 0; i--) {
            RequestRecord request = ring[(int) (i % SIZE)];
            if (request != null && request.stream().equals(stream)) {
                left--;
                if (request.position() <= position) {
                    found.add(request);
                }
            }
        }
        return found;
    }
}

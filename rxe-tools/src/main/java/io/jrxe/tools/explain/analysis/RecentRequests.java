package io.jrxe.tools.explain.analysis;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A ring of the latest requests of all connections. A NAK has only a PSN, so its request is looked up here. */
final class RecentRequests {
    private static final int SIZE = 1 << 15;

    private final @Nullable RequestRecord[] ring = new RequestRecord[SIZE];
    private long added;

    void add(RequestRecord request) {
        ring[(int) (added++ % SIZE)] = request;
    }

    /**
     * Returns one stream's requests up to a position, the latest first. {@code packets} is how many the stream has
     * sent, which bounds the search.
     */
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

package io.jrxe.tools.explain.analysis;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A ring of the latest requests of all connections. A NAK has only a PSN, so its request is looked up here. Each entry
 * links to its stream's previous one, so that a look-up does not pass those of other streams.
 */
final class RecentRequests {
    static final long NONE = -1;

    private static final int SIZE = 1 << 15;

    private final @Nullable RequestRecord[] ring = new RequestRecord[SIZE];
    private final long[] previous = new long[SIZE];
    private long added;

    /** Adds a request after its stream's latest entry, or {@link #NONE}. Returns the new entry. */
    long add(RequestRecord request, long latestEntry) {
        ring[(int) (added % SIZE)] = request;
        previous[(int) (added % SIZE)] = latestEntry;
        return added++;
    }

    /** Returns one stream's requests up to a position, the latest first. */
    List<RequestRecord> upTo(long latestEntry, long position) {
        var found = new ArrayList<RequestRecord>();
        for (long entry = latestEntry; entry >= Math.max(added - SIZE, 0); entry = previous[(int) (entry % SIZE)]) {
            RequestRecord request = ring[(int) (entry % SIZE)];
            if (request != null && request.position() <= position) {
                found.add(request);
            }
        }
        return found;
    }
}

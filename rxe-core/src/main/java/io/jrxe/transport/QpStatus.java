package io.jrxe.transport;

import io.jrxe.observe.Cause;
import io.jrxe.transport.context.QpCaps;
import io.jrxe.transport.context.Stall;
import io.jrxe.verbs.QpAttributes;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A QP as it is now, for people to look at.
 *
 * @param failure why it is in ERR or SQE, or else null
 */
public record QpStatus(
        int number,
        QpCaps caps,
        QpAttributes attributes,
        long packetsInFlight,
        Depth sends,
        Depth receives,
        Map<String, Long> counters,
        @Nullable Stall stall,
        @Nullable Cause failure) {
    /** How many requests a queue holds, and has room for. */
    public record Depth(int queued, int capacity) {}

    /** For a QP whose requests wait in a ring before the engine takes them. */
    public QpStatus withSends(Depth inRing) {
        return new QpStatus(number, caps, attributes, packetsInFlight, inRing, receives, counters, stall, failure);
    }
}

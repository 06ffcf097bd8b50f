package io.jrxe.transport.congestion;

/**
 * The rate limit of a QP that has had a CNP. It follows DCQCN: a CNP cuts the rate by a share that grows with how often
 * CNPs come, and each period without one brings it halfway back to a target, which grows too.
 *
 * <p>DCQCN's constants suit one line rate, and a software device has none. So the first cut starts from the measured
 * rate, and a period is at least a round trip. DCQCN also counts on PFC while its senders converge. In its place, the
 * same number of bytes is both what may leave in 55 µs and what an RC requester may have unacknowledged, so a growing
 * queue holds its senders back at once.
 */
final class ReactionPoint {
    /** DCQCN's timer. */
    private static final long MIN_PERIOD_NANOS = 55_000;

    /** At the lowest rate a packet leaves this often, so that the peer's wait for READ responses does not time out. */
    private static final long MAX_PACKET_INTERVAL_NANOS = 1_000_000;

    private static final double ALPHA_GAIN = 1.0 / 16;

    /** After this many periods without a CNP, the target's step grows with each further one. */
    private static final int ADDITIVE_PERIODS = 16;

    /** The limit ends when it is this many times what the QP sends, or after this many periods without a CNP. */
    private static final int SLACK_FACTOR = 4;

    private static final int MAX_QUIET_PERIODS = 1024;

    private final int packetBytes;
    private long periodNanos = MIN_PERIOD_NANOS;
    private long periodStart;
    private double bytes = Double.MAX_VALUE;
    private double targetBytes = Double.MAX_VALUE;
    private double alpha = 1;
    private int quietPeriods;
    private boolean wasCutInPeriod;

    ReactionPoint(int packetBytes, long now) {
        this.packetBytes = packetBytes;
        this.periodStart = now;
    }

    double bytesPerNano() {
        return bytes / MIN_PERIOD_NANOS;
    }

    long packetsPerPeriod() {
        return Math.max(1, Math.round(bytes / packetBytes));
    }

    /** Returns whether the rate was cut. The CNPs of one period all report the rate before its cut. */
    boolean onCnp(double measuredBytesPerNano, long now) {
        if (wasCutInPeriod) {
            return false;
        }
        // A QP that its window or its program holds back may be far below its limit.
        double measured = measuredBytesPerNano * periodNanos;
        targetBytes = Math.max(minBytes(), bytes > SLACK_FACTOR * measured ? measured : bytes);
        bytes = Math.max(minBytes(), targetBytes * (1 - alpha / 2));
        alpha += ALPHA_GAIN * (1 - alpha);
        quietPeriods = 0;
        wasCutInPeriod = true;
        periodStart = now;
        return true;
    }

    void advanceTo(long now, long roundTripNanos) {
        periodNanos = Math.max(MIN_PERIOD_NANOS, roundTripNanos);
        for (; now - periodStart >= periodNanos && quietPeriods < MAX_QUIET_PERIODS; periodStart += periodNanos) {
            if (!wasCutInPeriod) {
                alpha -= ALPHA_GAIN * alpha;
            }
            wasCutInPeriod = false;
            quietPeriods++;
            targetBytes += (double) packetBytes * Math.max(1, quietPeriods - ADDITIVE_PERIODS);
            bytes = (bytes + targetBytes) / 2;
        }
    }

    /** Whether the congestion is over, and the limit no longer holds the QP back. */
    boolean hasEnded(double measuredBytesPerNano) {
        return quietPeriods >= MAX_QUIET_PERIODS
                || (quietPeriods > ADDITIVE_PERIODS && bytes > SLACK_FACTOR * measuredBytesPerNano * periodNanos);
    }

    private double minBytes() {
        return (double) packetBytes * MIN_PERIOD_NANOS / MAX_PACKET_INTERVAL_NANOS;
    }
}

package io.jrxe.transport.congestion;

/** How fast a QP has sent in about the last millisecond. It runs for every burst, so it mostly only stores. */
final class RateMeter {
    private static final long SPAN_NANOS = 1_000_000;

    /** One burst leaves in no time, which says nothing about the path. */
    private static final long MIN_SPAN_NANOS = 10_000;

    private long since;
    private long totalBefore;
    private long lastSentAt = -SPAN_NANOS;
    private long total;

    /** Takes the number of bytes that the QP has ever sent. */
    void update(long totalBytes, long now) {
        if (totalBytes == total) {
            return;
        }
        if (now - lastSentAt >= SPAN_NANOS) {
            since = now;
            totalBefore = total;
        } else if (now - since >= SPAN_NANOS) {
            totalBefore = total - (total - totalBefore) / 2;
            since = now - (now - since) / 2;
        }
        lastSentAt = now;
        total = totalBytes;
    }

    double bytesPerNano(long now) {
        return (double) (total - totalBefore) / Math.max(now - since, MIN_SPAN_NANOS);
    }
}

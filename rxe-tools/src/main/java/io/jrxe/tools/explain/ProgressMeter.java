package io.jrxe.tools.explain;

import io.jrxe.tools.explain.analysis.TextFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.function.LongSupplier;

/** Prints every few seconds how much of a stream has been read. A stream that ends sooner prints nothing. */
final class ProgressMeter extends InputStream {
    private static final long INTERVAL_NANOS = 2_000_000_000;

    private final InputStream source;
    private final long totalBytes;
    private final PrintWriter report;
    private final LongSupplier clock;
    private long readBytes;
    private long reportedAtNanos;

    /** {@code totalBytes} is 0 if it is unknown. */
    ProgressMeter(InputStream source, long totalBytes, PrintWriter report, LongSupplier clock) {
        this.source = source;
        this.totalBytes = totalBytes;
        this.report = report;
        this.clock = clock;
        this.reportedAtNanos = clock.getAsLong();
    }

    @Override
    public int read() throws IOException {
        int value = source.read();
        advance(value < 0 ? 0 : 1);
        return value;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        int count = source.read(target, offset, length);
        advance(Math.max(count, 0));
        return count;
    }

    private void advance(int bytes) {
        readBytes += bytes;
        long now = clock.getAsLong();
        if (now - reportedAtNanos >= INTERVAL_NANOS) {
            reportedAtNanos = now;
            String share = totalBytes == 0
                    ? ""
                    : " of %s (%d%%)".formatted(TextFormat.bytes(totalBytes), 100 * readBytes / totalBytes);
            report.println("Read " + TextFormat.bytes(readBytes) + share);
        }
    }

    @Override
    public void close() throws IOException {
        source.close();
    }
}

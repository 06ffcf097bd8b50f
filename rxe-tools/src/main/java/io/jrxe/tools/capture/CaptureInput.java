package io.jrxe.tools.capture;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.GZIPInputStream;

/** The bytes of a capture file, decompressed if it is gzipped. A premature end throws {@link EOFException}. */
final class CaptureInput {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int GZIP_MAGIC = 0x1F8B;

    private final BufferedInputStream stream;
    private ByteOrder order = ByteOrder.BIG_ENDIAN;

    CaptureInput(InputStream stream) {
        this.stream = new BufferedInputStream(stream, BUFFER_BYTES);
    }

    boolean isGzip() throws IOException {
        byte[] start = peek(2);
        return start.length == 2 && ByteBuffer.wrap(start).getChar() == GZIP_MAGIC;
    }

    CaptureInput gunzip() throws IOException {
        return new CaptureInput(new GZIPInputStream(stream, BUFFER_BYTES) {
            // A buffer that reads ahead would meet the end of a truncated file early, and lose what it had by then.
            @Override
            public int available() {
                return 0;
            }
        });
    }

    /** Up to {@code bytes} bytes, which stay unread. */
    byte[] peek(int bytes) throws IOException {
        stream.mark(bytes);
        byte[] start = stream.readNBytes(bytes);
        stream.reset();
        return start;
    }

    boolean atEnd() throws IOException {
        return peek(1).length == 0;
    }

    void order(ByteOrder newOrder) {
        order = newOrder;
    }

    /** The next bytes, in the file's byte order. */
    ByteBuffer read(int bytes) throws IOException {
        byte[] array = new byte[bytes];
        readFully(array, bytes);
        return ByteBuffer.wrap(array).order(order);
    }

    void readFully(byte[] target, int bytes) throws IOException {
        if (stream.readNBytes(target, 0, bytes) < bytes) {
            throw new EOFException();
        }
    }

    /** Reads rather than seeks: a pipe cannot seek, and a seek past the end of a file succeeds. */
    void skip(int bytes) throws IOException {
        for (int left = bytes; left > 0; left -= BUFFER_BYTES) {
            read(Math.min(left, BUFFER_BYTES));
        }
    }
}

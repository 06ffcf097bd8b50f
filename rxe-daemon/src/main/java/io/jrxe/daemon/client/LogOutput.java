package io.jrxe.daemon.client;

import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.Libc;
import io.jrxe.link.linux.NativeStruct;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** The standard error of a process that has asked for a log. A write may block, so it is for that log's own thread. */
final class LogOutput {
    private static final int CHUNK_BYTES = 4096;
    private static final int POLLOUT = 4;

    private final int descriptor;
    private @Nullable NativeStruct buffer;

    LogOutput(int descriptor) {
        this.descriptor = descriptor;
    }

    void write(String line) {
        if (buffer == null) {
            buffer = NativeStruct.allocate(CHUNK_BYTES);
        }
        byte[] bytes = line.concat("\n").getBytes(StandardCharsets.UTF_8);
        for (int done = 0; done < bytes.length; ) {
            int length = Math.min(CHUNK_BYTES, bytes.length - done);
            buffer.bytes().put(0, bytes, done, length);
            int written = Libc.WRITE.call(descriptor, buffer.address(), length);
            if (written == -Errno.EAGAIN) {
                // The process has made its standard error non-blocking.
                buffer.bytes().putInt(0, descriptor).putInt(Integer.BYTES, POLLOUT);
                Libc.POLL.call(buffer.address(), 1, -1);
            } else if (written < 0) {
                return;
            }
            done += Math.max(0, written);
        }
    }

    void close() {
        Libc.close(descriptor);
    }
}

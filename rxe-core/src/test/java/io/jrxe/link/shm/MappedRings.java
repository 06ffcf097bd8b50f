package io.jrxe.link.shm;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** The ring files that this process has mapped. */
public final class MappedRings {
    private MappedRings() {}

    /** A line of {@code /proc/self/maps} for each end that this process has on the UDP port. */
    public static List<String> on(int udpPort) {
        try {
            return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(line -> line.contains("/dev/shm/jrxe-") && line.contains("-" + udpPort + "-"))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Overwrites bytes of a mapping, as a stray pointer would. */
    static void overwrite(String mapping, long offset, byte[] bytes) throws IOException {
        long start = Long.parseUnsignedLong(mapping.substring(0, mapping.indexOf('-')), 16);
        try (var memory = FileChannel.open(Path.of("/proc/self/mem"), StandardOpenOption.WRITE)) {
            assertThat(memory.write(ByteBuffer.wrap(bytes), start + offset)).isEqualTo(bytes.length);
        }
    }
}

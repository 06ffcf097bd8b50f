package io.jrxe.workload;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.WorkRequest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The buffers of one host's requests, with gaps between them, and a shadow copy of what every byte should be. */
final class LocalMemory {
    static final int MAX_ENTRIES = 4;

    private static final int CHUNK_BYTES = 32 << 10;
    private static final byte UNUSED = (byte) 0xA5;
    private static final byte POISON = (byte) 0x5A;

    private final Harness harness;
    private final ProtectionDomain pd;
    private final List<Chunk> chunks = new ArrayList<>();
    private int used;

    private static final class Chunk {
        final MemoryRegion region;
        final byte[] actual;
        final byte[] shadow;

        Chunk(MemoryRegion region, byte[] actual) {
            this.region = region;
            this.actual = actual;
            this.shadow = actual.clone();
        }
    }

    private record Sge(Chunk chunk, int start, int length) {}

    LocalMemory(Harness harness, ProtectionDomain pd) {
        this.harness = harness;
        this.pd = pd;
    }

    /** Splits the bytes over up to {@code maxEntries} entries, of which some may be empty. */
    Buffer allocate(int bytes, int maxEntries) {
        Buffer buffer = new Buffer();
        int left = bytes;
        for (int entries = harness.random.between(bytes == 0 ? 0 : 1, maxEntries); entries > 0; entries--) {
            int length = entries == 1 ? left : harness.random.between(0, left);
            buffer.sges.add(allocateSge(length));
            left -= length;
        }
        return buffer;
    }

    private Sge allocateSge(int length) {
        int gap = harness.random.between(1, 8);
        if (chunks.isEmpty() || used + gap + length >= chunks.getLast().actual.length) {
            byte[] actual = new byte[Math.max(CHUNK_BYTES, length + 2 * gap)];
            Arrays.fill(actual, UNUSED);
            MemoryRegion region = harness.objects.create(() -> pd.register(actual, Access.LOCAL_WRITE), pd);
            chunks.add(new Chunk(region, actual));
            used = 0;
        }
        used += gap + length;
        return new Sge(chunks.getLast(), used - length, length);
    }

    /** Call this after every request has completed. */
    void checkUntouched() {
        for (Chunk chunk : chunks) {
            int at = Arrays.mismatch(chunk.actual, chunk.shadow);
            Check.that(at < 0, "Byte %d of %s changed, though no outstanding request covered it.", at, chunk.region);
        }
    }

    /** The scatter/gather list of one request. */
    static final class Buffer {
        private final List<Sge> sges = new ArrayList<>();

        int length() {
            return sges.stream().mapToInt(Sge::length).sum();
        }

        void addTo(WorkRequest<?> request) {
            sges.forEach(sge -> request.add(sge.chunk.region, sge.start, sge.length));
        }

        Buffer fill(byte[] bytes) {
            forEachPart(bytes.length, (chunk, start, length, offset) -> {
                System.arraycopy(bytes, offset, chunk.actual, start, length);
                System.arraycopy(bytes, offset, chunk.shadow, start, length);
            });
            return this;
        }

        /**
         * Returns the first bytes, and overwrites them with a pattern so that a later access by the device is detected.
         */
        byte[] readAndPoison(int bytes) {
            byte[] content = new byte[bytes];
            forEachPart(bytes, (chunk, start, length, offset) -> {
                System.arraycopy(chunk.actual, start, content, offset, length);
                Arrays.fill(chunk.actual, start, start + length, POISON);
                Arrays.fill(chunk.shadow, start, start + length, POISON);
            });
            return content;
        }

        /** Overwrites the whole buffer with the pattern, without checking its content. */
        void poison() {
            readAndPoison(length());
        }

        private void forEachPart(int bytes, Part action) {
            int offset = 0;
            for (Sge sge : sges) {
                int length = Math.min(sge.length, bytes - offset);
                action.accept(sge.chunk, sge.start, length, offset);
                offset += length;
            }
        }

        private interface Part {
            void accept(Chunk chunk, int start, int length, int offsetInBuffer);
        }
    }
}

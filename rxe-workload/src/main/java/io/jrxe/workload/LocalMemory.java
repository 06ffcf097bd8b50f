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
    private static final byte TAKEN_BACK = (byte) 0x5A;

    private final World world;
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

    private record Piece(Chunk chunk, int start, int length) {}

    LocalMemory(World world, ProtectionDomain pd) {
        this.world = world;
        this.pd = pd;
    }

    /** Splits the bytes over up to {@code maxEntries} entries, of which some may be empty. */
    Buffer allocate(int bytes, int maxEntries) {
        Buffer buffer = new Buffer();
        int left = bytes;
        for (int entries = world.dice.between(bytes == 0 ? 0 : 1, maxEntries); entries > 0; entries--) {
            int length = entries == 1 ? left : world.dice.between(0, left);
            buffer.pieces.add(allocatePiece(length));
            left -= length;
        }
        return buffer;
    }

    private Piece allocatePiece(int length) {
        int gap = world.dice.between(1, 8);
        if (chunks.isEmpty() || used + gap + length >= chunks.getLast().actual.length) {
            byte[] actual = new byte[Math.max(CHUNK_BYTES, length + 2 * gap)];
            Arrays.fill(actual, UNUSED);
            MemoryRegion region = world.resources.create(() -> pd.register(actual, Access.LOCAL_WRITE), pd);
            chunks.add(new Chunk(region, actual));
            used = 0;
        }
        used += gap + length;
        return new Piece(chunks.getLast(), used - length, length);
    }

    /** Valid once the device has given every buffer back. */
    void checkUntouched() {
        for (Chunk chunk : chunks) {
            int at = Arrays.mismatch(chunk.actual, chunk.shadow);
            Check.that(at < 0, "Byte %d of %s changed, though no outstanding request covered it.", at, chunk.region);
        }
    }

    /** The scatter/gather list of one request. */
    static final class Buffer {
        private final List<Piece> pieces = new ArrayList<>();

        int length() {
            return pieces.stream().mapToInt(Piece::length).sum();
        }

        void addTo(WorkRequest<?> request) {
            pieces.forEach(piece -> request.add(piece.chunk.region, piece.start, piece.length));
        }

        Buffer fill(byte[] bytes) {
            forEachPart(bytes.length, (chunk, start, length, offset) -> {
                System.arraycopy(bytes, offset, chunk.actual, start, length);
                System.arraycopy(bytes, offset, chunk.shadow, start, length);
            });
            return this;
        }

        /** Returns the first bytes, and overwrites them as a program would, so that any later use of them shows. */
        byte[] takeBack(int bytes) {
            byte[] content = new byte[bytes];
            forEachPart(bytes, (chunk, start, length, offset) -> {
                System.arraycopy(chunk.actual, start, content, offset, length);
                Arrays.fill(chunk.actual, start, start + length, TAKEN_BACK);
                Arrays.fill(chunk.shadow, start, start + length, TAKEN_BACK);
            });
            return content;
        }

        /** Takes all of it back, whatever the device has left there. */
        void discard() {
            takeBack(length());
        }

        private void forEachPart(int bytes, Part action) {
            int offset = 0;
            for (Piece piece : pieces) {
                int length = Math.min(piece.length, bytes - offset);
                action.accept(piece.chunk, piece.start, length, offset);
                offset += length;
            }
        }

        private interface Part {
            void accept(Chunk chunk, int start, int length, int offsetInBuffer);
        }
    }
}

package io.jrxe.link.shm;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The memory that two addresses share: a ring for each direction. Each end holds a lock on one byte of the file, which
 * the kernel releases when its process dies. The file loses its name as soon as both have opened it, so that the
 * kernel frees it too.
 */
final class RingFile {
    static final int BYTES = 2 * RingLayout.BYTES;

    private static final long PEER_TIMEOUT_NANOS = 1_000_000_000;
    private static final long FIRST_PAUSE_NANOS = 100_000;
    private static final long LONGEST_PAUSE_NANOS = 5_000_000;
    private static final int ZERO_BYTES = 64 << 10;

    private final Arena arena = Arena.ofShared();
    private final long ownId = ThreadLocalRandom.current().nextLong() | 1;
    private final @Nullable FileChannel file;
    private final int side;
    private MemorySegment outbound = MemorySegment.NULL;
    private MemorySegment inbound = MemorySegment.NULL;
    private long peerId;

    private RingFile(@Nullable FileChannel file, int side) {
        this.file = file;
        this.side = side;
    }

    /** One ring in private memory, for the packets that an address sends to itself. */
    static RingFile forOneAddress() {
        var rings = new RingFile(null, 0);
        rings.inbound = rings.outbound = rings.arena.allocate(RingLayout.BYTES, RingLayout.ALIGNMENT);
        rings.peerId = rings.ownId;
        return rings;
    }

    /**
     * Opens the file, and waits for the other end to do the same.
     *
     * @return null if the other end has not come in time
     */
    static @Nullable RingFile open(Path path, boolean isFirst, BooleanSupplier isCancelled) throws IOException {
        FileChannel file = FileChannel.open(
                path,
                Set.of(StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.CREATE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        var rings = new RingFile(file, isFirst ? 0 : 1);
        boolean isShared = false;
        try {
            isShared = rings.share(file, path, isCancelled);
            return isShared ? rings : null;
        } finally {
            if (!isShared) {
                rings.close();
            }
        }
    }

    private boolean share(FileChannel channel, Path path, BooleanSupplier isCancelled) throws IOException {
        try {
            if (!await(() -> tryLock(channel, side) != null, isCancelled) || !await(this::isPeerAlive, isCancelled)) {
                return false;
            }
        } finally {
            // No ID is ever stored in a file that has a name, so a later process cannot take an old one for its peer's.
            Files.deleteIfExists(path);
        }
        RingDirectory.checkRoom(Objects.requireNonNull(path.getParent()), RingLayout.BYTES);
        long own = (long) side * RingLayout.BYTES;
        long peers = RingLayout.BYTES - own;
        allocatePages(channel, own);
        channel.write(idBuffer().putLong(0, ownId), own + RingLayout.WRITER_ID);
        if (!await(() -> readPeerId(channel, peers) || !isPeerAlive(), isCancelled) || peerId == 0) {
            return false;
        }
        MemorySegment memory = channel.map(FileChannel.MapMode.READ_WRITE, 0, BYTES, arena);
        outbound = memory.asSlice(own, RingLayout.BYTES);
        inbound = memory.asSlice(peers, RingLayout.BYTES);
        return true;
    }

    /** A full file system fails this write, where it would answer a store to the mapping with SIGBUS. */
    private static void allocatePages(FileChannel channel, long start) throws IOException {
        ByteBuffer zeros = ByteBuffer.allocate(ZERO_BYTES);
        for (int done = 0; done < RingLayout.BYTES; ) {
            done += channel.write(zeros.clear().limit(Math.min(ZERO_BYTES, RingLayout.BYTES - done)), start + done);
        }
    }

    private boolean readPeerId(FileChannel channel, long start) throws IOException {
        ByteBuffer id = idBuffer();
        channel.read(id, start + RingLayout.WRITER_ID);
        peerId = id.getLong(0);
        return peerId != 0;
    }

    private static ByteBuffer idBuffer() {
        return ByteBuffer.allocate(Long.BYTES).order(ByteOrder.nativeOrder());
    }

    private interface Check {
        boolean holds() throws IOException;
    }

    private static boolean await(Check check, BooleanSupplier isCancelled) throws IOException {
        long start = System.nanoTime();
        for (long pause = FIRST_PAUSE_NANOS; !check.holds(); pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
            if (isCancelled.getAsBoolean() || System.nanoTime() - start >= PEER_TIMEOUT_NANOS) {
                return false;
            }
            LockSupport.parkNanos(pause);
        }
        return true;
    }

    private static @Nullable FileLock tryLock(FileChannel channel, int position) throws IOException {
        try {
            return channel.tryLock(position, 1, /* shared= */ false);
        } catch (OverlappingFileLockException _) {
            // Another device of this process holds it.
            return null;
        }
    }

    /** It costs a system call. */
    boolean isPeerAlive() {
        try (FileLock free = file == null ? null : tryLock(file, 1 - side)) {
            return free == null;
        } catch (IOException _) {
            return false;
        }
    }

    ByteBuffer outbound() {
        return outbound.asByteBuffer().order(ByteOrder.nativeOrder());
    }

    ByteBuffer inbound() {
        return inbound.asByteBuffer().order(ByteOrder.nativeOrder());
    }

    long ownId() {
        return ownId;
    }

    long peerId() {
        return peerId;
    }

    /** Unmaps the rings, which no thread may still use. */
    void close() {
        arena.close();
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException _) {
            // Its descriptor is free all the same.
        }
    }
}

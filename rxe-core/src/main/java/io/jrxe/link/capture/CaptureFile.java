package io.jrxe.link.capture;

import io.jrxe.host.BlockingThreads;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.IpHeader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One pcap file, shared by the writers of this process. Appending only fills a buffer, because it happens under a
 * device's lock. Another thread writes full buffers at once, and the rest within a moment.
 */
final class CaptureFile {
    /** The longest UDP datagram, under an IPv6 header. */
    static final int MAX_PACKET_BYTES = IpHeader.IPV6_BYTES + 0xFFFF;

    private static final int NANOSECOND_MAGIC = 0xA1B2_3C4D;
    private static final int VERSION_2_4 = 0x0002_0004;
    private static final int LINKTYPE_RAW = 101;
    private static final int BUFFER_BYTES = 256 * 1024;
    /** With more full buffers than this, 16 MiB, the threads that fill them help to write them. */
    private static final int MAX_FULL_BUFFERS = 64;

    private static final long FLUSH_DELAY_MILLIS = 100;

    /** The daemon writes a file for each process that it serves, so only the newest can be resumed. */
    private static final int CLOSED_FILES_REMEMBERED = 4096;

    // Both maps, and each file's count of writers, are guarded by the class.
    private static final Map<Path, CaptureFile> OPEN = new HashMap<>();
    private static final SequencedMap<Path, Long> LENGTH_WHEN_CLOSED = new LinkedHashMap<>();

    static {
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(CaptureFile::flushAll, "jrxe-capture-exit"));
        } catch (IllegalStateException _) {
            // The JVM is already exiting, so only closing completes a file.
        }
    }

    private final Path path;
    /** A stream, because a channel would close for good when an interrupted thread wrote to it. */
    private final FileOutputStream out;

    private final BlockingQueue<byte[]> fullBuffers = new LinkedBlockingQueue<>();
    private final Set<Gid> recordedSenders = ConcurrentHashMap.newKeySet();
    private int writers;
    // Guarded by this, which is never held while writing.
    private final ByteBuffer pending = ByteBuffer.allocate(BUFFER_BYTES);
    private boolean flushScheduled;

    /** Fair, so that a thread which needs room waits for one buffer, and not for all of them. */
    private final ReentrantLock writeLock = new ReentrantLock(true);

    private volatile @Nullable IOException failure;

    private CaptureFile(Path path, FileOutputStream out) {
        this.path = path;
        this.out = out;
    }

    static synchronized CaptureFile acquire(Path name, boolean resume) {
        Path path = expand(name);
        CaptureFile file = OPEN.get(path);
        if (file == null) {
            file = open(path, resume);
            OPEN.put(path, file);
        }
        file.writers++;
        return file;
    }

    private static Path expand(Path name) {
        String text = name.toString();
        if (text.contains("%p")) {
            text = text.replace("%p", Long.toString(ProcessHandle.current().pid()));
        }
        Path path = Path.of(text).toAbsolutePath();
        try {
            return path.toFile().getCanonicalFile().toPath();
        } catch (IOException _) {
            return path; // Opening it will say what is wrong.
        }
    }

    private static CaptureFile open(Path path, boolean resume) {
        try {
            var file = new CaptureFile(path, new FileOutputStream(path.toFile(), /* append= */ true));
            try {
                file.start(resume);
            } catch (IOException | VerbsException e) {
                file.out.close();
                throw e;
            }
            return file;
        } catch (IOException e) {
            throw new VerbsException(
                    VerbsException.Reason.IO,
                    "Cannot write the capture file " + e.getMessage() + ". Name a file in a writable directory.",
                    e);
        }
    }

    /** Takes the file before emptying it, so that another process's capture is never lost. */
    private void start(boolean resume) throws IOException {
        if (Files.isRegularFile(path)) {
            if (out.getChannel().tryLock() == null) {
                throw new VerbsException(
                        VerbsException.Reason.BUSY,
                        "Another process is writing the capture file " + path + ". Give each process its own: "
                                + "%p in the name stands for the process id.");
            }
            if (resume && LENGTH_WHEN_CLOSED.getOrDefault(path, -1L) == Files.size(path)) {
                return;
            }
            out.getChannel().truncate(0);
        }
        pending.putInt(NANOSECOND_MAGIC).putInt(VERSION_2_4).putLong(0);
        pending.putInt(MAX_PACKET_BYTES).putInt(LINKTYPE_RAW);
        flush();
    }

    /** The addresses whose packets are recorded as they are sent. */
    Set<Gid> recordedSenders() {
        return recordedSenders;
    }

    synchronized void append(byte[] record, int length) {
        if (pending.remaining() < length) {
            // A write that is under way takes this buffer too, so a stuck file holds few of the shared threads.
            boolean writerIsIdle = fullBuffers.isEmpty();
            queuePending();
            if (writerIsIdle) {
                BlockingThreads.execute(() -> writeUntil(0));
            }
        }
        pending.put(record, 0, length);
        scheduleFlush();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A flush keeps its failure for release.
    private synchronized void scheduleFlush() {
        if (!flushScheduled && pending.position() > 0) {
            flushScheduled = true;
            ForkJoinPool.commonPool()
                    .schedule(
                            () -> BlockingThreads.execute(this::flushOnTime),
                            FLUSH_DELAY_MILLIS,
                            TimeUnit.MILLISECONDS);
        }
    }

    /** Blocks while the file is far behind, which bounds memory and loses no packet. Called without a device's lock. */
    void awaitRoom() {
        writeUntil(MAX_FULL_BUFFERS);
    }

    private void flushOnTime() {
        flush();
        synchronized (this) {
            flushScheduled = false;
            scheduleFlush();
        }
    }

    void flush() {
        queuePending();
        writeUntil(0);
    }

    private synchronized void queuePending() {
        if (pending.position() > 0) {
            fullBuffers.add(Arrays.copyOf(pending.array(), pending.position()));
            pending.clear();
        }
    }

    /** Writes buffers until no more than this many are left. Each is written under the lock, and so in order. */
    private void writeUntil(int buffersLeft) {
        while (fullBuffers.size() > buffersLeft) {
            writeLock.lock();
            try {
                if (fullBuffers.size() > buffersLeft) {
                    writeOldest();
                }
            } finally {
                writeLock.unlock();
            }
        }
    }

    private void writeOldest() {
        try {
            if (failure == null) {
                out.write(fullBuffers.element());
            }
        } catch (IOException e) {
            failure = e;
        } finally {
            // Only now, so that an empty queue means that all has been written.
            fullBuffers.remove();
        }
    }

    private static synchronized void flushAll() {
        OPEN.values().forEach(CaptureFile::flush);
    }

    void release() {
        flush();
        synchronized (CaptureFile.class) {
            if (--writers == 0) {
                OPEN.remove(path);
                LENGTH_WHEN_CLOSED.putLast(path, path.toFile().length());
                if (LENGTH_WHEN_CLOSED.size() > CLOSED_FILES_REMEMBERED) {
                    LENGTH_WHEN_CLOSED.pollFirstEntry();
                }
                close();
            }
        }
    }

    private void close() {
        try (out) {
            if (failure != null) {
                throw failure;
            }
        } catch (IOException e) {
            throw new VerbsException(
                    VerbsException.Reason.IO,
                    "The capture file " + path + " is incomplete: " + e.getMessage() + ".",
                    e);
        }
    }
}

package io.jrxe.daemon.memory;

import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.Libc;
import io.jrxe.host.BlockingThreads;
import io.jrxe.link.linux.NativeStruct;
import io.jrxe.memory.Backing;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files behind a range of another process. The daemon cannot call {@code msync} there, so it opens them itself.
 * Syncing a file also writes the pages that were changed through a mapping.
 */
final class MappedFiles {
    private static final int MAX_FILES = 16;
    private static final int CHUNK_BYTES = 64 << 10;
    private static final int MAX_MAPS_BYTES = 16 << 20;

    /** A line of {@code /proc/PID/maps}: start, end, sharing, inode and path. */
    private static final Pattern MAPPING =
            Pattern.compile("(\\p{XDigit}+)-(\\p{XDigit}+) ...(.) \\S+ \\S+ (\\d+) *(.*)");

    private static final Pattern ANONYMOUS = Pattern.compile("$|\\[|/dev/zero|/memfd:|/SYSV|/anon_hugepage");

    private final ProcessMemory memory;
    private final long start;
    private final long end;
    private volatile List<FileChannel> files = List.of();
    private boolean isOpen;

    MappedFiles(ProcessMemory memory, long start, long length) {
        this.memory = memory;
        this.start = start;
        this.end = start + length;
    }

    boolean isOpen() {
        return isOpen;
    }

    int count() {
        return files.size();
    }

    void open() {
        if (isOpen) {
            return;
        }
        List<FileChannel> opened = new ArrayList<>();
        Map<String, Long> inodeByPath = find();
        files = opened;
        // A deleted file does not outlast a crash, so it has nothing to sync.
        inodeByPath.keySet().removeIf(path -> path.endsWith(" (deleted)"));
        inodeByPath.forEach((path, inode) -> {
            try {
                if (!inode.equals(Files.getAttribute(Path.of(path), "unix:ino"))
                        || !Files.isRegularFile(Path.of(path))) {
                    throw new NoSuchFileException(path);
                }
                opened.add(FileChannel.open(Path.of(path)));
            } catch (IOException _) {
                close();
                throw refusal("the daemon cannot open " + path);
            }
        });
        isOpen = true;
    }

    private Map<String, Long> find() {
        Map<String, Long> inodeByPath = new LinkedHashMap<>();
        long covered = start;
        for (Matcher line = MAPPING.matcher(readMaps()); covered < end && line.find(); ) {
            long from = Long.parseUnsignedLong(line.group(1), 16);
            long to = Long.parseUnsignedLong(line.group(2), 16);
            if (from <= covered
                    && covered < to
                    && line.group(3).equals("s")
                    && !ANONYMOUS.matcher(line.group(5)).lookingAt()) {
                inodeByPath.put(line.group(5), Long.parseUnsignedLong(line.group(4)));
                covered = to;
            }
        }
        if (covered < end || inodeByPath.isEmpty() || inodeByPath.size() > MAX_FILES) {
            throw refusal("it is not all MAP_SHARED mappings of up to " + MAX_FILES + " files");
        }
        return inodeByPath;
    }

    private String readMaps() {
        NativeStruct chunk = NativeStruct.allocate(CHUNK_BYTES);
        var maps = new ByteArrayOutputStream();
        while (maps.size() < MAX_MAPS_BYTES) {
            int length = Libc.PREAD.call(memory.mapsFile(), chunk.address(), CHUNK_BYTES, maps.size());
            if (length <= 0) {
                break;
            }
            byte[] bytes = new byte[length];
            chunk.bytes().get(0, bytes);
            maps.writeBytes(bytes);
        }
        return maps.toString(StandardCharsets.UTF_8);
    }

    private static Errno refusal(String why) {
        return Errno.invalid(
                "Cannot register this memory with FLUSH_PERSISTENT: " + why + ". Map a file, or use FLUSH_GLOBAL.");
    }

    /** Blocks, and may be called on any thread. */
    void sync() throws Backing.GoneException {
        try {
            for (FileChannel file : files) {
                file.force(/* metaData= */ false);
            }
        } catch (IOException e) {
            throw new Backing.GoneException("its mapped file cannot be written (" + e + ")");
        }
    }

    /** The files are closed on another thread, because that waits for a sync under way. */
    void close() {
        for (FileChannel file : files) {
            BlockingThreads.execute(() -> {
                try {
                    file.close();
                } catch (IOException _) {
                    // Nothing was written through it.
                }
            });
        }
    }
}

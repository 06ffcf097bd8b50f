package io.jrxe.abi.verbs;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.LibcFunction;
import io.jrxe.abi.c.Memory;
import io.jrxe.verbs.Access;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Checks memory at registration, because the process would crash if the device touched an inaccessible page. */
final class Mappings {
    private static final long PAGE_BYTES = 4096;

    /** Larger regions are left to fault in as they are used. */
    private static final long MAX_POPULATED_BYTES = 64 << 20;

    private Mappings() {}

    static MemorySegment requireAccessible(long address, long length, Set<Access> rights) {
        boolean writable = rights.contains(Access.LOCAL_WRITE) || rights.contains(Access.WINDOW_BIND);
        long end = address + length;
        if (address < 0
                || length < 0
                || end < 0
                || !(tryPopulate(address, end, writable) || isInProcMaps(address, end, writable))) {
            throw new ErrnoException(
                    C.EFAULT,
                    "Not all of the %s bytes at 0x%x are mapped and %s."
                            .formatted(Long.toUnsignedString(length), address, writable ? "writable" : "readable"));
        }
        return Memory.ALL.asSlice(address, length);
    }

    /**
     * The fast check, which needs Linux 5.14. Like the kernel's pinning, it also keeps page faults off the data path.
     */
    private static boolean tryPopulate(long start, long end, boolean writable) {
        long page = start & -PAGE_BYTES;
        int advice = writable ? C.MADV_POPULATE_WRITE : C.MADV_POPULATE_READ;
        return end - start <= MAX_POPULATED_BYTES && (int) LibcFunction.MADVISE.call(page, end - page, advice) == 0;
    }

    private static boolean isInProcMaps(long start, long end, boolean writable) {
        long covered = start;
        for (String line : memoryMap()) {
            String[] words = line.split("[- ]", 4);
            boolean allowed = words[2].startsWith(writable ? "rw" : "r");
            if (allowed && Long.parseUnsignedLong(words[0], 16) <= covered) {
                covered = Math.max(covered, Long.parseUnsignedLong(words[1], 16));
            }
        }
        return covered >= end;
    }

    private static List<String> memoryMap() {
        try {
            return Files.readAllLines(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            throw new ErrnoException(C.EFAULT, "The memory cannot be checked without /proc: " + e.getMessage());
        }
    }
}

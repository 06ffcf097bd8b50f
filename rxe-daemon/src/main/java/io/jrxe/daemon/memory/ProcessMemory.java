package io.jrxe.daemon.memory;

import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.Libc;
import io.jrxe.observe.Cause;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * The address space of one process image. It is reached by process ID for as long as that works, which is faster, and
 * from then on through the {@code /proc/self/mem} that the process has passed. Neither way reaches a later image.
 */
public final class ProcessMemory {
    /** The least that any page measures. */
    static final int PAGE_BYTES = 4096;

    public static final int MAX_COPY_BYTES = 1024;

    private static final IoVectors COPY = new IoVectors(MAX_COPY_BYTES);

    private final int pid;
    private final long guardPage;
    private final int memoryFile;
    private final int mapsFile;
    private final Consumer<Cause> warnings;
    private boolean reachesByPid;
    private boolean hasWarned;

    /**
     * Takes over the two descriptors, either of which may be -1.
     *
     * @param pid 0 if the process is in a PID namespace that the daemon cannot see into
     */
    public ProcessMemory(int pid, long guardPage, int memoryFile, int mapsFile, Consumer<Cause> warnings) {
        this.pid = pid;
        this.guardPage = guardPage;
        this.memoryFile = memoryFile;
        this.mapsFile = mapsFile;
        this.warnings = warnings;
        this.reachesByPid = pid > 0;
    }

    /** Throws unless one of the two ways works. */
    public void checkReachable() {
        if (transfer(COPY.clear().add(guardPage, 1), /* write= */ true) != 1) {
            throw new Errno(
                    Errno.ENODEV,
                    "The daemon can reach this program's memory neither with process_vm_writev nor through /proc. Allow one, or use `jrxe run --in-process`.");
        }
    }

    public boolean reachesByPid() {
        return reachesByPid;
    }

    int mapsFile() {
        return mapsFile;
    }

    /** Reads the argument of a system call. */
    public ByteBuffer copyIn(long address, int bytes) {
        if (transfer(COPY.clear().add(address, bytes), /* write= */ false) != bytes) {
            throw fault(address, bytes);
        }
        return Field.struct(bytes).put(0, COPY.dataBytes(), 0, bytes);
    }

    /** Writes the result of a system call. */
    public void copyOut(long address, ByteBuffer source, int bytes) {
        COPY.clear().add(address, bytes).dataBytes().put(0, source, 0, bytes);
        if (transfer(COPY, /* write= */ true) != bytes) {
            throw fault(address, bytes);
        }
    }

    private static Errno fault(long address, int bytes) {
        return new Errno(Errno.EFAULT, "The %d bytes at 0x%x are not the program's memory.".formatted(bytes, address));
    }

    /** Moves the bytes of the ranges in order, up to the first page that is missing, and returns how many it moved. */
    int transfer(IoVectors vectors, boolean write) {
        if (reachesByPid) {
            int moved = vectors.transfer(write ? Libc.PROCESS_VM_WRITEV : Libc.PROCESS_VM_READV, pid, guardPage);
            if (moved >= 0) {
                return moved;
            }
            reachesByPid = false;
        }
        int moved = 0;
        for (int range = 0; range < vectors.ranges(); range++) {
            int part = transferByFile(vectors, moved, vectors.address(range), vectors.length(range), write);
            moved += Math.max(0, part);
            if (part != vectors.length(range)) {
                break;
            }
        }
        return moved;
    }

    /** The file also reaches pages that the program has protected since it registered them, as a pinned page is. */
    int transferByFile(IoVectors vectors, int dataOffset, long address, int bytes, boolean write) {
        return (write ? Libc.PWRITE : Libc.PREAD)
                .call(memoryFile, vectors.data().address() + dataOffset, bytes, address);
    }

    /** Writes the ranges, and drops the bytes of pages that are missing. */
    void writeOrDrop(IoVectors vectors) {
        int written = transfer(vectors, /* write= */ true);
        for (int range = 0, start = 0; written < vectors.bytes(); start += vectors.length(range++)) {
            int end = start + vectors.length(range);
            while (written < end) {
                long address = vectors.address(range) + written - start;
                int part = transferByFile(vectors, written, address, end - written, /* write= */ true);
                if (part == 0) {
                    return; // The process has exited or exec'ed.
                }
                if (part < 0) {
                    warnOfDroppedWrite(address);
                }
                written += part > 0 ? part : Math.min(end - written, bytesLeftInPage(address));
            }
        }
    }

    static int bytesLeftInPage(long address) {
        return PAGE_BYTES - (int) (address & (PAGE_BYTES - 1));
    }

    void warnOfDroppedWrite(long address) {
        if (!hasWarned) {
            hasWarned = true;
            warnings.accept(Cause.of(
                    "Dropped data for 0x%x, which the program unmapped while it was registered. Deregister memory first.",
                    address));
        }
    }

    public void close() {
        reachesByPid = false;
        Libc.close(memoryFile);
        Libc.close(mapsFile);
    }
}

package io.jrxe.tools.peer;

import java.io.PrintWriter;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.HexFormat;

/** Prints memory, 16 bytes to a line. As with {@code hexdump}, a star stands for lines like the one before. */
final class HexDump {
    private static final int LINE_BYTES = 16;

    private HexDump() {}

    static void print(MemorySegment memory, long address, PrintWriter out) {
        byte[] previous = {};
        boolean isFolding = false;
        for (long offset = 0; offset < memory.byteSize(); offset += LINE_BYTES) {
            byte[] line = memory.asSlice(offset, Math.min(LINE_BYTES, memory.byteSize() - offset))
                    .toArray(ValueLayout.JAVA_BYTE);
            boolean repeats = Arrays.equals(line, previous);
            if (!repeats) {
                out.printf(
                        "%016x  %s%n",
                        address + offset, HexFormat.ofDelimiter(" ").formatHex(line));
            } else if (!isFolding) {
                out.println("*");
            }
            isFolding = repeats;
            previous = line;
        }
        out.printf("%016x%n", address + memory.byteSize());
    }
}

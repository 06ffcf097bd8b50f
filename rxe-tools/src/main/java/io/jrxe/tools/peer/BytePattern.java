package io.jrxe.tools.peer;

import io.jrxe.tools.cli.ToolException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What memory is filled with, or checked against.
 *
 * @param repeats false for a file, which covers only its own length
 */
record BytePattern(MemorySegment bytes, boolean repeats) {
    static final String FORMS = "zero, count, hex:DIGITS or file:PATH";

    /** Reads one of {@link #FORMS}. A file may have at most {@code maxBytes}. */
    static BytePattern parse(String flag, String text, long maxBytes) throws IOException {
        if (text.startsWith("file:")) {
            return ofFile(flag, Path.of(text.substring("file:".length())), maxBytes);
        }
        String digits = switch (text) {
            case "zero" -> "00";
            case "count" -> IntStream.range(0, 256).mapToObj("%02x"::formatted).collect(Collectors.joining());
            default -> text.startsWith("hex:") ? text.replaceAll("^hex:(0[xX])?|[ _]", "") : "";
        };
        if (digits.isEmpty() || digits.length() % 2 != 0 || !digits.chars().allMatch(HexFormat::isHexDigit)) {
            throw new ToolException(
                    "%s takes %s, with two digits for each byte, but is '%s'.".formatted(flag, FORMS, text));
        }
        return new BytePattern(MemorySegment.ofArray(HexFormat.of().parseHex(digits)), true);
    }

    private static BytePattern ofFile(String flag, Path file, long maxBytes) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] content = in.readNBytes((int) maxBytes + 1);
            if (content.length == 0 || content.length > maxBytes) {
                throw new ToolException(
                        "The file of %s must have from 1 to %d bytes, which --memory sets, and %s is %s."
                                .formatted(flag, maxBytes, file, content.length == 0 ? "empty" : "longer"));
            }
            return new BytePattern(MemorySegment.ofArray(content), false);
        }
    }

    void fill(MemorySegment memory) {
        for (long i = 0; i < lengthIn(memory); i++) {
            memory.set(ValueLayout.JAVA_BYTE, i, at(i));
        }
    }

    /** How many of these bytes the pattern covers. */
    long lengthIn(MemorySegment memory) {
        return repeats ? memory.byteSize() : Math.min(memory.byteSize(), bytes.byteSize());
    }

    /** Describes how memory at a virtual address differs, or returns nothing if it holds the pattern. */
    Optional<String> differenceIn(MemorySegment memory, long address) {
        long first = 0;
        long wrong = 0;
        for (long i = lengthIn(memory) - 1; i >= 0; i--) {
            if (memory.get(ValueLayout.JAVA_BYTE, i) != at(i)) {
                first = i;
                wrong++;
            }
        }
        return wrong == 0
                ? Optional.empty()
                : Optional.of("%d of %d bytes differ. The first is at 0x%x, offset %d: expected 0x%02x, actual 0x%02x."
                        .formatted(
                                wrong,
                                lengthIn(memory),
                                address + first,
                                first,
                                at(first),
                                memory.get(ValueLayout.JAVA_BYTE, first)));
    }

    private byte at(long offset) {
        return bytes.get(ValueLayout.JAVA_BYTE, offset % bytes.byteSize());
    }
}

package io.jrxe.tools.capture;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** Identifies files that are mistaken for a capture, and gives a remedy for each. */
final class ForeignFormats {
    /** Enough to see the magic number of a tar archive. */
    static final int SNIFFED_BYTES = 512;

    private static final String CONVERT = "Convert it: editcap -F pcapng FILE out.pcapng";
    private static final String EXTRACT = "Extract the capture from it first.";
    private static final String RECORD = "Record a capture with: tcpdump -i any -w out.pcap udp port 4791";

    private record Signature(int offset, String hex, String name, String remedy) {
        boolean matches(byte[] start) {
            byte[] magic = HexFormat.of().parseHex(hex);
            int end = offset + magic.length;
            return end <= start.length && Arrays.equals(start, offset, end, magic, 0, magic.length);
        }
    }

    private static final List<Signature> SIGNATURES = List.of(
            compressed("28b52ffd", "a zstd file", "zstdcat"),
            compressed("fd377a585a00", "an xz file", "xzcat"),
            compressed("425a68", "a bzip2 file", "bzcat"),
            compressed("04224d18", "an LZ4 file", "lz4cat"),
            new Signature(0, "504b0304", "a zip archive", EXTRACT),
            new Signature(0, "377abcaf271c", "a 7-Zip archive", EXTRACT),
            new Signature(0, "52617221", "a RAR archive", EXTRACT),
            new Signature(257, "7573746172", "a tar archive", EXTRACT),
            new Signature(0, "736e6f6f70000000", "a snoop capture", CONVERT),
            new Signature(0, "474d4255", "a Microsoft Network Monitor capture", CONVERT),
            new Signature(0, "58435000", "a NetXRay or Sniffer capture", CONVERT),
            new Signature(0, "5452534e494646", "a Sniffer capture", CONVERT),
            new Signature(0, "7f766572", "an OmniPeek capture", CONVERT),
            new Signature(0, "0a0a", "a pcapng file whose line ends were changed", "Copy it again, in binary mode."),
            new Signature(0, "fffe", "UTF-16 text, as PowerShell's > writes", RECORD),
            new Signature(0, "7f454c46", "a program (ELF)", RECORD),
            new Signature(0, "25504446", "a PDF document", RECORD),
            new Signature(0, "89504e47", "a PNG picture", RECORD),
            new Signature(0, "ffd8ff", "a JPEG picture", RECORD));

    private ForeignFormats() {}

    static NotACaptureException notACapture(byte[] start, boolean unpacked) {
        Signature found = identify(start);
        return new NotACaptureException("%s %s, not a pcap or pcapng capture. %s"
                .formatted(unpacked ? "is, once unpacked," : "is", found.name, found.remedy));
    }

    private static Signature identify(byte[] start) {
        String text = new String(start, StandardCharsets.UTF_8).replace("\uFEFF", "");
        if (text.chars().anyMatch(c -> c < ' ' && !Character.isWhitespace(c)) || text.startsWith("%PDF")) {
            String first = HexFormat.ofDelimiter(" ").formatHex(start, 0, Math.min(start.length, 8));
            return SIGNATURES.stream()
                    .filter(each -> each.matches(start))
                    .findFirst()
                    .orElse(withoutMagic("binary data of an unknown kind (it starts with " + first + ")", RECORD));
        }
        if (start.length == 0) {
            return withoutMagic("empty", RECORD);
        }
        if (text.startsWith("version https://git-lfs")) {
            return withoutMagic("a Git LFS pointer", "Fetch the file itself: git lfs pull");
        }
        if (text.stripLeading().startsWith("<")) {
            return withoutMagic("an HTML or XML page", "If it was downloaded, fetch the raw file instead.");
        }
        if (text.stripLeading().startsWith("{") || text.stripLeading().startsWith("[")) {
            return withoutMagic("JSON", RECORD);
        }
        return withoutMagic("text", "What tcpdump or tshark prints cannot be read back. " + RECORD);
    }

    private static Signature compressed(String hex, String name, String unpacker) {
        return new Signature(0, hex, name, "Unpack it: " + unpacker + " FILE | jrxe explain -");
    }

    private static Signature withoutMagic(String name, String remedy) {
        return new Signature(0, "", name, remedy);
    }
}

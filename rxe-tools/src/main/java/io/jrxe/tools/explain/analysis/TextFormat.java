package io.jrxe.tools.explain.analysis;

import io.jrxe.verbs.Gid;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Locale;

/** Formats numbers, addresses and private data for all reports. */
public final class TextFormat {
    private static final String[] BYTE_UNITS = {"KiB", "MiB", "GiB", "TiB"};

    private TextFormat() {}

    /** As "1 packet" or "1,200 packets". */
    public static String count(long number, String noun) {
        return number(number) + " " + noun + (number == 1 ? "" : "s");
    }

    /**
     * Puts commas between the thousands. This runs for every connection, and {@code String.format} is too slow for
     * that.
     */
    public static String number(long number) {
        var digits = new StringBuilder().append(number);
        for (int at = digits.length() - 3; at > 0; at -= 3) {
            digits.insert(at, ',');
        }
        return digits.toString();
    }

    public static String bytes(long bytes) {
        if (bytes < 100_000) {
            return count(bytes, "byte");
        }
        int unit = Math.min((63 - Long.numberOfLeadingZeros(bytes)) / 10, BYTE_UNITS.length);
        return String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, unit), BYTE_UNITS[unit - 1]);
    }

    public static String duration(long nanos) {
        if (nanos < 1_000_000) {
            return nanos / 1000 + " us";
        }
        return nanos < 1_000_000_000
                ? String.format(Locale.ROOT, nanos < 10_000_000 ? "%.1f ms" : "%.0f ms", nanos / 1e6)
                : String.format(Locale.ROOT, "%.2f s", nanos / 1e9);
    }

    public static String qp(int number) {
        return "QP 0x" + HexFormat.of().toHexDigits(number, 6);
    }

    /** Compresses the longest run of zeros in an IPv6 address to {@code ::}. */
    public static String address(Gid gid) {
        String full = gid.toString();
        for (int groups = 8; groups > 1 && !gid.isIpv4(); groups--) {
            String zeros = ":0".repeat(groups) + ":";
            int at = (":" + full + ":").indexOf(zeros);
            if (at >= 0) {
                return full.substring(0, Math.max(at - 1, 0)) + "::"
                        + full.substring(Math.min(at + 2 * groups, full.length()));
            }
        }
        return full;
    }

    /** Replaces control characters in untrusted text, so that it cannot send escape sequences to a terminal. */
    public static String printable(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
    }

    /** Private data without its padding: quoted if it is ASCII text, else its start in hex. Empty if there is none. */
    static String privateData(byte[] data) {
        int length = data.length;
        while (length > 0 && data[length - 1] == 0) {
            length--;
        }
        if (length == 0) {
            return "";
        }
        String text = new String(data, 0, length, StandardCharsets.ISO_8859_1);
        return text.chars().allMatch(c -> c >= ' ' && c <= '~')
                ? "private data \"" + text + "\""
                : "private data 0x" + HexFormat.of().formatHex(data, 0, Math.min(length, 16))
                        + (length > 16 ? "..." : "");
    }
}

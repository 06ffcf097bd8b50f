package io.jrxe.tools.rping;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** The data of a ping: its number, then a run of letters that starts one later each time, ended by a NUL. */
final class PingText {
    static final int MIN_BYTES = 23;
    static final int MAX_BYTES = 65_535;

    private static final int LETTERS = 'z' - 'A' + 1;

    private PingText() {}

    static void fill(byte[] buffer, long ping) {
        byte[] prefix = ("rdma-ping-" + ping + ": ").getBytes(ISO_8859_1);
        for (int i = 0; i < buffer.length - 1; i++) {
            buffer[i] = i < prefix.length ? prefix[i] : (byte) ('A' + (ping + i - prefix.length) % LETTERS);
        }
        buffer[buffer.length - 1] = 0;
    }

    /** Returns what comes before the first NUL, looking no further than {@code limit} bytes. */
    static String read(byte[] buffer, int limit) {
        int length = 0;
        while (length < limit && buffer[length] != 0) {
            length++;
        }
        return new String(buffer, 0, length, ISO_8859_1);
    }
}

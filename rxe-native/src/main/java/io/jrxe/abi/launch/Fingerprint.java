package io.jrxe.abi.launch;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** Names some content. Two checksums give 64 bits, without the start-up cost of a message digest. */
final class Fingerprint {
    private final Checksum high = new CRC32();
    private final Checksum low = new CRC32C();

    void add(byte[] bytes) {
        high.update(bytes);
        low.update(bytes);
    }

    void add(String text) {
        add(text.concat("\0").getBytes(StandardCharsets.UTF_8));
    }

    /** Returns 16 hexadecimal digits. */
    String hex() {
        return HexFormat.of().toHexDigits(high.getValue() << Integer.SIZE | low.getValue());
    }
}

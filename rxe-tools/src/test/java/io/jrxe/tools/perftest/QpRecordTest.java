package io.jrxe.tools.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.twin.QpAddress;
import io.jrxe.verbs.Gid;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class QpRecordTest {
    private final QpRecord record = new QpRecord(
            new QpAddress(0x12, 0xb0d035, Gid.of(InetAddress.ofLiteral("198.51.100.2"))),
            128,
            0x800002eb,
            0x56021a724000L);

    @Test
    void theTextFormIsPerftests() {
        assertThat(new String(record.toText(), StandardCharsets.US_ASCII))
                .hasSize(QpRecord.TEXT_BYTES)
                .isEqualTo(
                        "0000:0080:000012:b0d035:800002eb:000056021a724000:00:00:00:00:00:00:00:00:00:00:ff:ff:c6:33:64:02:00000000:\0");
        assertThat(QpRecord.fromText(record.toText())).isEqualTo(record);
    }

    @Test
    void theBinaryFormIsPerftests() {
        assertThat(HexFormat.of().formatHex(record.toBinary()))
                .isEqualTo("00000000" + "00000080" + "00000012" + "00b0d035" + "800002eb" + "00000000"
                        + "000056021a724000" + "00000000000000000000ffffc6336402" + "0000000000000000");
        assertThat(QpRecord.fromBinary(record.toBinary())).isEqualTo(record);
    }
}

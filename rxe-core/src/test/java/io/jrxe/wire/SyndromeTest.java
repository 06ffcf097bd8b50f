package io.jrxe.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SyndromeTest {
    @Test
    void rnrDelaysFollowTheSpecificationsTable() {
        assertThat(IntStream.range(0, 32).mapToObj(code -> Syndrome.rnrDelayNanos(Syndrome.rnrNak(code)) / 1e6))
                .containsExactly(
                        655.36, 0.01, 0.02, 0.03, 0.04, 0.06, 0.08, 0.12, 0.16, 0.24, 0.32, 0.48, 0.64, 0.96, 1.28,
                        1.92, 2.56, 3.84, 5.12, 7.68, 10.24, 15.36, 20.48, 30.72, 40.96, 61.44, 81.92, 122.88, 163.84,
                        245.76, 327.68, 491.52);
    }

    @Test
    void theTopThreeBitsGiveTheKind() {
        for (int syndrome = 0; syndrome < 0x80; syndrome++) {
            assertThat(List.of(Syndrome.isAck(syndrome), Syndrome.isRnrNak(syndrome), Syndrome.isNak(syndrome)))
                    .as("0x%02x", syndrome)
                    .containsExactly(syndrome <= 0x1F, syndrome >= 0x20 && syndrome <= 0x3F, syndrome >= 0x60);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "0x05, ACK",
        "0x2C, RNR NAK (wait 0.64 ms)",
        "0x60, NAK (sequence error)",
        "0x61, NAK (invalid request)",
        "0x62, NAK (access error)",
        "0x63, NAK (operational error)",
        "0x64, NAK 0x64"
    })
    void describesItself(int syndrome, String words) {
        assertThat(Syndrome.describe(syndrome)).isEqualTo(words);
    }
}

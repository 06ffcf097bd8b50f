package io.jrxe.wire;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PsnTest {
    @ParameterizedTest
    @CsvSource({"5, 3, 8", "0xFFFFFF, 1, 0", "0xFFFFFE, 5, 3", "0, -1, 0xFFFFFF"})
    void addingWrapsAt24Bits(int psn, int packets, int sum) {
        assertThat(Psn.add(psn, packets)).isEqualTo(sum);
        assertThat(Psn.distance(psn, sum)).isEqualTo(packets);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 0x7F_FFFF, 0x80_0000, 0xFF_FFFF})
    void exactlyHalfTheRingCountsAsBehind(int psn) {
        assertThat(Psn.distance(psn, Psn.add(psn, 0x7F_FFFF))).isEqualTo(0x7F_FFFF);
        assertThat(Psn.distance(psn, Psn.add(psn, 0x80_0000))).isEqualTo(-0x80_0000);
    }

    @ParameterizedTest
    @CsvSource({
        "0xFFFFFF, 1, 0x1000001",
        "0x1000001, 0xFFFFFE, 0xFFFFFE",
        "0, 0xFFFFFF, -1",
        "0x5500000007, 9, 0x5500000009"
    })
    void aPsnUnwrapsToTheNearestPosition(long reference, int psn, long position) {
        assertThat(Psn.positionNear(reference, psn)).isEqualTo(position);
        assertThat(Psn.of(position)).isEqualTo(psn);
    }

    @ParameterizedTest
    @CsvSource({"0, 256, 1", "1023, 1024, 1", "1024, 1024, 1", "1025, 1024, 2", "2147483648, 256, 8388608"})
    void aMessageTakesAPsnForEachPacketAndAtLeastOne(long bytes, int mtu, int packets) {
        assertThat(Psn.packetsFor(bytes, mtu)).isEqualTo(packets);
    }
}

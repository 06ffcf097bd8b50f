package io.jrxe.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.verbs.QpType;
import io.jrxe.wire.Opcode.Kind;
import io.jrxe.wire.Opcode.Part;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OpcodeTest {
    /** The low five bits, which mean the same for every service. */
    private static final String TABLE = """
            00 SEND FIRST
            01 SEND MIDDLE
            02 SEND LAST
            03 SEND LAST IMMDT
            04 SEND ONLY
            05 SEND ONLY IMMDT
            06 WRITE FIRST RETH
            07 WRITE MIDDLE
            08 WRITE LAST
            09 WRITE LAST IMMDT
            0a WRITE ONLY RETH
            0b WRITE ONLY RETH IMMDT
            0c READ ONLY RETH
            0d READ_RESPONSE FIRST AETH
            0e READ_RESPONSE MIDDLE
            0f READ_RESPONSE LAST AETH
            10 READ_RESPONSE ONLY AETH
            11 ACK ONLY AETH
            12 ATOMIC_ACK ONLY AETH ATOMIC_ACK_ETH
            13 COMPARE_AND_SWAP ONLY ATOMIC_ETH
            14 FETCH_AND_ADD ONLY ATOMIC_ETH
            16 SEND LAST IETH
            17 SEND ONLY IETH
            1c FLUSH ONLY FETH RETH
            1d ATOMIC_WRITE ONLY RETH
            """;

    @Test
    void eachServiceHasItsPartOfTheTable() {
        assertThat(rows(QpType.RC, 0x00)).isEqualTo(TABLE.lines().toList());
        assertThat(rows(QpType.UC, 0x20)).isEqualTo(TABLE.lines().limit(12).toList());
        assertThat(rows(QpType.UD, 0x60)).containsExactly("04 SEND ONLY DETH", "05 SEND ONLY DETH IMMDT");
        assertThat(IntStream.range(0, 256).mapToObj(Opcode::of).filter(Objects::nonNull))
                .containsExactly(Opcode.values());
    }

    @ParameterizedTest
    @EnumSource
    void anOpcodeIsFoundByWhatItDoes(Opcode opcode) {
        assertThat(Opcode.of(
                        opcode.service(),
                        opcode.kind(),
                        part(opcode),
                        opcode.has(Header.IMMDT),
                        opcode.has(Header.IETH)))
                .isEqualTo(opcode);
        assertThat(opcode.isResponse()).isEqualTo(opcode.code() >= 0x0D && opcode.code() <= 0x12);
    }

    @Test
    void anImmediateShowsOnlyOnTheLastPacket() {
        assertThat(Opcode.of(QpType.RC, Kind.WRITE, Part.FIRST, true, false)).isEqualTo(Opcode.RC_WRITE_FIRST);
    }

    @Test
    void anOperationThatTheServiceLacksIsRefused() {
        assertThatThrownBy(() -> Opcode.of(QpType.UC, Kind.READ, Part.ONLY, false, false))
                .hasMessageContaining("UC READ");
    }

    private static List<String> rows(QpType service, int base) {
        return Stream.of(Opcode.values())
                .filter(opcode -> opcode.service() == service && opcode != Opcode.CNP)
                .map(opcode -> "%02x %s %s".formatted(opcode.code() - base, opcode.kind(), part(opcode))
                        + Stream.of(Header.values())
                                .filter(opcode::has)
                                .sorted(Comparator.comparingInt(opcode::offsetOf))
                                .map(header -> " " + header)
                                .collect(Collectors.joining()))
                .toList();
    }

    private static Part part(Opcode opcode) {
        return Part.of(opcode.startsMessage(), opcode.endsMessage());
    }
}

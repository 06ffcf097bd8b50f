package io.jrxe.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.wire.Packet.Shape;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class PacketTest {
    /** Packets need not be aligned in their buffer. */
    private static final int OFFSET = 3;

    private final PacketBuffer buffer = PacketBuffer.wrap(new byte[OFFSET + Packet.MAX_BYTES + 4]);
    private final PacketWriter writer = new PacketWriter();
    private final Packet packet = new Packet();

    @Test
    void aWriteWithImmediateIsLaidOutAndReadBack() {
        Arrays.fill(buffer.bytes().array(), (byte) 0xEE);
        begin(Opcode.RC_WRITE_ONLY_IMMEDIATE, 1)
                .solicited(true)
                .ackRequested(true)
                .reth(0x8877_6655_4433_2211L, 0xCAFE_F00D, 1L << 31)
                .immediate(0x0102_0304)
                .payload(new byte[] {0x7F});

        assertThat(written())
                .isEqualTo("0bb0ffff 00abcdef 80fffffe 88776655 44332211 cafef00d 80000000 01020304 7f000000");
        assertThat(packet.solicited()).isTrue();
        assertThat(packet.ackRequested()).isTrue();
        assertThat(packet.pKey()).isEqualTo(0xFFFF);
        assertThat(packet.immediate()).isEqualTo(0x0102_0304);
        assertThat(packet)
                .hasToString(
                        "RC_WRITE_ONLY_IMMEDIATE to QP 0xabcdef, PSN 16777214, 2147483648 bytes at 0x8877665544332211, rkey 0xcafef00d, payload 1");
    }

    @Test
    void anAtomicCarriesTheNewValueBeforeTheOld() {
        begin(Opcode.RC_COMPARE_AND_SWAP, 0).atomicEth(8, 9, 10, 11);

        assertThat(written())
                .isEqualTo("1300ffff 00abcdef 00fffffe 00000000 00000008 00000009 00000000 0000000a 00000000 0000000b");
        assertThat(new long[] {packet.remoteAddress(), packet.remoteKey(), packet.swapOrAdd(), packet.compare()})
                .containsExactly(8, 9, 10, 11);
    }

    @Test
    void anAtomicAckCarriesTheOriginalValueAndAnMsnOf24Bits() {
        begin(Opcode.RC_ATOMIC_ACK, 0).aeth(Syndrome.ACK, 0x7F00_0005).originalValue(-2);

        assertThat(written()).endsWith("00fffffe 1f000005 ffffffff fffffffe");
        assertThat(new long[] {packet.syndrome(), packet.msn(), packet.originalValue()})
                .containsExactly(Syndrome.ACK, 5, -2);
    }

    @Test
    void aFlushHasItsOwnHeaderBeforeTheReth() {
        begin(Opcode.RC_FLUSH, 0).feth(Packet.FLUSH_PERSISTENT, true).reth(1, 2, 3);

        assertThat(written()).endsWith("00fffffe 00000012 00000000 00000001 00000002 00000003");
        assertThat(packet.flushesRegion()).isTrue();
        assertThat(new long[] {packet.flushPlacement(), packet.remoteKey(), packet.dmaLength()})
                .containsExactly(Packet.FLUSH_PERSISTENT, 2, 3);
    }

    @Test
    void aSendCanNameAKeyToInvalidate() {
        begin(Opcode.RC_SEND_ONLY_INVALIDATE, 0).invalidateKey(0x8000_0102);

        assertThat(written()).endsWith("00fffffe 80000102");
        assertThat(packet.invalidateKey()).isEqualTo(0x8000_0102);
    }

    @ParameterizedTest
    @EnumSource
    void aPacketCutAnywhereInItsHeadersIsTruncated(Opcode opcode) {
        int whole = begin(opcode, 0).length();

        assertThat(IntStream.range(0, whole).mapToObj(length -> packet.wrap(buffer, OFFSET, length)))
                .containsOnly(Shape.TRUNCATED);
        assertThat(packet.wrap(buffer, OFFSET, whole)).isEqualTo(Shape.VALID);
    }

    @ParameterizedTest
    @CsvSource({
        "8200, 32, UNKNOWN_OPCODE",
        "1500, 32, UNKNOWN_OPCODE",
        "0401, 32, UNKNOWN_VERSION",
        "0430, 16, TRUNCATED",
        "0400, 21, BAD_LENGTH",
        "0400, 4116, BAD_LENGTH",
        "0400, 4112, VALID",
        "0b00, 4132, VALID",
        "0440, 16, VALID"
    })
    void theShapeSaysWhatIsWrong(String opcodeAndFlags, int length, Shape shape) {
        buffer.bytes().put(OFFSET, HexFormat.of().parseHex(opcodeAndFlags));

        assertThat(packet.wrap(buffer, OFFSET, length)).isEqualTo(shape);
    }

    @Test
    void congestionBitsAndReservedBitsAreNoPartOfTheQpNumberOrThePsn() {
        buffer.bytes().put(OFFSET, HexFormat.of().parseHex("0400ffffd00000117f000001"));
        packet.wrap(buffer, OFFSET, 16);

        assertThat(packet).hasToString("RC_SEND_ONLY to QP 0x000011, PSN 1");
        assertThat(packet.ackRequested()).isFalse();
    }

    private PacketWriter begin(Opcode opcode, int payloadBytes) {
        return writer.begin(buffer, OFFSET, opcode, 0xAB_CDEF, 0xFF_FFFE, payloadBytes);
    }

    /** Reads the packet back, and returns its words up to the ICRC. */
    private String written() {
        assertThat(packet.wrap(buffer, OFFSET, writer.length())).isEqualTo(Shape.VALID);
        return HexFormat.of()
                .formatHex(buffer.copyOfRange(OFFSET, writer.length() - Packet.ICRC_BYTES))
                .replaceAll("(.{8})(?=.)", "$1 ");
    }
}

package io.jrxe.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IcrcTest {
    /** FECN, BECN and the reserved bits, which a switch may change. */
    private static final int MASKED_BTH_BYTE = 4;

    private final Icrc icrc = new Icrc();

    @ParameterizedTest
    @CsvSource({
        "192.0.2.1, 192.0.2.2, 0, 0b752629",
        "192.0.2.1, 192.0.2.2, 1, a27eaf67",
        "2001:db8::1, 2001:db8::2, 0, ff7a11c4"
    })
    void matchesTheReferenceVectors(String source, String destination, int ipId, String expected) {
        byte[] bytes = Datagrams.ping();
        Datagram datagram = Datagrams.between(source, destination, bytes);

        icrc.write(datagram, ipId);

        assertThat(HexFormat.of().formatHex(bytes)).endsWith("70696e67" + expected);
        assertThat(icrc.verify(datagram)).isEqualTo(ipId);
    }

    @Test
    void recoversEveryIpId() {
        Datagram datagram = Datagrams.ipv4(Datagrams.ping());

        assertThat(IntStream.range(0, 1 << 16).filter(id -> writeAndVerify(datagram, id) != id))
                .isEmpty();
    }

    @Test
    void aWrongGuessAtTheIpIdChangesNothing() {
        assertThat(IntStream.of(0, 5, 6, 0xFFFF)
                        .map(id -> writeAndVerify(Datagrams.ipv4(noise(280)).likelyIpId(5), id)))
                .containsExactly(0, 5, 6, 0xFFFF);
        assertThat(writeAndVerify(Datagrams.ipv6(noise(280)).likelyIpId(5), 0)).isZero();
    }

    @Test
    void recoversTheIpIdAtEveryLength() {
        IntStream lengths = IntStream.rangeClosed(Packet.BTH_BYTES + Packet.ICRC_BYTES, Packet.MAX_BYTES);

        assertThat(lengths.filter(length -> writeAndVerify(Datagrams.ipv4(noise(length)), 0xBEEF) != 0xBEEF))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {16, 280, 1040, Packet.MAX_BYTES})
    void catchesEverySingleBitErrorOutsideTheMaskedByte(int length) {
        for (Datagram datagram : List.of(Datagrams.ipv4(noise(length)), Datagrams.ipv6(noise(length)))) {
            icrc.write(datagram, datagram.source().isIpv4() ? 0x1234 : 0);

            assertThat(IntStream.range(0, 8 * length).filter(bit -> survivesFlipping(datagram, bit)))
                    .containsExactlyElementsOf(IntStream.range(8 * MASKED_BTH_BYTE, 8 * MASKED_BTH_BYTE + 8)
                            .boxed()
                            .toList());
        }
    }

    @Test
    void coversTheAddressesAndPortsButNotTheTrafficClass() {
        byte[] bytes = Datagrams.ping();
        Datagram sent = Datagrams.ipv4(bytes);
        icrc.write(sent, 7);

        assertThat(icrc.verify(Datagrams.between("192.0.2.9", "192.0.2.2", bytes)))
                .isEqualTo(Icrc.MISMATCH);
        assertThat(icrc.verify(Datagrams.between("192.0.2.1", "192.0.2.9", bytes)))
                .isEqualTo(Icrc.MISMATCH);
        assertThat(icrc.verify(Datagrams.ipv4(bytes).from(sent.source(), 49_153)))
                .isEqualTo(Icrc.MISMATCH);
        assertThat(icrc.verify(Datagrams.ipv4(bytes).to(sent.destination(), 4792)))
                .isEqualTo(Icrc.MISMATCH);
        assertThat(icrc.verify(Datagrams.ipv4(bytes).trafficClass(0x6A))).isEqualTo(7);
    }

    @Test
    void acceptsAClearDontFragmentOnlyWhenAsked() {
        byte[] bytes = Datagrams.ping();
        var crc = new CRC32();
        String ipWithId0x27d9AndNoFlags = "45ff003027d90000ff11ffffc0000201c0000202";
        crc.update(HexFormat.of()
                .parseHex("ff".repeat(8) + ipWithId0x27d9AndNoFlags + "c00012b7001cffff"
                        + "0400ffffff0000118000000170696e67"));
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(bytes.length - Packet.ICRC_BYTES, (int)
                crc.getValue());

        assertThat(icrc.verify(Datagrams.ipv4(bytes))).isEqualTo(Icrc.MISMATCH);
        assertThat(new Icrc(true).verify(Datagrams.ipv4(bytes))).isEqualTo(0x27D9);
    }

    @Test
    void refusesADatagramLongerThanAnyPacket() {
        assertThat(icrc.verify(Datagrams.ipv4(noise(Packet.MAX_BYTES + 4)))).isEqualTo(Icrc.MISMATCH);
    }

    private int writeAndVerify(Datagram datagram, int ipId) {
        icrc.write(datagram, ipId);
        return icrc.verify(datagram);
    }

    private boolean survivesFlipping(Datagram datagram, int bit) {
        ByteBuffer bytes = datagram.buffer().bytes();
        byte original = bytes.get(bit / 8);
        bytes.put(bit / 8, (byte) (original ^ (1 << (bit % 8))));
        boolean accepted = icrc.verify(datagram) != Icrc.MISMATCH;
        bytes.put(bit / 8, original);
        return accepted;
    }

    private static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(length).nextBytes(bytes);
        return bytes;
    }
}

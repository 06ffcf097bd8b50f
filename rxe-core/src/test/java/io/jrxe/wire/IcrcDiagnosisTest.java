package io.jrxe.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Gid;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each mistake is made here from the bytes of an IPv4 packet, without the code under test. */
class IcrcDiagnosisTest {
    private static final int BTH = 28;
    private static final int[] VARIANT_BYTES = {1, 8, 10, 11, 26, 27, BTH + 4};

    static Stream<Arguments> mistakes() {
        return Stream.of(
                mistake("bytes swapped", packet -> Integer.reverseBytes(right(packet))),
                mistake("did not invert", packet -> ~right(packet)),
                mistake("bits reversed", packet -> Integer.reverse(right(packet))),
                mistake("left it zero", _ -> 0),
                mistake("eight bytes of ones", packet -> crc(new CRC32(), 0, with(packet, -1, VARIANT_BYTES))),
                mistake("CRC-32C", packet -> crc(new CRC32C(), 8, with(packet, -1, VARIANT_BYTES))),
                mistake("as zeros", packet -> crc(new CRC32(), 8, with(packet, 0, VARIANT_BYTES))),
                mistake("started the CRC from zero", IcrcDiagnosisTest::fromZero),
                mistake("pad bytes", packet -> right(Arrays.copyOf(packet, packet.length - 3))),
                mistake(
                        "IP and UDP headers",
                        packet -> crc(new CRC32(), 0, Arrays.copyOfRange(packet, BTH, packet.length))),
                mistake(
                        "did not take byte 4 of the BTH as",
                        packet -> crc(new CRC32(), 8, with(packet, -1, 1, 8, 10, 11, 26, 27))),
                mistake(
                        "did not take the TTL and the UDP checksum as",
                        packet -> crc(new CRC32(), 8, with(packet, -1, 1, 10, 11, BTH + 4))),
                mistake("for IP ID 0, but the header has 4660", packet -> right(with(packet, 0, 4, 5))),
                mistake("Don't Fragment clear, but the header has that flag set", packet -> right(with(packet, 0, 6))));
    }

    private static Arguments mistake(String words, ToIntFunction<byte[]> sender) {
        return Arguments.of(words, sender);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("mistakes")
    void namesTheMistake(String words, ToIntFunction<byte[]> sender) {
        Datagram datagram = sent(sender).withIpHeader();

        assertThat(new Icrc().verify(datagram)).isEqualTo(Icrc.MISMATCH);
        assertThat(IcrcDiagnosis.of(datagram).mistake()).contains(words);
    }

    @Test
    void showsBothValuesAsTheyReadOnTheWire() {
        Datagram good = sent(IcrcDiagnosisTest::right).withIpHeader();
        int onWire = good.buffer().bytes().getInt(good.start() + good.length() - 4);

        assertThat(new Icrc().verify(good)).isEqualTo(0x1234);
        assertThat(IcrcDiagnosis.of(sent(_ -> 0x04030201).withIpHeader()).describe())
                .startsWith("Expected ICRC 0x%08x, actual 0x01020304. No usual mistake".formatted(onWire));
    }

    @Test
    void findsSwappedBytesWhenASocketHidesTheId() {
        IcrcDiagnosis diagnosis = IcrcDiagnosis.of(sent(packet -> Integer.reverseBytes(right(packet))));

        assertThat(diagnosis.describe()).contains("(for IP ID 0)", "bytes swapped");
    }

    private static Datagram sent(ToIntFunction<byte[]> sender) {
        PacketBuffer payload = PacketBuffer.wrap(new byte[64]);
        int length = new PacketWriter()
                .begin(payload, 0, Opcode.RC_SEND_ONLY, 0x11, 7, 5)
                .payload(new byte[] {1, 2, 3, 4, 5})
                .length();
        Datagram datagram = new Datagram()
                .payload(payload, 0, length)
                .from(Gid.of(InetAddress.ofLiteral("192.0.2.1")), 49152)
                .to(Gid.of(InetAddress.ofLiteral("192.0.2.2")), 4791)
                .trafficClass(2);
        byte[] packet = IpHeader.wholePacket(datagram, 0x1234);
        int icrc = sender.applyAsInt(Arrays.copyOf(packet, packet.length - 4));
        ByteBuffer.wrap(packet).order(ByteOrder.LITTLE_ENDIAN).putInt(packet.length - 4, icrc);
        return datagram.payload(PacketBuffer.wrap(packet), BTH, length);
    }

    private static int right(byte[] packet) {
        return crc(new CRC32(), 8, with(packet, -1, VARIANT_BYTES));
    }

    private static int fromZero(byte[] packet) {
        byte[] masked = with(packet, -1, VARIANT_BYTES);
        int crc = 0;
        for (int i = -8; i < masked.length; i++) {
            crc ^= i < 0 ? 0xFF : masked[i] & 0xFF;
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc >>> 1) ^ (0xEDB8_8320 & -(crc & 1));
            }
        }
        return ~crc;
    }

    private static byte[] with(byte[] packet, int value, int... offsets) {
        byte[] copy = packet.clone();
        for (int offset : offsets) {
            copy[offset] = (byte) value;
        }
        return copy;
    }

    private static int crc(Checksum checksum, int leadingOnes, byte[] bytes) {
        for (int i = 0; i < leadingOnes; i++) {
            checksum.update(0xFF);
        }
        checksum.update(bytes);
        return (int) checksum.getValue();
    }
}

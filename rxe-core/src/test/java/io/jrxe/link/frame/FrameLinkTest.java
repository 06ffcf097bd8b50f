package io.jrxe.link.frame;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.LogLines;
import io.jrxe.Rxe;
import io.jrxe.config.Settings;
import io.jrxe.device.raw.ManualQps;
import io.jrxe.link.Eventually;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.EndpointOptions;
import io.jrxe.wire.IpHeader;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class FrameLinkTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final String MODEL_MAC = "525400000002";
    private static final String OWN_MAC = "0200c0000201";
    private static final String ARP_REQUEST =
            "ffffffffffff" + MODEL_MAC + "0806" + "0001080006040001" + MODEL_MAC + "c0000202" + "000000000000c0000201";

    /** A SEND of "ping" to QP 0x11 with PSN 1 and IP ID 1. */
    private static final String IP_AND_UDP =
            "4500003000014000" + "4011" + "0000" + "c0000202c0000201" + "c00012b7001c0000";

    private static final String SEND = "0400ffff000000118000000170696e67";

    @TempDir
    Path directory;

    @AutoClose
    private final LogLines log = new LogLines();

    @AutoClose
    private Device device;

    @AutoClose
    private SocketChannel model;

    private CompletionQueue cq;
    private QueuePair qp;

    private Settings.Builder settings(String address) {
        return Settings.builder().address(InetAddress.ofLiteral(address)).frames(directory.resolve("frames"));
    }

    private void start() throws IOException {
        device = Rxe.open(settings("192.0.2.1").strict(true).buildIsolated());
        ManualQps.fixNumbers(device, 0x11, 0xFFFF_FFFF);
        ProtectionDomain pd = device.allocatePd();
        cq = device.createCq(8);
        qp = pd.createQp(new QpSpec(QpType.RC, cq));
        qp.modify(new QpAttributes().state(QpState.INIT).access(Set.of()));
        qp.modify(new QpAttributes()
                .state(QpState.RTR)
                .addressVector(new AddressVector(Gid.of(InetAddress.ofLiteral("192.0.2.2"))))
                .pathMtu(Mtu.MTU_1024)
                .destinationQp(0x22)
                .receivePsn(1)
                .responderResources(1)
                .minRnrTimer(1));
        qp.postReceive(new ReceiveRequest()
                .add(pd.register(new byte[16], Access.LOCAL_WRITE).slice()));
        attach();
    }

    private void attach() throws IOException {
        model = SocketChannel.open(UnixDomainSocketAddress.of(directory.resolve("frames")));
    }

    private void send(byte[] frame) throws IOException {
        model.write(ByteBuffer.allocate(4 + frame.length)
                .putInt(frame.length)
                .put(frame)
                .flip());
    }

    private String receive() throws IOException {
        var in = new DataInputStream(Channels.newInputStream(model));
        return HEX.formatHex(in.readNBytes(in.readInt()));
    }

    /**
     * Builds the SEND's frame. {@code before} changes the IP packet ahead of its checksum and ICRC, {@code after}
     * behind.
     */
    private static byte[] frame(String ethernet, Consumer<ByteBuffer> before, Consumer<ByteBuffer> after) {
        ByteBuffer packet = ByteBuffer.wrap(HEX.parseHex(IP_AND_UDP + SEND + "00000000"));
        before.accept(packet);
        packet.putShort(10, IpHeader.checksum(packet, 0, 20, 0));
        byte[] masked = Arrays.copyOf(packet.array(), packet.capacity() - 4);
        IntStream.of(1, 8, 10, 11, 26, 27, 32).forEach(index -> masked[index] = -1);
        var crc = new CRC32();
        crc.update(HEX.parseHex("ff".repeat(8)));
        crc.update(masked);
        packet.putInt(masked.length, Integer.reverseBytes((int) crc.getValue()));
        after.accept(packet);
        return HEX.parseHex(ethernet + HEX.formatHex(packet.array()));
    }

    private static byte[] frame(Consumer<ByteBuffer> before, Consumer<ByteBuffer> after) {
        return frame(OWN_MAC + MODEL_MAC + "0800", before, after);
    }

    private static byte[] goodFrame() {
        return frame(_ -> {}, _ -> {});
    }

    @Test
    void answersArpAndPing() throws IOException {
        start();

        send(HEX.parseHex(ARP_REQUEST.replace("c0000201", "c0000209")));
        send(HEX.parseHex(ARP_REQUEST));
        send(HEX.parseHex(
                OWN_MAC + MODEL_MAC + "0800" + "4500001e000100004001f6dac0000202c0000201" + "08008f94000100016869"));

        assertThat(receive())
                .isEqualTo(MODEL_MAC + OWN_MAC + "0806" + "0001080006040002" + OWN_MAC + "c0000201" + MODEL_MAC
                        + "c0000202" + "00".repeat(18));
        assertThat(receive())
                .startsWith(MODEL_MAC + OWN_MAC + "0800" + "4500001e000100004001f6dac0000201c0000202"
                        + "00009794000100016869");
    }

    @Test
    void takesAFrameInPiecesWithAVlanTagAndAnFcsAndAnswersOnThatVlanFromTheMacThatWasAddressed() throws IOException {
        start();
        byte[] frame = frame("02aabbccddee" + MODEL_MAC + "810060050800", _ -> {}, _ -> {});

        for (byte each : ByteBuffer.allocate(8 + frame.length)
                .putInt(frame.length + 4)
                .put(frame)
                .array()) {
            model.write(ByteBuffer.wrap(new byte[] {each}));
        }

        assertThat(receive())
                .startsWith(MODEL_MAC + "02aabbccddee" + "810060050800" + "45020030")
                .contains("1100ffff0000002200000001" + "1f000001");
        assertThat(cq.take(Duration.ofSeconds(30)).length()).isEqualTo(4);
    }

    static List<Arguments> mistakes() {
        Consumer<ByteBuffer> nothing = _ -> {};
        return List.of(
                Arguments.of(
                        "bad_icrc",
                        "computed it for IP ID 1, but the header has 7",
                        frame(
                                nothing,
                                packet ->
                                        packet.putShort(4, (short) 7).putShort(10, (short) (packet.getShort(10) - 6)))),
                Arguments.of(
                        "bad_icrc",
                        "bytes swapped",
                        frame(nothing, packet -> packet.putInt(44, Integer.reverseBytes(packet.getInt(44))))),
                Arguments.of("clear_df", "JRXE_ACCEPT_CLEAR_DF=on", frame(packet -> packet.put(6, (byte) 0), nothing)),
                Arguments.of(
                        "bad_frame",
                        "Expected 0xb6b8, actual 0x0000",
                        frame(nothing, packet -> packet.putShort(10, (short) 0))),
                Arguments.of(
                        "bad_frame", "UDP port 49152", frame(packet -> packet.putShort(22, (short) 49152), nothing)),
                Arguments.of(
                        "bad_frame", "UDP length is 24", frame(packet -> packet.putShort(24, (short) 24), nothing)),
                Arguments.of(
                        "bad_frame", "UDP checksum, 0x0001", frame(packet -> packet.putShort(26, (short) 1), nothing)),
                Arguments.of("bad_frame", "It is for 192.0.2.9", frame(packet -> packet.put(19, (byte) 9), nothing)),
                Arguments.of("bad_frame", "fragment", frame(packet -> packet.put(6, (byte) 0x20), nothing)),
                Arguments.of("bad_frame", "starts with 0x46", frame(packet -> packet.put(0, (byte) 0x46), nothing)),
                Arguments.of("bad_frame", "IP total length", Arrays.copyOf(goodFrame(), 58)),
                Arguments.of("bad_frame", "0 bytes", new byte[0]),
                Arguments.of("bad_frame", "RoCEv1", frame(OWN_MAC + MODEL_MAC + "8915", nothing, nothing)),
                Arguments.of(
                        "bad_frame",
                        "no preamble",
                        frame("55555555555555d5" + OWN_MAC + MODEL_MAC + "0800", nothing, nothing)));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("mistakes")
    void aWrongFrameIsCountedAndExplainedAndTheNextOneIsTaken(String counter, String words, byte[] frame)
            throws IOException {
        start();

        send(frame);
        send(goodFrame());

        assertThat(receive()).contains("1100ffff");
        assertThat(device.counters()).containsEntry("drop_" + counter, 1L).containsEntry("rcvd_pkts", 1L);
        awaitLog(words);
    }

    private void awaitLog(String words) {
        Eventually.until(words, () -> !log.containing(words).isEmpty());
    }

    @Test
    void randomFramesHarmNothing() throws IOException {
        start();
        var random = new SplittableRandom(1);

        for (int i = 0; i < 3000; i++) {
            byte[] source = i % 8 == 0 ? HEX.parseHex(ARP_REQUEST.replace("c0000201", "c0000209")) : goodFrame();
            source[12 + random.nextInt(source.length - 12)] ^= (byte) random.nextInt(1, 256);
            send(Arrays.copyOf(source, random.nextInt(source.length)));
        }
        send(goodFrame());

        assertThat(cq.take(Duration.ofSeconds(30)).succeeded()).isTrue();
    }

    @Test
    void aLittleEndianLengthEndsTheConnectionWithTheCauseAndAnotherPeerCanAttach() throws IOException {
        start();

        model.write(ByteBuffer.wrap(HEX.parseHex("3e000000")));

        assertThat(model.read(ByteBuffer.allocate(1))).isEqualTo(-1);
        awaitLog("big-endian");
        model.close();
        attach();
        send(goodFrame());
        assertThat(receive()).contains("1100ffff");
    }

    @Test
    void twoDevicesConnectThroughTheCmAndMoveMoreThanTheSocketHolds() throws Exception {
        device = Rxe.open(settings("192.0.2.1").buildIsolated());
        byte[] message = new byte[4 << 20];
        new SplittableRandom(1).nextBytes(message);
        var address = new InetSocketAddress("192.0.2.1", 7471);
        var options = new EndpointOptions().maxMessageBytes(message.length);
        try (Device other = Rxe.open(settings("192.0.2.2").buildIsolated());
                var listener = Endpoint.listen(device, address, options)) {
            Endpoint client = Endpoint.beginConnect(other, address, options);
            Endpoint server = listener.accept(Duration.ofSeconds(30));

            client.send(message);

            assertThat(server.receive(Duration.ofSeconds(30))).isEqualTo(message);
        }
    }

    @Test
    void aSocketThatWasLeftBehindIsReplacedAndAnyOtherFileIsKept() throws IOException {
        Path path = directory.resolve("frames");
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(path))
                .close();
        start();
        device.close();
        assertThat(path).doesNotExist();

        Files.writeString(path, "notes");

        assertThatThrownBy(this::start).hasMessageContaining("another kind of file");
        assertThat(path).hasContent("notes");
    }

    @Test
    void aDeviceOnFramesNeedsAnIpv4Address() {
        assertThatThrownBy(() -> Rxe.open(settings("fd00::1").buildIsolated())).hasMessageContaining("JRXE_ADDRESS");
    }
}

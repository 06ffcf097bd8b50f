package io.jrxe.wire.cm;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Gid;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CmMessageTest {
    // What two Linux 6.12 devices sent each other, without the zeros at the end.
    private static final String REQ = "010702030000000000000002ade713d50010000000000000"
            + "d513e7ad000000000000000001061d2f505400fffe47910300000000000000000000148000000080000000a0685262a7ffff57f0"
            + "ffffffff00000000000000000000ffffc633640300000000000000000000ffffc63364024073b00000400088"
            + "00".repeat(44)
            + "0040a474000000000000000000000000c6336403000000000000000000000000c6336402";
    private static final String REP = "010702030000000000000002ade713d50013000000000000"
            + "e8cac302d513e7ad000000000000130000000000bddbbf00808078e0505400fffe479102";
    private static final String RTU = "010702030000000000000002ade713d50014000000000000d513e7ade8cac302";
    private static final String DREQ = "010702030000000000000002ade713d50015000000000000d513e7ade8cac302000013";
    private static final String DREP = "01070203000000000000000202c3cae80016000000000000d513e7ade8cac302";
    private static final String REJ = "010702030000000000000002ade713d4001200000000000000000000d413e7ad00000008";
    private static final String SIDR_REQ = "010702030000000000000002ade713d20017000000000000"
            + "d213e7adffff00000000000001111c060040ce14000000000000000000000000c6336403000000000000000000000000c6336402";
    private static final String SIDR_REP =
            "010702030000000000000002ade713d20018000000000000" + "d213e7ad00000000000014000000000001111c0601234567";

    private static final Gid SERVER = gid("198.51.100.2");
    private static final Gid CLIENT = gid("198.51.100.3");

    @Test
    void kernelMessagesEncodeToTheBytesThatTheyCameFrom() {
        for (String hex : List.of(REQ, REP, RTU, DREQ, DREP, REJ, SIDR_REQ, SIDR_REP)) {
            assertThat(parse(hex).encode()).isEqualTo(mad(hex));
        }
    }

    @Test
    void kernelRequestHasLinuxDefaults() {
        var req = (Req) parse(REQ);
        assertThat(req.service()).isEqualTo(ServiceId.of(PortSpace.TCP, 7471));
        assertThat(req.qpParams())
                .isEqualTo(new QpParams(0x505400fffe479103L, 0x14, 0x685262, 128, 128, 7, false, false));
        assertThat(req.primaryPath()).isEqualTo(new Req.PrimaryPath(CLIENT, SERVER, 5, 0x4073b, 0, 64, 17));
        assertThat(req.timeouts()).isEqualTo(new Req.CmTimeouts(20, 20, 15));
        assertThat(req.retryCount()).isEqualTo(7);
        assertThat(AddressHeader.parse(req.privateData())).isEqualTo(new AddressHeader(CLIENT, 0xa474, SERVER));
    }

    @Test
    void kernelResponsesCarryTheirQpsAndReasons() {
        assertThat(((Rep) parse(REP)).qpParams())
                .isEqualTo(new QpParams(0x505400fffe479102L, 0x13, 0xbddbbf, 128, 128, 7, false, false));
        assertThat(((Dreq) parse(DREQ)).remoteQpNumber()).isEqualTo(0x13);
        assertThat(parse(REJ)).hasToString("REJ 8 (nothing listens on the port)");
        var sidrRep = (SidrRep) parse(SIDR_REP);
        assertThat(List.of(sidrRep.qpNumber(), sidrRep.qKey())).containsExactly(0x14, SidrRep.UD_Q_KEY);
        assertThat(sidrRep.service()).isEqualTo(ServiceId.of(PortSpace.UDP, 7174));
    }

    @Test
    void anyBodyParsesAndKeepsItsValuesThroughEncoding() {
        var random = new Random(1);
        for (CmMessage.Kind kind : CmMessage.Kind.values()) {
            for (int run = 0; run < 100; run++) {
                byte[] bytes = new byte[CmMessage.BYTES];
                random.nextBytes(bytes);
                ByteBuffer.wrap(bytes).putInt(0, 0x01070203).putChar(16, (char) kind.attributeId());
                CmMessage message = CmMessage.parse(bytes);
                assertThat(message.kind()).isEqualTo(kind);
                assertThat(CmMessage.parse(message.encode())).isEqualTo(message);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 16, 17})
    void foreignVersionClassMethodOrAttributeIsNoMessage(int offset) {
        byte[] bytes = mad(RTU);
        bytes[offset] ^= 0x20;
        assertThat(CmMessage.parse(bytes)).isNull();
    }

    @Test
    void shortDatagramIsNoMessage() {
        assertThat(CmMessage.parse(HexFormat.of().parseHex(RTU))).isNull();
    }

    @ParameterizedTest
    @CsvSource({"10.0.0.1, 224.1.2.3", "fd47::1, ::1"})
    void addressHeaderPrecedesTheApplicationsData(String source, String destination) {
        var header = new AddressHeader(gid(source), 65535, gid(destination));
        Bytes data = Bytes.of(new byte[] {1, 2, 3});
        assertThat(AddressHeader.parse(header.followedBy(data))).isEqualTo(header);
        assertThat(AddressHeader.strip(header.followedBy(data))).isEqualTo(data);
        assertThat(AddressHeader.parse(Bytes.NONE.paddedTo(92))).isNull();
    }

    private static CmMessage parse(String hex) {
        return CmMessage.parse(mad(hex));
    }

    private static byte[] mad(String hex) {
        return Arrays.copyOf(HexFormat.of().parseHex(hex), CmMessage.BYTES);
    }

    private static Gid gid(String address) {
        return Gid.of(InetAddress.ofLiteral(address));
    }
}

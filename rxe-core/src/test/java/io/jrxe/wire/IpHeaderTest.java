package io.jrxe.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class IpHeaderTest {
    @Test
    void rebuildsAnIpv4HeaderWithItsChecksum() {
        assertThat(rebuilt(Datagrams.ipv4(Datagrams.ping()).trafficClass(0x6A), 0xABCD))
                .isEqualTo("456a0030" + "abcd4000" + "40110a82" + "c0000201" + "c0000202");
    }

    @Test
    void rebuildsAnIpv6Header() {
        assertThat(rebuilt(Datagrams.ipv6(Datagrams.ping()).trafficClass(0x6A), 0))
                .isEqualTo("66a00000" + "001c1140" + "20010db8000000000000000000000001"
                        + "20010db8000000000000000000000002");
    }

    private static String rebuilt(Datagram datagram, int ipId) {
        ByteBuffer target = ByteBuffer.allocate(3 + IpHeader.bytes(datagram));
        IpHeader.write(datagram, ipId, target, 3);
        return HexFormat.of().formatHex(target.array(), 3, target.capacity());
    }
}

package io.jrxe.interop.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.QpType;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** rxe sends no UDP checksum, which on IPv6 only the {@code linux} link can accept. */
@ParameterizedClass(name = "{0}")
@MethodSource("io.jrxe.interop.lab.Roles#onLinuxLink")
class Ipv6IT extends VerbsTestBase {
    @Test
    void payloadsArriveIntact() {
        setup.ipv6 = true;
        connect(QpType.RC);
        IntStream.of(1, 100_001).forEach(this::sendWriteAndRead);
    }

    @Test
    void aDatagramArrivesBehindItsIpv6Header() {
        setup.ipv6 = true;
        connect(QpType.UD);
        byte[] header = transferDatagram(101);
        assertThat(header[0] >> 4).as("the IP version").isEqualTo(6);
        assertThat(ByteBuffer.wrap(header).getShort(4)).as("the payload length").isEqualTo((short)
                (8 + 12 + 8 + 4 + 104 + 4));
    }
}

package io.jrxe.interop.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** UC and UD. */
@ParameterizedClass(name = "{0}")
@MethodSource("io.jrxe.interop.lab.Roles#withControl")
class UnreliableIT extends VerbsTestBase {
    @Test
    void ucSendsArriveIntact() {
        connect(QpType.UC);
        IntStream.of(0, 1, 1024, 1025, 30_001).forEach(length -> transfer(Operation.SEND, length));
    }

    @Test
    void ucWritesArriveIntactBeforeTheirImmediate() {
        connect(QpType.UC);
        byte[] payload = requester.fill(0, 9000, 1);
        responder.postReceive(1, 20_000, 8);

        requester.post(new SendRequest().write(responder.at(0)), 0, 5000);
        requester.post(new SendRequest().write(responder.at(5000)).immediate(77), 5000, 4000);

        assertThat(responder.completes(Operation.RECEIVE_WRITE_IMMEDIATE).immediate())
                .hasValue(77);
        responder.assertContent(0, payload);
    }

    @Test
    void aUcWriteWithAWrongKeyIsDroppedAndTheConnectionLivesOn() {
        connect(QpType.UC);
        requester.fill(0, 100, 1);

        requester.post(new SendRequest().write(responder.address(50_000), responder.key() ^ 1), 0, 100);
        requester.completes(Operation.WRITE);

        transfer(Operation.SEND, 10);
        responder.assertContent(50_000, new byte[100]);
    }

    @Test
    void datagramsArriveBehindTheirIpv4Header() {
        connect(QpType.UD);
        IntStream.of(0, 1, 4096).forEach(this::transferDatagram);

        ByteBuffer header = ByteBuffer.wrap(transferDatagram(101));
        assertThat(header.get(20)).as("the version and header length").isEqualTo((byte) 0x45);
        assertThat(header.getShort(22)).as("the total length").isEqualTo((short) (20 + 8 + 12 + 8 + 4 + 104 + 4));
        if (roles.client() != roles.server()) { // rxe leaves the checksum out of what it sends to itself.
            int sum = IntStream.range(10, 20)
                    .map(word -> header.getChar(2 * word))
                    .sum();
            assertThat(sum % 0xFFFF)
                    .as("the header checksum, which libibverbs verifies")
                    .isZero();
        }
    }

    @Test
    void aDatagramWithAWrongQKeyIsDropped() {
        connect(QpType.UD);
        Gid destination = responder.adapter().gid();

        requester
                .adapter()
                .postDatagram(requester.qp(), new SendRequest(), destination, responder.qp(), AdapterQpSetup.Q_KEY + 1);
        requester.completes(Operation.SEND);

        transferDatagram(10);
    }
}

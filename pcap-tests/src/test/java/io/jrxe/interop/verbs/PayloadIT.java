package io.jrxe.interop.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** SEND, WRITE and READ on RC, compared byte for byte. */
@ParameterizedClass(name = "{0}")
@MethodSource("io.jrxe.interop.lab.Roles#withControl")
class PayloadIT extends VerbsTestBase {
    @Test
    void lengthsAroundEveryMtuArriveIntact() {
        for (Mtu mtu : Mtu.values()) {
            setup.requesterMtu = setup.responderMtu = mtu;
            connect(QpType.RC);
            IntStream.of(mtu.bytes() - 1, mtu.bytes(), mtu.bytes() + 1, 3 * mtu.bytes() + 2)
                    .forEach(this::sendWriteAndRead);
        }
    }

    @Test
    void emptyAndPaddedMessagesArriveIntact() {
        connect(QpType.RC);
        IntStream.rangeClosed(0, 4).forEach(this::sendWriteAndRead);
    }

    @Test
    void megabytesArriveIntactThroughAnOrdinarySocketBuffer() {
        lab.set("receive_buffer", 212_992);
        setup.memoryBytes = 4 << 20;
        setup.requesterMtu = setup.responderMtu = Mtu.MTU_4096;
        connect(QpType.RC);
        sendWriteAndRead((3 << 20) + 1);
    }

    @Test
    void aMessageIsGatheredAndScatteredAcrossPacketBoundaries() {
        connect(QpType.RC);
        byte[] payload = requester.fill(0, 5000, 1);
        var receive = new ReceiveRequest();
        responder.withBuffer(receive, 30_000, 1023);
        responder.withBuffer(receive, 20_000, 2);
        responder.withBuffer(receive, 10_000, 4000);
        responder.adapter().post(responder.qp(), receive);

        var send = new SendRequest();
        requester.withBuffer(send, 0, 1);
        requester.withBuffer(send, 1, 2500);
        requester.post(send, 2501, 2499);

        requester.completes(Operation.SEND);
        assertThat(responder.completes(Operation.RECEIVE).length()).isEqualTo(5000);
        responder.assertContent(30_000, Arrays.copyOfRange(payload, 0, 1023));
        responder.assertContent(20_000, Arrays.copyOfRange(payload, 1023, 1025));
        responder.assertContent(10_000, Arrays.copyOfRange(payload, 1025, 5000));
    }

    @Test
    void inlineDataArrives() {
        connect(QpType.RC);
        byte[] greeting = "hello world".getBytes(StandardCharsets.US_ASCII);
        responder.postReceive(1, 0, 64);

        requester.post(new SendRequest().addInline(greeting));

        assertThat(responder.completes(Operation.RECEIVE).length()).isEqualTo(greeting.length);
        responder.assertContent(0, greeting);
    }

    @Test
    void immediatesArriveWithMessagesOfNoneOneAndSeveralPackets() {
        connect(QpType.RC);
        for (int length : new int[] {0, 100, 3000}) {
            byte[] payload = requester.fill(0, length, length);
            responder.postReceive(1, 0, 4096);
            responder.postReceive(2, 20_000, 8);

            requester.post(new SendRequest().immediate(0x8102_0304).solicited(true), 0, length);
            requester.post(new SendRequest().write(responder.at(10_000)).immediate(0x0506_07F8), 0, length);

            assertThat(responder.completes(Operation.RECEIVE))
                    .returns(OptionalInt.of(0x8102_0304), AdapterCompletion::immediate)
                    .returns((long) length, AdapterCompletion::length);
            assertThat(responder.completes(Operation.RECEIVE_WRITE_IMMEDIATE))
                    .returns(OptionalInt.of(0x0506_07F8), AdapterCompletion::immediate)
                    .returns((long) length, AdapterCompletion::length);
            requester.completes(Operation.SEND);
            requester.completes(Operation.WRITE);
            responder.assertContent(0, payload);
            responder.assertContent(10_000, payload);
            responder.assertContent(20_000, new byte[8]);
        }
    }

    @Test
    void aFencedWriteWaitsForTheReadBeforeIt() {
        connect(QpType.RC);
        byte[] old = responder.fill(0, 60_000, 1);
        byte[] replacement = requester.fill(64_000, 1000, 2);

        requester.post(new SendRequest().read(responder.at(0)), 0, 60_000);
        requester.post(new SendRequest().write(responder.at(59_000)).fenced(true), 64_000, 1000);

        requester.completes(Operation.READ);
        requester.completes(Operation.WRITE);
        requester.assertContent(0, old);
        responder.assertContent(59_000, replacement);
    }

    @Test
    void queuePairsTakeSharedReceivesInTurn() {
        setup.responderUsesSrq = true;
        List<AdapterQpSetup.Pair> pairs = List.of(setup.connect(QpType.RC), setup.connect(QpType.RC));
        IntStream.range(0, 4).forEach(id -> pairs.getFirst().responder().postReceive(id, id * 4096L, 4096));

        for (int id = 0; id < 4; id++) {
            AdapterQpSetup.Pair pair = pairs.get(id % 2);
            byte[] payload = pair.requester().fill(0, 3000, id);
            pair.requester().post(new SendRequest(), 0, 3000);

            pair.requester().completes(Operation.SEND);
            assertThat(pair.responder().completes(Operation.RECEIVE))
                    .returns((long) id, AdapterCompletion::id)
                    .returns(pair.responder().qp(), AdapterCompletion::qpNumber);
            pair.responder().assertContent(id * 4096L, payload);
        }
    }
}

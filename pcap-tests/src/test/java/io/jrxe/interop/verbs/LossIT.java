package io.jrxe.interop.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.RdmaStack;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** RC on a wire that loses, reorders and duplicates, in jrxe's adaptive and strict modes of recovery. */
@ParameterizedClass(name = "{0}")
@MethodSource("io.jrxe.interop.lab.Roles#all")
class LossIT extends VerbsTestBase {
    private static final int REQUESTS = 120;
    private static final int SLOT_BYTES = 6000;
    private static final int COUNTER = REQUESTS * SLOT_BYTES;
    private static final List<Operation> MIX =
            List.of(Operation.SEND, Operation.WRITE, Operation.READ, Operation.FETCH_AND_ADD);

    @ParameterizedTest(name = "strict={0}")
    @ValueSource(booleans = {false, true})
    void everythingArrivesIntactOnceAndInOrder(boolean strict) {
        lab.set("strict", strict);
        lab.impairWire(KernelLab.LOSS_PERCENT);
        setup.memoryBytes = 3 << 20;
        // rxe notices a lost READ response only by its timeout. A short one is safe there, since its retries never run
        // out.
        setup.ackTimeout = roles.client() == RdmaStack.KERNEL ? 13 : 16;
        setup.requesterMtu = setup.responderMtu = Mtu.MTU_4096;
        connect(QpType.RC);
        sendWriteAndRead((2 << 20) + 1);

        setup.requesterMtu = setup.responderMtu = Mtu.MTU_1024;
        setup.readDepth = 4;
        connect(QpType.RC);
        runMixedRequests();

        assertThat(lab.packetsLost()).isPositive();
    }

    @Test
    void eightQpsIntoOneDeviceAllFinish() {
        int qps = 8;
        int bytes = 256 << 10;
        lab.impairWire(KernelLab.LOSS_PERCENT);
        setup.memoryBytes = qps * bytes;
        setup.ackTimeout = roles.client() == RdmaStack.KERNEL ? 14 : 16;
        setup.requesterMtu = setup.responderMtu = Mtu.MTU_4096;
        List<AdapterQp> senders = new ArrayList<>();
        for (int i = 0; i < qps; i++) {
            connect(QpType.RC);
            senders.add(requester);
        }
        byte[] payload = requester.fill(0, qps * bytes, 1);

        for (int i = 0; i < qps; i++) {
            long offset = (long) i * bytes;
            senders.get(i).post(new SendRequest().id(i).write(responder.at(offset)), offset, bytes);
        }

        assertThat(Stream.generate(() -> requester.completes(Operation.WRITE).id())
                        .limit(qps))
                .doesNotHaveDuplicates();
        responder.assertContent(0, payload);
        assertThat(lab.packetsLost()).isPositive();
    }

    /** Keeps many requests of all kinds in flight, each on a slot of its own, and models both memories. */
    private void runMixedRequests() {
        var random = new SplittableRandom(1);
        byte[] ours = requester.fill(0, COUNTER, 1);
        byte[] theirs = responder.fill(0, COUNTER, 2);
        responder.setNumber(COUNTER, 0);
        List<SendRequest> requests = new ArrayList<>();
        long additions = 0;
        for (int id = 0; id < REQUESTS; id++) {
            int slot = id * SLOT_BYTES;
            Operation operation = MIX.get(random.nextInt(MIX.size()));
            int length = operation == Operation.FETCH_AND_ADD ? Long.BYTES : random.nextInt(1, SLOT_BYTES);
            SendRequest request = requester.withBuffer(new SendRequest().id(id), slot, length);
            switch (operation) {
                case SEND -> {
                    responder.postReceive(id, slot, SLOT_BYTES);
                    System.arraycopy(ours, slot, theirs, slot, length);
                }
                case WRITE -> {
                    request.write(responder.at(slot));
                    System.arraycopy(ours, slot, theirs, slot, length);
                }
                case READ -> {
                    request.read(responder.at(slot));
                    System.arraycopy(theirs, slot, ours, slot, length);
                }
                default -> {
                    request.fetchAndAdd(responder.address(COUNTER), responder.key(), 1);
                    ByteBuffer.wrap(ours).order(ByteOrder.nativeOrder()).putLong(slot, additions++);
                }
            }
            requests.add(request);
        }
        responder.postReceive(REQUESTS, 0, SLOT_BYTES); // Bait: a SEND delivered twice would take it.

        requests.forEach(requester::post);

        for (SendRequest request : requests) {
            assertThat(requester.completes(request.operation()).id()).isEqualTo(request.id());
            if (request.operation() == Operation.SEND) {
                assertThat(responder.completes(Operation.RECEIVE))
                        .returns(request.id(), AdapterCompletion::id)
                        .returns(request.entryLength(0), AdapterCompletion::length);
            }
        }
        assertThat(responder.adapter().poll()).isEmpty();
        assertThat(responder.number(COUNTER)).isEqualTo(additions);
        requester.assertContent(0, ours);
        responder.assertContent(0, theirs);
    }
}

package io.jrxe.interop.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.Roles;
import io.jrxe.verbs.Grh;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import java.lang.foreign.MemorySegment;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;

/** What the tests of single verbs share. A subclass is run once for each of the {@link Roles} that it names. */
abstract class VerbsTestBase {
    @RegisterExtension
    final KernelLab lab = new KernelLab();

    @Parameter
    Roles roles;

    AdapterQpSetup setup;
    AdapterQp requester;
    AdapterQp responder;

    private long seed;

    @BeforeEach
    void prepare() {
        setup = new AdapterQpSetup(lab, roles);
        lab.reportOnFailure(() -> "---- roles: " + roles);
    }

    void connect(QpType type) {
        AdapterQpSetup.Pair pair = setup.connect(type);
        requester = pair.requester();
        responder = pair.responder();
    }

    /** Moves new bytes between odd addresses, and checks them, their neighbours and the completions. */
    void transfer(Operation operation, int length) {
        AdapterQp source = operation == Operation.READ ? responder : requester;
        AdapterQp sink = operation == Operation.READ ? requester : responder;
        byte[] payload = source.fill(3, length, ++seed);
        byte[] expected = sink.fill(0, length + 8, ++seed);
        System.arraycopy(payload, 0, expected, 3, length);

        var request = new SendRequest().id(seed);
        switch (operation) {
            case SEND -> responder.postReceive(seed, 3, length + 5L);
            case WRITE -> request.write(responder.at(3));
            case READ -> request.read(responder.at(3));
            default -> throw new IllegalArgumentException(operation + " moves no payload");
        }
        requester.post(length == 0 ? request : requester.withBuffer(request, 3, length));

        assertThat(requester.completes(operation).id()).isEqualTo(seed);
        if (operation == Operation.SEND) {
            AdapterCompletion received = responder.completes(Operation.RECEIVE);
            assertThat(received.id()).isEqualTo(seed);
            assertThat(received.length()).isEqualTo(length);
        }
        sink.assertContent(0, expected);
    }

    /** Sends new bytes on UD, checks all that the receiver learns, and returns the 40 bytes before the payload. */
    byte[] transferDatagram(int length) {
        byte[] payload = requester.fill(0, length, ++seed);
        responder.postReceive(seed, 0, (long) Grh.BYTES + length);
        SendRequest request = requester.withBuffer(new SendRequest().immediate(length), 0, length);
        requester
                .adapter()
                .postDatagram(requester.qp(), request, responder.adapter().gid(), responder.qp(), AdapterQpSetup.Q_KEY);

        requester.completes(Operation.SEND);
        assertThat(responder.completes(Operation.RECEIVE))
                .returns((long) Grh.BYTES + length, AdapterCompletion::length)
                .returns(requester.qp(), AdapterCompletion::sourceQpNumber)
                .returns(OptionalInt.of(length), AdapterCompletion::immediate);
        responder.assertContent(Grh.BYTES, payload);
        byte[] header = responder.adapter().load(0, Grh.BYTES);
        assertThat(Grh.source(MemorySegment.ofArray(header)))
                .isEqualTo(requester.adapter().gid());
        assertThat(Grh.destination(MemorySegment.ofArray(header)))
                .isEqualTo(responder.adapter().gid());
        return header;
    }

    void sendWriteAndRead(int length) {
        Stream.of(Operation.SEND, Operation.WRITE, Operation.READ).forEach(operation -> transfer(operation, length));
    }
}

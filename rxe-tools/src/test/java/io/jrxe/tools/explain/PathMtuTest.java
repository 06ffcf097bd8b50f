package io.jrxe.tools.explain;

import static io.jrxe.tools.explain.CaptureBuilder.A_TO_B;
import static io.jrxe.tools.explain.CaptureBuilder.B_TO_A;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.explain.analysis.Finding;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Syndrome;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A path that drops long packets, seen before and after its narrow link. */
class PathMtuTest {
    private final CaptureBuilder packets = new CaptureBuilder();

    @Test
    void longWritesBeforeTheNarrowLink() throws IOException {
        packets.send(A_TO_B, 1).ack(B_TO_A, 1).exhaustRetries(it -> it.packet(A_TO_B, Opcode.RC_WRITE_ONLY, 2, 4096));

        assertThat(packets.verdict(Finding.TOO_BIG).headline())
                .isEqualTo("path MTU probably too large: packets of 4,128 bytes do not reach 192.0.2.2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void longSendsAfterTheNarrowLink(boolean handshake) throws IOException {
        (handshake ? packets.connect(1) : packets).packet(A_TO_B, Opcode.RC_SEND_LAST, 102, 100);
        packets.respond(B_TO_A, 100, Syndrome.NAK_SEQUENCE);
        packets.exhaustRetries(it -> it.packet(A_TO_B, Opcode.RC_SEND_LAST, 102, 100));

        assertThat(packets.verdict(Finding.TOO_BIG).headline())
                .isEqualTo("path MTU too large: long packets do not reach 192.0.2.2");
    }

    @Test
    void messageEndsAloneShowItWithoutResends() throws IOException {
        packets.packet(A_TO_B, Opcode.RC_WRITE_LAST, 102, 100).respond(B_TO_A, 100, Syndrome.NAK_SEQUENCE);
        IntStream.of(105, 108).forEach(psn -> packets.packet(A_TO_B, Opcode.RC_WRITE_LAST, psn, 100));

        assertThat(packets.verdict(Finding.TOO_BIG).headline()).contains("probably");
    }

    @Test
    void longReadResponsesBeforeTheNarrowLink() throws IOException {
        packets.exhaustRetries(it -> it.readRequest(A_TO_B, 1, 20_000).readResponses(B_TO_A, 1, 20_000, 4096));
        assertThat(packets.verdict(Finding.TOO_BIG).headline())
                .isEqualTo("path MTU probably too large: long READ responses do not reach 192.0.2.1");

        packets.send(B_TO_A, 7).ack(A_TO_B, 7);
        assertThat(packets.verdict(Finding.TOO_BIG).headline()).startsWith("path MTU too large");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void longReadResponsesAfterTheNarrowLink(boolean shortEndArrives) throws IOException {
        packets.send(A_TO_B, 1).ack(B_TO_A, 1).exhaustRetries(it -> {
            it.readRequest(A_TO_B, 2, shortEndArrives ? 8292 : 8192);
            if (shortEndArrives) {
                it.packet(B_TO_A, Opcode.RC_READ_RESPONSE_LAST, 4, 100);
            }
        });

        assertThat(packets.verdict(Finding.TOO_BIG).headline()).endsWith("long READ responses do not reach 192.0.2.1");
    }

    @Test
    void aPathNarrowerThanEthernet() throws IOException {
        packets.connect(1).exhaustRetries(it -> it.packet(A_TO_B, Opcode.RC_SEND_ONLY, 100, 1024));
        packets.send(B_TO_A, 500).ack(A_TO_B, 500);

        assertThat(packets.verdict(Finding.TOO_BIG).remedy()).contains("smallest link or tunnel");
    }

    @Test
    void aPeerThatDiesInAStreamOfLongPacketsIsNoMtuProblem() throws IOException {
        IntStream.of(1, 2).forEach(psn -> packets.packet(A_TO_B, Opcode.RC_SEND_ONLY, psn, 4096));
        packets.ack(B_TO_A, 1).exhaustRetries(it -> it.packet(A_TO_B, Opcode.RC_SEND_ONLY, 2, 4096));

        assertThat(packets.verdict(Finding.PEER_GONE).headline()).startsWith("peer died");
    }

    @Test
    void longResponsesThatUsedToArriveAreBlocked() throws IOException {
        packets.readRequest(A_TO_B, 1, 8192).readResponses(B_TO_A, 1, 8192, 4096);
        packets.exhaustRetries(it -> it.readRequest(A_TO_B, 3, 8192).readResponses(B_TO_A, 3, 8192, 4096));

        assertThat(packets.verdict(Finding.BLOCKED).headline()).endsWith("no longer reach 192.0.2.1");
    }

    @Test
    void ifNothingIsEverAnsweredTheLengthIsOneOfTheCauses() throws IOException {
        packets.exhaustRetries(it -> it.packet(A_TO_B, Opcode.RC_SEND_ONLY, 1, 4096));

        assertThat(packets.verdict(Finding.NO_ANSWER).headline()).endsWith("or packets too big for the path");
    }
}

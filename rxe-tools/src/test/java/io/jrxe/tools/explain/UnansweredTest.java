package io.jrxe.tools.explain;

import static io.jrxe.tools.explain.CaptureBuilder.A;
import static io.jrxe.tools.explain.CaptureBuilder.A_TO_B;
import static io.jrxe.tools.explain.CaptureBuilder.B;
import static io.jrxe.tools.explain.CaptureBuilder.B_TO_A;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.explain.CaptureBuilder.QpFlow;
import io.jrxe.tools.explain.analysis.Finding;
import io.jrxe.tools.explain.analysis.Verdict;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.cm.Bytes;
import io.jrxe.wire.cm.Drep;
import io.jrxe.wire.cm.Dreq;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Requests without an answer are never clean or recovered. */
class UnansweredTest {
    private final CaptureBuilder packets = new CaptureBuilder();

    @Test
    void aRequestIsInFlightUntilItsAnswerIsOverdue() throws IOException {
        packets.send(A_TO_B, 1).ack(B_TO_A, 1).send(A_TO_B, 2).pause(50).tcp(A, B);
        assertThat(packets.verdict(Finding.IN_FLIGHT).headline()).endsWith("ends before an answer to PSN 2");

        packets.pause(50).tcp(A, B);
        assertThat(packets.verdict(Finding.UNFINISHED).headline()).endsWith("never answered PSN 2");
    }

    @Test
    void anAckOfPsnsThatWereNotSentAnswersNeitherTheirRequestsNorAResend() throws IOException {
        packets.send(A_TO_B, 1)
                .ack(B_TO_A, 2)
                .pause(1)
                .send(A_TO_B, 2)
                .pause(500)
                .tcp(A, B);
        assertThat(packets.verdict(Finding.UNFINISHED).headline()).endsWith("never answered PSN 2");

        packets.ack(B_TO_A, 5000).pause(1).send(A_TO_B, 2);
        assertThat(packets.explain().verdict().finding()).isNotIn(Finding.CLEAN, Finding.RECOVERED);
    }

    @Test
    void aResponderThatAcknowledgesTheNextPsnHasNotRecovered() throws IOException {
        IntStream.range(0, 8).forEach(_ -> packets.pause(67).send(A_TO_B, 1).ack(B_TO_A, 2));

        assertThat(packets.verdict(Finding.WRONG_PSN).headline()).endsWith("answers for 2");
    }

    @ParameterizedTest
    @CsvSource({"RC_WRITE_ONLY,16", "RC_READ_REQUEST,0", "RC_SEND_ONLY,20"})
    void anOldAckDoesNotAnswerAnotherRequestWithItsPsn(Opcode opcode, int bytes) throws IOException {
        IntStream.range(0, 5)
                .forEach(psn ->
                        packets.packet(A_TO_B, Opcode.RC_SEND_ONLY, psn, 16).ack(B_TO_A, psn));
        packets.pause(10).packet(A_TO_B, opcode, 1, bytes).ack(B_TO_A, 4);

        assertThat(packets.verdict(Finding.UNFINISHED).headline()).contains("PSN 1 was used again");
    }

    @ParameterizedTest
    @CsvSource({
        "RC_READ_REQUEST, RC_READ_RESPONSE_ONLY, 8, 0x1f, asked for 200",
        "RC_READ_REQUEST, RC_READ_RESPONSE_ONLY, 200, 0x62, access error",
        "RC_READ_REQUEST, RC_ATOMIC_ACK, 0, 0x1f, does not answer RC_READ_REQUEST",
        "RC_FETCH_AND_ADD, RC_READ_RESPONSE_ONLY, 8, 0x1f, does not answer RC_FETCH_AND_ADD"
    })
    void aResponseThatDoesNotFitIsNoAnswer(Opcode request, Opcode response, int bytes, int syndrome, String evidence)
            throws IOException {
        if (request == Opcode.RC_READ_REQUEST) {
            packets.readRequest(A_TO_B, 1, 200);
        } else {
            packets.packet(A_TO_B, request, 1, 0);
        }
        packets.write(B_TO_A, response, 1, bytes, writer -> writer.aeth(syndrome, 1));

        assertThat(packets.verdict(Finding.UNFINISHED).evidence()).contains(evidence);
    }

    @Test
    void newRequestsDoNotRestartTheWait() throws IOException {
        IntStream.range(1, 5).forEach(psn -> packets.pause(60).send(A_TO_B, psn));

        assertThat(packets.verdict(Finding.UNFINISHED).evidence()).contains("180 ms", "one direction only");
    }

    @Test
    void aRequestWithoutAckReqIsNotOwedAnAnswer() throws IOException {
        packets.connect(1).write(A_TO_B, Opcode.RC_SEND_ONLY, 100, 16, writer -> writer.ackRequested(false));
        packets.verdict(Finding.IN_FLIGHT);

        packets.pause(500).tcp(A, B);
        assertThat(packets.verdict(Finding.UNFINISHED).headline()).endsWith("PSN 100, which did not ask for an ACK");
    }

    @Test
    void aDisconnectDoesNotAnswerARequest() throws IOException {
        packets.connect(1).send(A_TO_B, 100);
        packets.cm(A, B, new Dreq(9, 1, -1, 0xB, Bytes.NONE)).cm(B, A, new Drep(9, -1, 1, Bytes.NONE));

        assertThat(packets.verdict(Finding.UNFINISHED).evidence()).contains("closed without an answer");
    }

    @Test
    void aLaterAckDoesNotAnswerARead() throws IOException {
        packets.readRequest(A_TO_B, 1, 64).send(A_TO_B, 2).ack(B_TO_A, 2);
        packets.pause(200).send(A_TO_B, 3).ack(B_TO_A, 3);

        assertThat(packets.verdict(Finding.UNFINISHED).headline()).endsWith("never answered PSN 1");
    }

    @Test
    void halfOfAReadsResponsesIsNoAnswer() throws IOException {
        packets.readRequest(A_TO_B, 1, 2048).packet(B_TO_A, Opcode.RC_READ_RESPONSE_FIRST, 1, 1024);

        assertThat(packets.verdict(Finding.IN_FLIGHT).headline()).endsWith("PSN 2");
    }

    @Test
    void aNakThatIsIgnoredIsNoRecovery() throws IOException {
        packets.send(A_TO_B, 1)
                .send(A_TO_B, 3)
                .respond(B_TO_A, 2, Syndrome.NAK_SEQUENCE)
                .pause(200)
                .tcp(A, B);

        assertThat(packets.verdict(Finding.UNFINISHED).evidence()).contains("sequence NAK");
    }

    @Test
    void aRequestBeforeAResetOfTheQpStaysUnanswered() throws IOException {
        packets.send(A_TO_B, 1)
                .ack(B_TO_A, 1)
                .send(A_TO_B, 2)
                .send(A_TO_B, 5_000_000)
                .ack(B_TO_A, 5_000_000);

        assertThat(packets.verdict(Finding.UNFINISHED).headline()).endsWith("never answered PSN 2");
    }

    @Test
    void oneRecoveredConnectionDoesNotSpeakForAnother() throws IOException {
        packets.send(A_TO_B, 1).send(A_TO_B, 1).ack(B_TO_A, 1).send(new QpFlow(A, B, 0xC), 9000);

        assertThat(packets.verdict(Finding.IN_FLIGHT).evidence()).startsWith("This is connection 2.");
    }

    @Test
    void acksForPacketsThatTheCaptureLacksShowThatItHasOneDirection() throws IOException {
        packets.send(A_TO_B, 1).ack(A_TO_B, 700).pause(500).send(A_TO_B, 2);

        assertThat(packets.verdict(Finding.ONE_WAY).headline()).isEqualTo("one direction only: 2 messages (32 bytes)");
    }

    @ParameterizedTest
    @CsvSource({"true, peer restarted", "false, peer probably restarted"})
    void aPeerThatAcceptsANewConnectionHasRestarted(boolean deviceRestarts, String headline) throws IOException {
        packets.connect(1).send(A_TO_B, 100).ack(B_TO_A, 100).sendAndExhaustRetries(A_TO_B, 101);
        (deviceRestarts ? packets.restart(B) : packets).cm(A, B, new Dreq(9, 1, -1, 0xB, Bytes.NONE));
        packets.cm(B, A, new Drep(9, -1, 1, Bytes.NONE)).connect(2);

        Verdict verdict = packets.verdict(Finding.PEER_GONE);
        assertThat(verdict.headline()).startsWith(headline);
        assertThat(verdict.evidence()).contains("last heard on this connection in frame 5.");
    }
}

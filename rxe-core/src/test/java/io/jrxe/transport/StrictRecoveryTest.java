package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.*;
import static io.jrxe.sim.TracePacket.read;
import static io.jrxe.sim.TracePacket.readResponse;
import static io.jrxe.verbs.CompletionStatus.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.sim.TracePacket.Field;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Strict mode is the specification's go-back-N, and nothing more. */
class StrictRecoveryTest {
    private final QpEnd end = QpEnd.rc(true);

    @Test
    void theWindowIs128Packets() {
        var peer = end.script();
        end.postWrite(200 * QpEnd.MTU);
        var packets = QpEnd.heard(peer);
        assertThat(packets).hasSize(128);
        assertThat(packets.getLast().get(Field.ACK_REQUESTED)).isEqualTo(1);
        peer.inject(ack().psn(9));
        assertThat(QpEnd.psnsHeard(peer)).isEqualTo(QpEnd.psns(128, 138));
    }

    @Test
    void aSequenceNakGoesBackOnceUntilThereIsProgressOrATimeout() {
        var peer = end.script();
        end.postWrite(5 * QpEnd.MTU);
        QpEnd.heard(peer);
        peer.inject(sequenceNak().psn(2));
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(2, 3, 4);
        peer.inject(sequenceNak().psn(2));
        peer.expectNothing(QpEnd.ACK_TIMEOUT.minusNanos(45_000));
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(2, 3, 4);
        peer.inject(sequenceNak().psn(2));
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(2, 3, 4);
        peer.inject(sequenceNak().psn(3));
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(3, 4);
        assertThat(end.qp.counters()).containsEntry("rcvd_seq_err", 4L).containsEntry("probes", 0L);
    }

    @Test
    void withNoRetriesASequenceNakIsFatal() {
        var peer = end.script(attributes -> attributes.retryCount(0));
        end.postWrite(3 * QpEnd.MTU);
        peer.inject(sequenceNak().psn(1));
        assertThat(end.completesWith(RETRY_EXC_ERR).explain()).contains("reported a gap", "starting PSNs");
    }

    @Test
    void aLargeReadIsOneRequest() {
        var peer = end.script();
        end.postRead(QpEnd.MEMORY_BYTES);
        peer.expect(read().dmaLength(QpEnd.MEMORY_BYTES));
        peer.expectNothing(Duration.ofMillis(60));
    }

    @Test
    void theResponderKeepsNothingThatComesEarly() {
        var peer = end.script();
        peer.inject(write().psn(1).ackRequested(true), write().psn(2).ackRequested(true));
        peer.expect(sequenceNak().psn(0));
        peer.inject(write().psn(0).ackRequested(true));
        peer.expect(ack().psn(0));
        assertThat(end.qp.counters()).containsEntry("drop_out_of_sequence", 2L).containsEntry("reordered_pkts", 0L);
    }

    @Test
    void aMiddleResponseLostTwiceIsAskedForFromThere() {
        var peer = end.script();
        byte[] data = QpEnd.pattern(3500);
        end.postRead(3500);
        peer.expect(read().psn(0).at(QpEnd.FAR).dmaLength(3500));
        peer.inject(
                QpEnd.part(readResponse(), data, 0).psn(0),
                QpEnd.part(readResponse(), data, 2).psn(2),
                QpEnd.part(readResponse(), data, 3).psn(3));

        var rest = read().psn(1).at(QpEnd.FAR.at(1024)).dmaLength(3500 - 1024);
        peer.expect(rest);
        peer.inject(
                QpEnd.part(readResponse(), data, 2).psn(2),
                QpEnd.part(readResponse(), data, 3).psn(3));
        peer.expect(rest, Duration.ofMillis(70));
        // Linux resumes with a Middle, and others with a First.
        peer.inject(
                QpEnd.part(readResponse(), data, 1).psn(1),
                QpEnd.part(readResponse(), data, 1).first().psn(1));
        peer.inject(
                QpEnd.part(readResponse(), data, 2).psn(2),
                QpEnd.part(readResponse(), data, 3).psn(3));

        end.completes(SUCCESS);
        assertThat(end.bytes(0, 3500)).isEqualTo(data);
        assertThat(end.qp.counters()).containsEntry("duplicate_response", 1L).containsEntry("drop_out_of_sequence", 4L);
    }
}

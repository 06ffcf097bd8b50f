package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.*;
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
}

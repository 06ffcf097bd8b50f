package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.sim.ScriptedPeer;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What is learnt about a peer belongs to the path to it, and follows a QP's address vector. */
class PathTest {
    private final QpEnd end = QpEnd.rc(false);
    private final ScriptedPeer first = end.script();
    private final ScriptedPeer second = end.simulation.addPeer(end.device);

    private void moveTo(ScriptedPeer peer) {
        end.moveTo(QpState.SQD);
        end.qp.modify(new QpAttributes().state(QpState.SQD).addressVector(new AddressVector(peer.gid())));
        end.moveTo(QpState.RTS);
    }

    @Test
    void aNewAddressVectorLeavesTheOldPeersRoundTripBehind() {
        end.postSend("measured");
        first.expect(send().psn(0));
        first.inject(ack().psn(0));
        moveTo(second);

        end.postSend("unanswered");
        second.expect(send().psn(1));
        // On a measured path the probe would come after 5 to 7.5 ms.
        second.expectNothing(Duration.ofMillis(10));
        second.expect(send().psn(1), Duration.ofMillis(6));
    }

    @Test
    void aNewAddressVectorDoesNotWaitForTheOldPeersWindow() {
        QueuePair other = end.pd.createQp(end.qp.spec());
        first.connect(other, QpEnd.usual(_ -> {}));
        other.postSend(new SendRequest().write(QpEnd.FAR).add(end.region, 0, QpEnd.MEMORY_BYTES));
        int window = QpEnd.heard(first).size();
        moveTo(second);

        end.postWrite(QpEnd.MEMORY_BYTES);
        assertThat(QpEnd.heard(second)).hasSize(window).isNotEmpty();
    }
}

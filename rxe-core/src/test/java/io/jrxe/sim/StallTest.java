package io.jrxe.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.device.RxeDevice;
import io.jrxe.transport.QpStatus;
import io.jrxe.transport.context.Stall;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What a QP says that it is waiting for. */
class StallTest {
    @AutoClose
    private final Simulation simulation = new Simulation(1);

    private final Node a = Node.on(simulation.addDevice());
    private final Node b = Node.on(simulation.addDevice());

    private QpStatus statusOf(Node node) {
        simulation.advance(Duration.ofMillis(10));
        return ((RxeDevice) node.device())
                .runtime()
                .engine()
                .pools()
                .qps
                .find(node.qp().number())
                .status();
    }

    private void postWrite(int bytes) {
        a.post(new SendRequest().write(b.region().remote()).add(a.region(), 0, bytes));
    }

    @Test
    void aQpThatHasFinishedWaitsForNothingAndHasCountedItsPayload() {
        a.connect(simulation, b);
        postWrite(2500);
        a.post(new SendRequest().read(b.region().remote()).add(a.region(), 0, 1100));

        assertThat(statusOf(a).stall()).isNull();
        assertThat(statusOf(a).counters())
                .containsEntry("sent_payload_bytes", 2500L)
                .containsEntry("rcvd_payload_bytes", 1100L);
        assertThat(statusOf(b).counters())
                .containsEntry("sent_payload_bytes", 1100L)
                .containsEntry("rcvd_payload_bytes", 2500L);
    }

    @Test
    void bothEndsTellOfAMissingReceiveUntilOneIsPosted() {
        a.connect(simulation, b);
        a.post(new SendRequest().send().add(a.region(), 0, 8));

        assertThat(statusOf(a).stall().reason()).isEqualTo(Stall.Reason.PEER_HAS_NO_RECEIVE);
        assertThat(statusOf(a).sends().queued()).isOne();
        assertThat(statusOf(b).stall().reason()).isEqualTo(Stall.Reason.NO_RECEIVE_POSTED);

        b.qp().postReceive(new ReceiveRequest().add(b.region(), 0, 8));
        assertThat(statusOf(a).stall()).isNull();
        assertThat(statusOf(b).stall()).isNull();
    }

    @Test
    void aSilentPeerLeavesAnAckAwaitedAndThenTheWindowFull() {
        simulation.connect(a.device(), a.qp(), b.device(), b.qp(), attributes -> attributes.ackTimeout(0));
        simulation.partition(a.device(), b.device());
        postWrite(8);
        assertThat(statusOf(a).stall().reason()).isEqualTo(Stall.Reason.WAITING_FOR_ACK);
        assertThat(statusOf(a).stall().cause().explain()).contains("PSN 0", "timeout is 0");

        for (int i = 0; i < 32; i++) {
            postWrite(Node.REGION_BYTES);
        }
        assertThat(statusOf(a).stall().reason()).isEqualTo(Stall.Reason.WINDOW_FULL);
    }

    @Test
    void aDrainedQpHoldsItsRequestsBack() {
        a.connect(simulation, b);
        a.qp().modify(new QpAttributes().state(QpState.SQD));
        postWrite(8);

        assertThat(statusOf(a).stall().reason()).isEqualTo(Stall.Reason.NOT_IN_RTS);
    }

    @Test
    void aFailedQpKeepsItsCause() {
        a.connect(simulation, b);
        simulation.partition(a.device(), b.device());
        a.write(b, 8);

        assertThat(statusOf(a).stall()).isNull();
        assertThat(statusOf(a).failure().explain()).contains("RETRY_EXC_ERR");
    }
}
